//! Checks of the background's text: calls to nothing, and constants that became variables.

use indexmap::IndexSet;
use ulearn_syntax::{Predicate, Term};

use super::landmarks::Suspect;
use super::{CANDIDATES_COMPARED, Checker, define, did_you_mean, meant};
use crate::{Diagnostic, EvalFn, Hooks, Refine};

/// How many of a predicate's clauses are looked at, to judge a variable in it.
const CLAUSES_SAMPLED: usize = 2000;

impl Checker<'_> {
    pub(super) fn background(&mut self) {
        if self.task.landmarks.calls.is_empty() && self.task.landmarks.suspects.is_empty() {
            return;
        }
        self.calls();
        self.capitals();
    }

    /// The predicates that learning may call, or nothing if it may call any.
    fn in_use(&self) -> Option<IndexSet<Predicate>> {
        let (bias, settings) = (&self.task.bias, &self.task.settings);
        let hooks = [
            (true, "prune", 1),
            (true, Hooks::CONSTRAINT, 0),
            (settings.evalfn == EvalFn::User, "cost", 3),
            (settings.refine == Refine::User, "refine", 2),
        ];
        let hooks = hooks
            .into_iter()
            .filter(|hook| hook.0)
            .map(|(_, name, arity)| Term::compound(name, (0..arity).map(Term::var)));
        let modes = bias.heads.iter().chain(&bias.bodies).map(|mode| mode.template.clone());
        let popper = bias
            .popper
            .iter()
            .flat_map(|popper| &popper.bodies)
            .map(|body| body.predicate.open_goal());
        let goals: Vec<Term> = modes.chain(hooks).chain(popper).collect();
        (bias.has_modes() || bias.popper.is_some())
            .then(|| self.task.background.reach(&Term::conjunction(goals)).predicates)
    }

    fn calls(&mut self) {
        let task = self.task;
        let is_missing = |called: &Predicate| !self.exists(called) && !task.named.contains(called);
        let mut missing: Vec<_> =
            task.landmarks.calls.iter().filter(|call| is_missing(call.0)).collect();
        if missing.is_empty() {
            return;
        }
        // What a rule asserts exists by the time it is called, as far as can be told here.
        missing.retain(|(called, _)| !task.landmarks.asserted.contains(*called));
        if let Some(in_use) = self.in_use() {
            missing.retain(|(called, _)| in_use.contains(*called));
        }
        let candidates = self.defined.iter().take(CANDIDATES_COMPARED / missing.len().max(1));
        let found = missing.into_iter().map(|(called, place)| {
            let help = meant(called, candidates.clone()).map(did_you_mean);
            let help = help.unwrap_or_else(|| define(called));
            let message = format!("this calls `{called}`, which does not exist");
            (called.to_string(), Diagnostic::warning(message).at(place.clone()).help(help))
        });
        let found = found.collect();
        self.fold(found, "nor do");
    }

    /// Whether the variable stands where the task otherwise has constants, and looks like one.
    fn is_capitalised_constant(&self, suspect: &Suspect) -> bool {
        let lower = Term::atom(&suspect.name.as_str().to_lowercase());
        let clauses = self.task.background.clauses(&suspect.predicate).take(CLAUSES_SAMPLED);
        let (mut ground, mut rules, mut spelt) = (0, 0, false);
        for clause in clauses {
            ground += usize::from(clause.body.is_empty() && clause.head.is_ground());
            rules += usize::from(!clause.body.is_empty());
            spelt |= clause.head.args()[suspect.position] == lower;
        }
        let in_examples = || {
            self.task.examples.held().take(CLAUSES_SAMPLED).any(|e| e.atom.args().contains(&lower))
        };
        // One letter is the usual name of a variable, so only a table of ground facts tells against it.
        if suspect.name.as_str().len() == 1 {
            return rules == 0 && ground > 0;
        }
        spelt || suspect.in_fact && rules == 0 && (ground > 0 || in_examples())
    }

    fn capitals(&mut self) {
        let suspects = self.task.landmarks.suspects.iter();
        let found =
            suspects.filter(|suspect| self.is_capitalised_constant(suspect)).map(|suspect| {
                let name = suspect.name.as_str();
                let message = format!(
                    "`{name}` begins with a capital, so it is a variable and matches anything"
                );
                let help = format!(
                    "for a constant write `{}` or `'{name}'`; for any value, `_{name}`",
                    name.to_lowercase()
                );
                (name.to_owned(), Diagnostic::warning(message).at(suspect.place.clone()).help(help))
            });
        let found = found.collect();
        self.fold(found, "the same goes for");
    }
}
