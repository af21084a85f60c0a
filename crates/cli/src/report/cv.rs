//! The page for `cv`.

use maud::{Markup, html};
use ulearn::{Fold, Recurring, Result, Task, Validation};

use super::parts::{bar, code, mistakes, scores};
use super::steps::steps;
use super::tuning::tuning;
use super::{About, MOST_SHOWN};
use crate::context::Context;
use crate::text::counted;
use crate::text::scores::{confusion, percent, shortfall};

pub fn cv_page(task: &Task, validation: &Validation, context: &Context) -> Result<Markup> {
    let by_fold = validation.folds.iter().map(|fold| task.examine_fold(fold));
    let by_fold = by_fold.collect::<Result<Vec<_>>>()?;
    let (all, count) = (by_fold.concat(), validation.folds.len() as u64);
    let recurring = validation.recurring_clauses();
    let sections = html! {
        p {
            (counted(confusion(&validation.test).iter().sum(), "example")) " in " (counted(count, "fold"))
            ", each labelled by a theory that was learned without its fold."
            @if let Some(spread) = validation.accuracy_sd {
                " The folds' accuracies have a standard deviation of " (format!("{:.1}", 100.0 * spread)) " points."
            }
        }
        @if let Some(shortfall) = shortfall(validation) { p { strong { (shortfall) } } }
        h2 { "Held-out examples" }
        (scores(&validation.test, validation.roc_area))
        (mistakes(&all))
        h2 { "Folds" }
        (fold_table(validation))
        @for (fold, judgements) in validation.folds.iter().zip(&by_fold).take(MOST_SHOWN) {
            details {
                summary { "Theory and mistakes of fold " (fold.number) }
                .inner {
                    @for clause in fold.theory.clauses() { (code(&clause)) }
                    (mistakes(judgements))
                    @if let Some(tried) = &fold.tuning { (tuning(tried)) }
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
        @for (rank, Recurring { clause, folds, range, .. }) in recurring.iter().take(MOST_SHOWN).enumerate() {
            article { h3 { (rank + 1) } (code(clause)) div {
                (bar("right", *folds as u64, count, "folds"))
                @if let Some((noun, range)) = range {
                    p.note { (noun) ": " (range.start()) @if range.end() > range.start() { " to " (range.end()) } }
                }
            } }
        }
        (steps(&all, task.bound()))
    };
    Ok(super::page("Cross-validation", &About::task(task), context, sections))
}

fn fold_table(validation: &Validation) -> Markup {
    html! {
        .scroll { table.wide {
            tr { @for heading in ["fold", "accuracy", "tp", "fn", "tn", "fp", "clauses", "literals"] { th { (heading) } } }
            @for Fold { number, theory, test, .. } in &validation.folds {
                tr {
                    th { (number) }
                    td { (percent(test.accuracy())) }
                    @for count in confusion(test) { td { (count) } }
                    td { (theory.clauses().len()) }
                    td { (theory.literals()) }
                }
            }
        } }
    }
}
