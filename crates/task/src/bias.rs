//! The declared bias: which clauses a learner may consider.

use indexmap::{IndexMap, IndexSet};
use ulearn_syntax::{Predicate, Term};

use crate::{Location, Mode, PopperBias, Prior};

/// Leave for one predicate to appear in the clauses of another.
#[derive(Clone, Debug)]
pub struct Determination {
    /// The predicate being learned.
    pub target: Predicate,
    /// A predicate that its bodies may call.
    pub body: Predicate,
    /// Where it was declared.
    pub origin: Option<Location>,
}

/// The user's predicates that steer the search. Those that are present can be called in the
/// task's program.
#[derive(Clone, Debug, Default)]
pub struct Hooks {
    /// `prune(Clause)` is defined.
    pub prune: bool,
    /// There are constraints. However they were written, they are the clauses of
    /// [`Hooks::CONSTRAINT`], and `hypothesis/3` is declared without clauses.
    pub constraints: bool,
    /// `cost(Clause, [P, N, L], Cost)` is defined.
    pub cost: bool,
    /// `refine(Clause, Refinement)` is defined.
    pub refine: bool,
    /// Predicates named by `lazy_evaluate/1`.
    pub lazy: IndexSet<Predicate>,
    /// Predicates named by `positive_only/1`: lazy ones that are shown no negatives.
    pub positive_only: IndexSet<Predicate>,
    /// Predicates named by `commutative/1`.
    pub commutative: IndexSet<Predicate>,
    /// Predicates named by `symmetric/1`.
    pub symmetric: IndexSet<Predicate>,
    /// Predicates named by `model/1`, which Aleph fits in the leaves of a tree.
    pub models: IndexSet<Predicate>,
}

impl Hooks {
    /// The name of the predicate, of arity 0, that succeeds if a constraint is violated.
    pub const CONSTRAINT: &str = "aleph_false";
}

/// Everything that a task says about the form of its theory.
#[derive(Clone, Debug, Default)]
pub struct Bias {
    /// The head modes, in order, without repeats.
    pub heads: Vec<Mode>,
    /// The body modes, in order, without repeats.
    pub bodies: Vec<Mode>,
    /// The determinations, in order, without repeats.
    pub determinations: Vec<Determination>,
    /// The types that are predicates too, as in Progol. Such a type has the terms of which it holds,
    /// whichever place they come from. Any other type is a label.
    pub called_types: IndexSet<Term>,
    /// The predicates that directives made from the examples.
    pub from_labels: IndexSet<Predicate>,
    /// The hooks.
    pub hooks: Hooks,
    /// What a Popper `bias.pl` allows, if there is one.
    pub popper: Option<PopperBias>,
    /// The cost of each predicate: the declared one, or else that which `favour` gives.
    pub prior: Prior,
    /// The settings that a file or an override gave, under ulearn's names, each with its place if it
    /// stood in a file. A dialect's own defaults are not among them.
    pub stated: IndexMap<&'static str, Option<Location>>,
}

impl Bias {
    /// Whether there are any mode declarations.
    pub fn has_modes(&self) -> bool {
        !self.heads.is_empty() || !self.bodies.is_empty()
    }

    /// One label for all the types between which a term may pass.
    pub fn label<'a>(&'a self, kind: &'a Term) -> &'a Term {
        if self.called_types.contains(kind) { &self.called_types[0] } else { kind }
    }

    /// For `prune/1` and for the constraints, if there are any: its name, and this bias without it.
    pub fn without_each_veto(&self) -> impl Iterator<Item = (&'static str, Bias)> {
        let Hooks { prune, constraints, .. } = self.hooks;
        let vetoes = [
            (prune, "`prune/1`", false, constraints),
            (constraints, "the constraints", prune, false),
        ];
        vetoes.into_iter().filter(|veto| veto.0).map(|(_, name, prune, constraints)| {
            let hooks = Hooks { prune, constraints, ..self.hooks.clone() };
            (name, Bias { hooks, ..self.clone() })
        })
    }

    /// The predicates that have a head mode, in order.
    pub fn targets(&self) -> IndexSet<Predicate> {
        self.heads.iter().map(Mode::predicate).collect()
    }

    /// The body modes that clauses for `target` may use, in the order of its determinations. A
    /// negated mode is allowed by a determination for `not/1` or `\+/1`. If the task has no
    /// determinations at all, every body mode is allowed.
    pub fn bodies_for(&self, target: &Predicate) -> Vec<&Mode> {
        if self.determinations.is_empty() {
            return self.bodies.iter().collect();
        }
        let allowed = self.determinations.iter().filter(|d| d.target == *target);
        let allowed: IndexSet<&Predicate> = allowed.map(|d| &d.body).collect();
        let rank = |mode: &Mode| allowed.get_index_of(&mode.predicate());
        let mut modes: Vec<&Mode> =
            self.bodies.iter().filter(|mode| rank(mode).is_some()).collect();
        modes.sort_by_cached_key(|mode| rank(mode));
        modes
    }
}
