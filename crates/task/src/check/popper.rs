//! Checks of a Popper bias against the background and the examples.

use indexmap::{IndexMap, IndexSet};
use ulearn_syntax::{Predicate, Term};

use super::{CANDIDATES_COMPARED, Checker, define, did_you_mean, meant};
use crate::dialect::show;
use crate::suggest::nearest;
use crate::{Diagnostic, PopperBias, Role, Signature};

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

        // Generated biases often list relations that are empty, so among many those are only noted.
        let unclaimed = self.defined.iter().filter(|defined| !bodies.contains(defined));
        let unclaimed = unclaimed.take(CANDIDATES_COMPARED / bodies.len().max(1));
        let missing = bodies.iter().filter(|body| !heads.contains(*body) && !self.exists(body));
        let missing: Vec<_> = missing.collect();
        let is_grave = bodies.len() <= 10 || 2 * missing.len() > bodies.len();
        let (mut mistaken, mut absent) = (Vec::new(), Vec::new());
        for body in missing {
            let message = format!("the bias has a `body_pred` for `{body}`, which has no clauses");
            let kind = if is_grave { Diagnostic::warning } else { Diagnostic::note };
            let (list, diagnostic) = match meant(body, unclaimed.clone()) {
                Some(near) => {
                    (&mut mistaken, Diagnostic::warning(message).help(did_you_mean(near)))
                }
                None => (&mut absent, kind(message).help(define(body))),
            };
            list.push((body.to_string(), diagnostic));
        }
        self.fold(mistaken, "nor have");
        self.fold(absent, "nor have");
        self.popper_types(bias);
        self.popper_directions(bias);
    }

    /// Finds the types that no chain of body predicates links to a head.
    fn popper_types(&mut self, bias: &PopperBias) {
        if bias.heads.iter().chain(&bias.bodies).any(|signature| signature.types.is_none()) {
            return;
        }
        let mut reached: IndexSet<&Term> = bias.heads.iter().flat_map(types).collect();
        let mut waiting: Vec<&Signature> = bias.bodies.iter().collect();
        // A predicate with no input, such as one that names a constant, needs no link.
        let is_ready = |body: &Signature, reached: &IndexSet<&Term>| match body.directions {
            Some(_) => places(body, Role::Input).flatten().all(|kind| reached.contains(kind)),
            None => types(body).any(|kind| reached.contains(kind)) || body.predicate.arity == 0,
        };
        while !reached.is_empty()
            && let Some(at) = waiting.iter().position(|body| is_ready(body, &reached))
        {
            reached.extend(types(waiting.remove(at)));
        }
        // A generated bias may name many predicates that its target has no use for.
        let is_grave = bias.bodies.len() <= 10 || 2 * waiting.len() > bias.bodies.len();
        let names: Vec<String> = reached.iter().map(|kind| show(kind)).collect();
        let mut found = IndexMap::new();
        for body in waiting.into_iter().filter(|_| !reached.is_empty()) {
            let inputs = places(body, Role::Input).flatten();
            let Some(kind) = inputs.chain(types(body)).find(|it| !reached.contains(it)) else {
                continue;
            };
            let (kind, predicate) = (show(kind), &body.predicate);
            let message =
                format!("nothing produces the type `{kind}`, so `{predicate}` is never used");
            let diagnostic = match nearest(&kind, names.iter().map(String::as_str)) {
                Some(near) => Diagnostic::warning(message).help(format!("did you mean `{near}`?")),
                None if is_grave => Diagnostic::warning(message),
                None => Diagnostic::note(message),
            };
            found.entry(kind).or_insert(diagnostic);
        }
        self.fold(found.into_iter().collect(), "nor does anything produce");
    }

    /// Finds the outputs of a head that no body predicate can bind.
    fn popper_directions(&mut self, bias: &PopperBias) {
        let fits =
            |one: Option<&Term>, other: Option<&Term>| one.zip(other).is_none_or(|(a, b)| a == b);
        let binds = |body: &Signature, kind: Option<&Term>| match body.directions {
            Some(_) => places(body, Role::Output).any(|other| fits(kind, other)),
            None => body.types.is_none() || types(body).any(|other| fits(kind, Some(other))),
        };
        for head in &bias.heads {
            let is_unbound =
                |kind: &Option<&Term>| !bias.bodies.iter().any(|body| binds(body, *kind));
            let Some(kind) = places(head, Role::Output).find(is_unbound) else { continue };
            let typed = kind.map(|kind| format!(" of type `{}`", show(kind))).unwrap_or_default();
            let message = format!(
                "nothing can bind the output of the head `{}`: no `body_pred` has an `out` place{typed}",
                head.predicate
            );
            let help = "give one the direction `out`, or make the head's place `in`".to_owned();
            self.found.push(Diagnostic::warning(message).help(help));
        }
    }
}

fn types(signature: &Signature) -> impl Iterator<Item = &Term> {
    signature.types.iter().flatten()
}

/// The type, if it has one, of each place that is declared to have this role.
fn places(signature: &Signature, role: Role) -> impl Iterator<Item = Option<&Term>> {
    let roles = signature.directions.iter().flatten().enumerate();
    roles.filter(move |(_, it)| **it == role).map(|(at, _)| signature.types.as_ref()?.get(at))
}
