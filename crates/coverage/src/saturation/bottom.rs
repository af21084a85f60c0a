//! The bottom clause: every literal that the modes allow and that is true of one example.

use smallvec::SmallVec;
use ulearn_resolver::Value;
use ulearn_syntax::{Clause, Term, Var};
use ulearn_task::Diagnostic;

use super::Nature;
use crate::{Arg, Comparison, Coverage, Literal};

/// A few variables.
pub type Vars = SmallVec<[Var; 4]>;

/// One literal of a bottom clause.
pub struct BottomLiteral {
    /// In a lazy literal or a strict comparison, the constants are [`Value::NONE`].
    pub literal: Literal,
    /// The variables that the head or an earlier literal must have produced.
    pub inputs: Vars,
    /// The variables that it produces.
    pub outputs: Vars,
    /// How its cover can be found.
    pub nature: Nature,
    /// Set if its constant is a threshold on a number.
    pub comparison: Option<Comparison>,
    /// Numbers the predicate, for the `language` setting. The head's predicate is zero.
    pub predicate: u32,
    /// What the prior charges for it beyond 1.
    pub surcharge: u32,
    /// The most answers that a lazy literal takes.
    pub recall: usize,
    /// A quick test for shared variables: see [`signature`].
    pub signature: u64,
}

/// Sets of variables with no common bit in their signatures have no common member.
#[inline]
pub fn signature(vars: impl Iterator<Item = Var>) -> u64 {
    vars.fold(0, |signature, var| signature | 1 << (var.0 % u64::BITS))
}

/// `literal` with each constant that is still unknown replaced.
pub fn with_constants(literal: &Literal, mut constant: impl FnMut() -> Arg) -> Literal {
    let known = |&arg: &Arg| if arg == Arg::Constant(Value::NONE) { constant() } else { arg };
    Literal { relation: literal.relation, args: literal.args.iter().map(known).collect() }
}

/// The bottom clause of one example under one head mode.
pub struct Bottom {
    /// The example that was saturated.
    pub seed: usize,
    /// The example, with variables for its inputs and outputs.
    pub head: Term,
    /// The variables that the head gives.
    pub head_inputs: Vars,
    /// The variables that the body must produce.
    pub head_outputs: Vars,
    /// The body, layer by layer.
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
            coverage.goal(&with_constants(&literal.literal, || {
                Arg::Var(fresh.next().expect("the range is endless"))
            }))
        };
        Clause { head: self.head.clone(), body: self.literals.iter().map(goal).collect() }
            .renumbered()
    }
}
