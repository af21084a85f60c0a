//! The steps that proofs took, against the bound.

use std::collections::BTreeMap;

use maud::{Markup, html};
use ulearn::{Bound, Judgement};

use super::parts::figure;
use crate::chart::Line;
use crate::text::counted;

/// A curve over all examples is drawn through this many intervals at most.
const INTERVALS: usize = 50;

pub fn steps(judgements: &[Judgement], bound: Bound) -> Markup {
    let mut most_by_size: BTreeMap<u64, u64> = BTreeMap::new();
    for judgement in judgements {
        let most = most_by_size.entry(judgement.atom.size()).or_default();
        *most = judgement.steps.max(*most);
    }
    let Some(longest) = judgements.iter().max_by_key(|judgement| judgement.steps) else {
        return html! {};
    };
    let budget = bound.budget(longest.atom.size());
    let limit = |points| Line { label: format!("bound {bound}"), points, dashed: true };
    let mut lines = vec![quantiles(judgements, true), quantiles(judgements, false)];
    // With examples of one size the bound is one number, and needs no chart of its own.
    let one_size = most_by_size.len() == 1;
    if one_size {
        lines.push(limit(vec![(0.0, budget as f64), (100.0, budget as f64)]));
    }
    let by_size = |steps: &dyn Fn(u64, u64) -> u64| {
        most_by_size.iter().map(|(&size, &most)| (size as f64, steps(size, most) as f64)).collect()
    };
    html! {
        h2 { "Steps" }
        p {
            "The longest proof is that of " code { (longest.atom) } ". It takes "
            (counted(longest.steps, "step")) " of the " (budget) " that the bound allows."
        }
        (figure("Steps for each example", "% of examples, cheapest first", "steps", lines))
        @if !one_size {
            (figure("Steps by size of example", "symbols in the example, n", "steps", vec![
                Line { label: "longest proof".to_owned(), points: by_size(&|_, most| most), dashed: false },
                limit(by_size(&|size, _| bound.budget(size))),
            ]))
        }
    }
}

fn quantiles(judgements: &[Judgement], positive: bool) -> Line {
    let chosen = judgements.iter().filter(|judgement| judgement.positive == positive);
    let mut steps: Vec<u64> = chosen.map(|judgement| judgement.steps).collect();
    steps.sort_unstable();
    let last = steps.len().saturating_sub(1);
    let intervals = last.clamp(1, INTERVALS);
    let point = |at: usize| {
        Some((100.0 * at as f64 / intervals as f64, *steps.get(at * last / intervals)? as f64))
    };
    let label = if positive { "positives" } else { "negatives" }.to_owned();
    Line { label, points: (0..=intervals).filter_map(point).collect(), dashed: false }
}
