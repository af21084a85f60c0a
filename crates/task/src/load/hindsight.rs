//! What shows only once all the files are read, and changes how they should have been. They are
//! then read again. Most tasks need one reading.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;
use ulearn_syntax::Predicate;

use super::names::Names;
use super::reading::Reading;
use crate::layout::WRAPPERS;

/// Each part only grows from one reading to the next.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Hindsight {
    /// The targets, if the dialect is Progol's.
    pub progol: Option<Arc<[Predicate]>>,
    /// The targets, if `pos/1` or its kin is a background predicate too.
    pub wrapped_targets: Option<Arc<[Predicate]>>,
    /// Whether examples stay in the program while it loads, because goals look at them.
    pub defers_examples: bool,
    pub names: Names,
    /// The files of a folder that hold tests or folds.
    pub held_out: IndexSet<PathBuf>,
}

/// The predicates that mean something to the loader or a learner if `user` defines them.
const HOOKS: [(&str, usize); 5] =
    [("prune", 1), ("cost", 3), ("refine", 2), ("term_expansion", 2), ("goal_expansion", 2)];

impl Reading {
    pub(super) fn reconsider(&self) -> Hindsight {
        let before = &self.hindsight;
        let targets = self.targets();
        let wrappers = WRAPPERS.map(|(name, arity)| Predicate::new(name, arity));
        let is_called = wrappers.iter().any(|it| self.landmarks.calls.contains_key(it));
        let is_background = wrappers.iter().any(|it| self.is_named_in_a_body(it))
            || is_called && !self.computed.is_used;
        let has_others = !targets.is_empty() && self.wrapped.iter().any(|it| !targets.contains(it));
        let computed = &self.computed;
        let looks = computed.is_mentioned || is_called && (computed.is_used || computed.has_run);
        let is_claimed =
            |it: &Predicate| targets.contains(it) || HOOKS.contains(&(it.name.as_str(), it.arity));
        Hindsight {
            progol: self.misread_targets().or_else(|| before.progol.clone()),
            wrapped_targets: before.wrapped_targets.clone().or_else(|| {
                (is_background && has_others).then(|| targets.iter().cloned().collect())
            }),
            defers_examples: before.defers_examples || looks && !self.wrapped.is_empty(),
            names: self.modules.needed_names(is_claimed),
            held_out: before.held_out.iter().cloned().chain(self.held_out(&targets)).collect(),
        }
    }

    /// The predicates that the bias says to learn, or else those that have examples.
    fn targets(&self) -> IndexSet<Predicate> {
        let bias = &self.declared.bias;
        let mut targets = bias.targets();
        targets.extend(bias.popper.iter().flat_map(|it| &it.heads).map(|it| it.predicate.clone()));
        targets.extend(bias.determinations.iter().map(|it| it.target.clone()));
        match targets.is_empty() {
            true => self.examples.predicates(),
            false => targets,
        }
    }

    /// Whether the bias lets a learned clause call the predicate.
    pub(super) fn is_named_in_a_body(&self, predicate: &Predicate) -> bool {
        let bias = &self.declared.bias;
        bias.bodies.iter().any(|mode| mode.callee() == *predicate)
            || bias.popper.iter().flat_map(|it| &it.bodies).any(|it| it.predicate == *predicate)
    }

    /// The targets, if their facts and denials are examples in Progol's form and were taken for
    /// background and directives, or if Progol's syntax may mend an error.
    fn misread_targets(&self) -> Option<Arc<[Predicate]>> {
        let targets = self.declared.bias.targets();
        let denied = targets.iter().any(|target| self.denied.contains(target));
        let stored = targets.iter().any(|target| self.builder.has_clauses(target));
        let misread = match self.progol {
            true => denied || stored || !self.errors.is_empty(),
            false => denied && self.seen_examples.total() == 0,
        };
        misread.then(|| targets.into_iter().collect())
    }
}
