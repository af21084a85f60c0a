//! Checks of a Popper bias against the background and the examples.

use indexmap::IndexSet;
use ulearn_syntax::Predicate;

use super::{CANDIDATES_COMPARED, Checker, did_you_mean, meant};
use crate::Diagnostic;
use crate::dialect::show;

impl Checker<'_> {
    pub(super) fn popper(&mut self) {
        let task = self.task;
        let Some(bias) = &task.bias.popper else { return };
        let heads: IndexSet<&Predicate> = bias.heads.iter().map(|head| &head.predicate).collect();
        let bodies: IndexSet<&Predicate> = bias.bodies.iter().map(|body| &body.predicate).collect();

        let mut examples =
            task.examples.held().filter_map(|example| Some((example, example.atom.predicate()?)));
        if let Some((example, predicate)) =
            examples.find(|(_, predicate)| !heads.contains(predicate))
        {
            let help = meant(&predicate, heads.iter().copied()).map_or_else(
                || format!("add `head_pred({}, {}).` to the bias", predicate.name, predicate.arity),
                did_you_mean,
            );
            let message = format!("the example `{}` matches no `head_pred`", show(&example.atom));
            self.found
                .push(Diagnostic::warning(message).at(task.examples.locate(example)).help(help));
        }

        // Generated biases often list relations that are empty, so only near misses are reported.
        let unclaimed = self.defined.iter().filter(|defined| !bodies.contains(defined));
        let unclaimed = unclaimed.take(CANDIDATES_COMPARED / bodies.len().max(1));
        let missing = bodies.iter().filter(|body| !heads.contains(*body) && !self.exists(body));
        let found = missing.filter_map(|body| {
            let help = did_you_mean(meant(body, unclaimed.clone())?);
            let message = format!("the bias has a `body_pred` for `{body}`, which has no clauses");
            Some((body.to_string(), Diagnostic::warning(message).help(help)))
        });
        let found = found.collect();
        self.fold(found, "nor have");
    }
}
