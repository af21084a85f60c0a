//! The examples that meet a scorecard's items and a rule's exceptions.
//!
//! Those are clauses such as `points(active(A), 4) :- ...`, whose first argument is an example.

use maud::{Markup, html};
use ulearn_analysis::{Verdict, verdicts};
use ulearn_syntax::Clause;
use ulearn_task::Example;

use super::parts::{bar, examples};
use crate::context::Context;
use crate::exit::Failure;
use crate::summary::Summary;

pub struct Conditions {
    /// For each clause of the theory that is a condition, its number in `verdicts`.
    numbers: Vec<Option<usize>>,
    verdicts: Vec<Verdict>,
}

impl Conditions {
    /// Proves each condition on `sample`, as a further clause of the target.
    pub fn new(summary: &Summary, sample: &[Example], context: &Context) -> Result<Self, Failure> {
        let (task, own) = (summary.task, &summary.learned.theory);
        let (targets, mut theory) = (task.bias.targets(), own.clone());
        let add = |Clause { head, body }: &Clause| {
            let example = head.args().first().filter(|_| !sample.is_empty())?;
            example.predicate().filter(|it| it.arity > 0 && targets.contains(it))?;
            theory.clauses.push(Clause { head: example.clone(), body: body.clone() }.renumbered());
            Some(theory.clauses.len() - 1)
        };
        let numbers: Vec<_> = own.clauses.iter().map(add).collect();
        let sample = if theory == *own { Vec::new() } else { sample.to_vec() };
        Ok(Conditions {
            numbers,
            verdicts: verdicts(&task.program, &theory, sample, &context.grace)?,
        })
    }

    /// The examples that meet the clause at `position`, if it is a condition.
    pub fn meeting(&self, position: usize) -> Option<Markup> {
        let number = self.numbers[position]?;
        let labelled = |label| self.verdicts.iter().filter(move |it| it.example.positive == label);
        let meeting = |label| labelled(label).filter(|it| it.clauses.contains(&number));
        let share = |label, class, unit| {
            bar(class, meeting(label).count() as u64, labelled(label).count() as u64, unit)
        };
        Some(html! {
            div { (share(true, "right", "positives")) (share(false, "wrong", "negatives")) }
            .lists {
                (examples("Positives that meet it", meeting(true)))
                (examples("Negatives that meet it", meeting(false)))
            }
        })
    }
}
