//! The page for `cv`.

use maud::{Markup, html};
use ulearn_analysis::{FoldResult, Folds, Recurring, Validation, Verdict, verdicts};
use ulearn_task::{Example, Task};

use super::parts::{bar, code, mistakes, scores};
use super::steps::steps;
use super::tuning::tuning;
use crate::context::Context;
use crate::exit::Failure;
use crate::figures::counted;
use crate::scores::percent;

/// The most folds whose theories are shown, and the most clauses whose recurrence is.
const MOST_SHOWN: usize = 50;

pub fn cv_page(
    task: &Task,
    examples: &[Example],
    folds: &Folds,
    validation: &Validation,
    context: &Context,
) -> Result<Markup, Failure> {
    let held_out = |fold: &FoldResult| {
        let examples = folds.held_out(fold.number).into_iter().map(|at| examples[at].clone());
        verdicts(&fold.background, &fold.learned.theory, examples.collect(), &context.grace)
    };
    let by_fold: Vec<Vec<Verdict>> =
        validation.folds.iter().map(held_out).collect::<Result<_, _>>()?;
    let (all, count) = (by_fold.concat(), validation.folds.len() as u64);
    let recurring = validation.recurring_clauses();
    let sections = html! {
        p {
            (counted(validation.pooled().tally.total(), "example")) " in " (counted(count, "fold"))
            ", each labelled by a theory that was learned without its fold."
            @if let Some(spread) = validation.spread() {
                " The folds' accuracies have a standard deviation of " (format!("{:.1}", 100.0 * spread)) " points."
            }
        }
        @if let Some(shortfall) = validation.shortfall() { p { strong { (shortfall) } } }
        h2 { "Held-out examples" }
        (scores(&validation.pooled(), validation.roc_area()))
        (mistakes(&all))
        h2 { "Folds" }
        (fold_table(validation))
        @for (fold, verdicts) in validation.folds.iter().zip(&by_fold).take(MOST_SHOWN) {
            details {
                summary { "Theory and mistakes of fold " (fold.number) }
                .inner {
                    @for clause in &fold.learned.theory.clauses { (code(clause)) }
                    (mistakes(verdicts))
                    @if let Some(tried) = &fold.learned.tuning { (tuning(tried)) }
                }
            }
        }
        h2 { "Clauses that recur" }
        p {
            "A clause that most folds find does not hang on a few examples. The folds found "
            (counted(recurring.len() as u64, "different clause"))
            @if recurring.len() > MOST_SHOWN { ", and these are the " (MOST_SHOWN) " commonest" }
            "."
        }
        @for (rank, Recurring { clause, folds, range }) in recurring.iter().take(MOST_SHOWN).enumerate() {
            article { h3 { (rank + 1) } (code(clause)) div {
                (bar("right", *folds as u64, count, "folds"))
                @if let Some((noun, range)) = range {
                    p.note { (noun) ": " (range.start()) @if range.end() > range.start() { " to " (range.end()) } }
                }
            } }
        }
        (steps(&all, task.settings.bound))
    };
    Ok(super::page("Cross-validation", task, context, sections))
}

fn fold_table(validation: &Validation) -> Markup {
    html! {
        .scroll { table.wide {
            tr { @for heading in ["fold", "accuracy", "tp", "fn", "tn", "fp", "clauses", "literals"] { th { (heading) } } }
            @for FoldResult { number, learned, test, .. } in &validation.folds {
                tr {
                    th { (number) }
                    td { (percent(test.measures().accuracy)) }
                    @for count in [test.tally.tp, test.tally.fn_, test.tally.tn, test.tally.fp] { td { (count) } }
                    td { (learned.theory.clauses.len()) }
                    td { (learned.theory.length()) }
                }
            }
        } }
    }
}
