//! The page for `learn`.

use std::ops::ControlFlow;

use maud::{Markup, html};
use ulearn_analysis::{Verdict, verdicts};
use ulearn_coverage::Counts;
use ulearn_model::{Tally, roc_area};
use ulearn_task::{Example, ExampleSource};

use super::conditions::Conditions;
use super::layers::layers;
use super::parts::{bar, code, examples, mistakes, scores};
use super::steps::steps;
use super::tuning::tuning;
use crate::context::Context;
use crate::exit::Failure;
use crate::summary::Summary;

/// The most positives, and the most negatives, that are looked at one by one.
const MOST_EXAMINED: usize = 50_000;

pub fn learn_page(summary: &Summary, context: &Context) -> Result<Markup, Failure> {
    let (task, theory, train) = (summary.task, &summary.learned.theory, summary.train.as_ref());
    let sample = match train.map(|_| sample(&task.examples)) {
        Some(Err(error)) if !context.cancel.is_requested() => return Err(error),
        sample => sample.and_then(Result::ok).unwrap_or_default(),
    };
    let area = roc_area(&task.program, theory, &sample, &context.grace)?;
    let area = area.filter(|_| !context.grace.is_requested());
    let conditions = Conditions::new(summary, &sample, context)?;
    let verdicts = verdicts(&task.program, theory, sample, &context.grace)?;
    let sections = html! {
        p { (summary.size()) " " (summary.totals()) }
        @if let Some(train) = &summary.figures {
            h2 { "Training examples" }
            (scores(train, area))
            @if (verdicts.len() as u64) < train.tally.total() {
                p.note { "Lists and charts are of " (verdicts.len()) " of the examples; the other figures are of all." }
            }
            (mistakes(&verdicts))
        }
        @if let Some(test) = &summary.test {
            h2 { "Test examples" }
            (scores(test, None))
        }
        @if !theory.clauses.is_empty() { h2 { "Clauses" } }
        @for (position, clause) in theory.clauses.iter().enumerate() {
            article {
                h3 { (position + 1) }
                (code(clause))
                @if let Some((Some(counts), tally)) = train.map(|it| (it.clauses[position], it.tally)) {
                    (cover(position, counts, tally, &verdicts))
                } @else if let Some(meeting) = conditions.meeting(position) {
                    (meeting)
                } @else if train.is_some() {
                    p.note { "Other clauses call this one; it has no examples of its own." }
                }
            }
        }
        @if let Some(tried) = &summary.learned.tuning { h2 { "Tuning" } (tuning(tried)) }
        @if let Some(layering) = &summary.learned.layering { (layers(layering)) }
        (steps(&verdicts, theory.bound))
    };
    Ok(super::page("Theory", task, context, sections))
}

fn sample(source: &dyn ExampleSource) -> Result<Vec<Example>, Failure> {
    let (mut sample, mut taken) = (Vec::new(), [0, 0]);
    source.scan(&mut |example| {
        let count = &mut taken[usize::from(example.positive)];
        if *count < MOST_EXAMINED {
            *count += 1;
            sample.push(example);
        }
        if taken == [MOST_EXAMINED; 2] { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Ok(sample)
}

fn cover(position: usize, counts: Counts, tally: Tally, verdicts: &[Verdict]) -> Markup {
    let covered = |positive: bool| {
        verdicts
            .iter()
            .filter(move |it| it.example.positive == positive && it.clauses.contains(&position))
    };
    html! {
        div {
            (bar("right", counts.positives as u64, tally.tp + tally.fn_, "positives"))
            (bar("wrong", counts.negatives as u64, tally.tn + tally.fp, "negatives"))
        }
        .lists {
            (examples("Positives covered", covered(true)))
            (examples("Positives that no other clause covers", covered(true).filter(|it| it.clauses.len() == 1)))
            (examples("Negatives covered wrongly", covered(false)))
        }
    }
}
