//! Examples whose labels the background gives away.

use ulearn_resolver::{Machine, Outcome};
use ulearn_syntax::Predicate;

use super::Checker;
use super::examples::Faulty;
use crate::{Diagnostic, Example, advice};

/// How many examples are proved from the background by the quick check, and by the thorough one.
const MOST_PROVED: [usize; 2] = [64, 20_000];
/// Only short proofs are looked for, since a target's given clauses may loop.
const BUDGET: u64 = 1000;

impl Checker<'_> {
    pub(super) fn leaks(&mut self, thorough: bool) {
        let task = self.task;
        let is_given =
            |it: &&Example| it.atom.predicate().is_some_and(|p| self.defined.contains(&p));
        let is_table = |predicate: Predicate| task.background.facts(&predicate).is_some();
        let most = MOST_PROVED[usize::from(thorough)];
        let mut machine = Machine::new(task.cancel.clone());
        let (mut facts, mut derived, mut refuted) = <(Faulty, Faulty, Faulty)>::default();
        let stride = task.examples.held().count().div_ceil(most).max(1);
        for example in task.examples.held().step_by(stride).filter(is_given) {
            if machine.prove(&task.background, &example.atom, BUDGET).outcome == Outcome::Proved {
                match example.positive {
                    true if example.atom.predicate().is_some_and(is_table) => facts.add(example),
                    true => derived.add(example),
                    false => refuted.add(example),
                }
            }
        }
        self.faulty(Diagnostic::warning, &facts, "is also a fact of the background", |_| {
            "unless it is a base case, take it out: it is covered with nothing learned".to_owned()
        });
        self.faulty(Diagnostic::note, &derived, "is proved by the background alone", |_| {
            "it counts as covered whatever is learned".to_owned()
        });
        self.faulty(
            Diagnostic::warning,
            &refuted,
            "is negative, but the background proves it",
            |_| {
                advice!("mend the background's clauses, or let `", Revise, "` set them aside")
                    .to_owned()
            },
        );
    }
}
