//! The modes, prepared for saturation.

use indexmap::IndexSet;
use ulearn_coverage::{Coverage, Relation};
use ulearn_syntax::{Predicate, Term};
use ulearn_task::{Bias, Mode, Place};

use super::threshold::Comparison;

/// How a literal's cover can be found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Nature {
    /// By the coverage engine.
    Pure,
    /// By the coverage engine, once the search has worked out its constants.
    Lazy,
    /// Only by proving the whole clause, since it asserts or draws random numbers.
    Stateful,
    /// Only by proving the whole theory, since it calls a predicate being learned.
    Recursive,
}

impl Nature {
    pub fn needs_resolver(self) -> bool {
        matches!(self, Nature::Stateful | Nature::Recursive)
    }
}

/// A mode with each type replaced by a number.
pub(super) struct TypedMode<'a> {
    pub mode: &'a Mode,
    pub kinds: Vec<u32>,
    /// For each place, the call of its type, if that is a predicate.
    pub tests: Vec<Option<Relation>>,
}

pub(super) struct BodyMode<'a> {
    pub typed: TypedMode<'a>,
    pub relation: Relation,
    pub nature: Nature,
    /// Numbers the predicate, for the `language` setting. The head's predicate is zero.
    pub predicate: u32,
    /// What the prior charges for it beyond 1.
    pub surcharge: u32,
    /// Whether the order of its inputs makes no difference.
    pub commutes: bool,
    pub comparison: Option<Comparison>,
}

/// A head mode, and the body modes that may go with it.
pub(super) struct HeadMode<'a> {
    pub typed: TypedMode<'a>,
    pub bodies: Vec<BodyMode<'a>>,
}

pub(super) struct Language<'a> {
    pub heads: Vec<HeadMode<'a>>,
    /// The predicates being learned.
    pub targets: IndexSet<Predicate>,
    /// `_0 = _1`, which `splitvars` adds to bottom clauses.
    pub equality: Relation,
}

impl<'a> Language<'a> {
    /// `mode/2` gives background predicates head modes too, so the targets are only those
    /// `with_positives`. A task with no head mode has all of those.
    pub fn new(coverage: &Coverage, bias: &'a Bias, with_positives: IndexSet<Predicate>) -> Self {
        let mut language = Language {
            heads: Vec::new(),
            targets: match bias.heads.is_empty() {
                true => with_positives,
                false => &bias.targets() & &with_positives,
            },
            equality: coverage.relation(&Term::compound("=", [Term::var(0), Term::var(1)])),
        };
        let mut kinds: IndexSet<&Term> = IndexSet::new();
        let mut typed = |mode: &'a Mode| {
            let labels = mode.places.iter().map(|place| bias.label(&place.kind));
            let test = |place: &Place| {
                let name = bias.called_types.get(&place.kind)?.name()?;
                Some(coverage.relation(&Term::compound(name.clone(), [Term::var(0)])))
            };
            let kinds = labels.map(|label| kinds.insert_full(label).0 as u32).collect();
            TypedMode { mode, kinds, tests: mode.places.iter().map(test).collect() }
        };
        for head in bias.heads.iter().filter(|head| language.targets.contains(&head.predicate())) {
            let mut predicates = IndexSet::from([head.predicate()]);
            let body = |mode: &'a Mode| {
                let (predicate, hooks) = (mode.predicate(), &bias.hooks);
                let is_lazy =
                    hooks.lazy.contains(&predicate) || hooks.positive_only.contains(&predicate);
                let nature = match language.nature(coverage, &mode.template) {
                    Nature::Pure if is_lazy => Nature::Lazy,
                    nature => nature,
                };
                BodyMode {
                    typed: typed(mode),
                    relation: coverage.relation(&mode.template),
                    nature,
                    surcharge: bias.prior.literal_cost(&mode.template) - 1,
                    comparison: (nature == Nature::Pure)
                        .then(|| Comparison::of(coverage.program(), mode))
                        .flatten(),
                    commutes: hooks.commutative.contains(&predicate)
                        || hooks.symmetric.contains(&predicate),
                    predicate: predicates.insert_full(mode.callee()).0 as u32,
                }
            };
            let bodies = bias.bodies_for(&head.predicate()).into_iter().map(body).collect();
            language.heads.push(HeadMode { typed: typed(head), bodies });
        }
        language
    }

    /// How the cover of a clause that calls `goal` can be found.
    pub fn nature(&self, coverage: &Coverage, goal: &Term) -> Nature {
        let reach = coverage.program().reach(goal);
        if self.targets.iter().any(|target| reach.predicates.contains(target)) {
            Nature::Recursive
        } else if reach.stateful {
            Nature::Stateful
        } else {
            Nature::Pure
        }
    }

    /// Whether a learned clause may call a learned predicate.
    pub fn is_recursive(&self) -> bool {
        self.heads.iter().flat_map(|head| &head.bodies).any(|body| body.nature == Nature::Recursive)
    }
}
