//! The bottom clause: every literal that the modes allow and that is true of one example.

use smallvec::SmallVec;
use ulearn_coverage::{Coverage, Literal};
use ulearn_syntax::{Clause, Term, Var};
use ulearn_task::Diagnostic;

use super::language::Nature;
use super::threshold::Comparison;

pub(super) type Vars = SmallVec<[Var; 4]>;

pub(super) struct BottomLiteral {
    /// In a lazy literal or a strict comparison, the constants are [`ulearn_resolver::Value::NONE`].
    pub literal: Literal,
    /// The variables that the head or an earlier literal must have produced.
    pub inputs: Vars,
    pub outputs: Vars,
    pub nature: Nature,
    /// Set if its constant is a threshold on a number.
    pub comparison: Option<Comparison>,
    /// As in [`super::language::BodyMode`].
    pub predicate: u32,
    /// What the prior charges for it beyond 1.
    pub surcharge: u32,
    /// The most answers that a lazy literal takes.
    pub recall: usize,
    /// A quick test for shared variables: see [`signature`].
    pub signature: u64,
}

/// Sets of variables with no common bit in their signatures have no common member.
pub(super) fn signature(vars: impl Iterator<Item = Var>) -> u64 {
    vars.fold(0, |signature, var| signature | 1 << (var.0 % u64::BITS))
}

pub(super) struct Bottom {
    /// The example that was saturated.
    pub seed: usize,
    pub head: Term,
    pub head_inputs: Vars,
    /// The variables that the body must produce.
    pub head_outputs: Vars,
    pub literals: Vec<BottomLiteral>,
    /// For each variable, the literals that have it as an input, in rising order.
    pub consumers: Vec<Vec<u32>>,
    /// The first call that was exhausted or raised an error, if any was.
    pub fault: Option<Diagnostic>,
}

impl Bottom {
    /// The whole bottom clause. The constants of lazy literals are shown as variables.
    pub fn to_clause(&self, coverage: &Coverage) -> Clause {
        let mut fresh = (self.consumers.len() as u32..).map(Var);
        let goal = |literal: &BottomLiteral| {
            coverage.goal(&super::lazy::with_constants(&literal.literal, || {
                ulearn_coverage::Arg::Var(fresh.next().expect("the range is endless"))
            }))
        };
        Clause { head: self.head.clone(), body: self.literals.iter().map(goal).collect() }
            .renumbered()
    }
}
