//! The soft bias: a cost for each predicate, which makes some clauses less likely than others of
//! the same length and rules none out.

use std::ops::RangeInclusive;

use indexmap::IndexMap;
use ulearn_syntax::{Clause, Predicate, Term};

use crate::goals::leaves;

/// What a body literal adds to the length of a theory. A head adds 1, and so does a literal of any
/// predicate that has no cost of its own. A theory's prior probability falls with the sum.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prior {
    /// Only the costs above 1.
    costs: IndexMap<Predicate, u32>,
}

impl Prior {
    /// The costs that a predicate may have.
    pub const COSTS: RangeInclusive<u32> = 1..=100;

    /// What a body literal of this predicate costs.
    pub fn cost(&self, predicate: &Predicate) -> u32 {
        self.costs.get(predicate).copied().unwrap_or(1)
    }

    /// Whether every predicate costs 1, so that cost is length.
    pub fn is_uniform(&self) -> bool {
        self.costs.is_empty()
    }

    /// The predicates that cost more than 1, with their costs.
    pub fn iter(&self) -> impl Iterator<Item = (&Predicate, u32)> {
        self.costs.iter().map(|(predicate, &cost)| (predicate, cost))
    }

    /// What a body literal costs: 1, and whatever each predicate in it costs beyond 1. So `\+ p(X)`
    /// costs the same as `p(X)`.
    pub fn literal_cost(&self, literal: &Term) -> u32 {
        let predicates = leaves(literal).filter_map(Term::predicate);
        predicates.fold(1, |sum, predicate| sum.saturating_add(self.cost(&predicate) - 1))
    }

    /// What a clause costs, head included.
    pub fn clause_cost(&self, clause: &Clause) -> usize {
        1 + clause.body.iter().map(|literal| self.literal_cost(literal) as usize).sum::<usize>()
    }
}

/// Of two costs for one predicate, the later stands. Each is brought within [`Prior::COSTS`].
impl FromIterator<(Predicate, u32)> for Prior {
    fn from_iter<I: IntoIterator<Item = (Predicate, u32)>>(costs: I) -> Prior {
        let capped = |(predicate, cost): (_, u32)| (predicate, cost.min(*Prior::COSTS.end()));
        let mut costs: IndexMap<Predicate, u32> = costs.into_iter().map(capped).collect();
        costs.retain(|_, cost| *cost > 1);
        Prior { costs }
    }
}
