//! Checks of the declared costs, against the predicates that a body may call.

use indexmap::IndexSet;
use ulearn_syntax::{Predicate, Term};

use super::{CANDIDATES_COMPARED, Checker, did_you_mean, meant};
use crate::{Diagnostic, Mode};

impl Checker<'_> {
    pub(super) fn prior(&mut self) {
        let (bias, costed) = (&self.task.bias, &self.task.landmarks.costs);
        if costed.is_empty() {
            return;
        }
        let goals = bias.bodies.iter().flat_map(Mode::goals);
        let mut callable: IndexSet<Predicate> = goals.filter_map(Term::predicate).collect();
        if let Some(popper) = &bias.popper {
            callable.extend(popper.bodies.iter().chain(&popper.heads).map(|s| s.predicate.clone()));
        }
        let unbiased = !bias.has_modes() && bias.popper.is_none();
        if unbiased {
            callable.extend(self.task.named.iter().chain(&self.defined).cloned());
        }
        let is_callable = |p: &Predicate| callable.contains(p) || unbiased && self.exists(p);
        let candidates = callable.iter().take(CANDIDATES_COMPARED / costed.len());
        let found = costed.iter().filter(|(p, _)| !is_callable(p)).map(|(predicate, place)| {
            let message = format!("no body may call `{predicate}`, so its cost has no effect");
            let help = meant(predicate, candidates.clone()).map(did_you_mean);
            (predicate.to_string(), Diagnostic::warning(message).at(place.clone()).help(help))
        });
        let found = found.collect();
        self.fold(found, "the same goes for");
    }
}
