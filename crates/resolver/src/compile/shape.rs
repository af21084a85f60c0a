//! The control constructs of a clause's body.

use smallvec::{SmallVec, smallvec};
use ulearn_syntax::{Clause, Term};

use crate::ClauseError;
use crate::cost::surcharge;

/// How deeply control constructs may nest. Chains of `,` or of `;` count as one level.
pub(crate) const MAX_NESTING: usize = 200;

/// A goal, as the compiler sees it.
#[derive(Clone, Copy)]
pub(crate) enum Shape<'t> {
    True,
    Cut,
    And(&'t Term, &'t Term),
    Or(&'t Term, &'t Term),
    If { condition: &'t Term, then: &'t Term, soft: bool },
    Not(&'t Term),
    Once(&'t Term),
    Literal,
}

impl<'t> Shape<'t> {
    pub fn of(goal: &'t Term) -> Shape<'t> {
        match goal.parts() {
            Some(("true", [])) => Shape::True,
            Some(("!", [])) => Shape::Cut,
            Some((",", [left, right])) => Shape::And(left, right),
            Some((";" | "|", [left, right])) => Shape::Or(left, right),
            Some(("->", [condition, then])) => Shape::If { condition, then, soft: false },
            Some(("*->", [condition, then])) => Shape::If { condition, then, soft: true },
            Some(("\\+" | "not", [goal])) => Shape::Not(goal),
            Some(("once", [goal])) => Shape::Once(goal),
            _ => Shape::Literal,
        }
    }
}

/// Whether a predicate is a control construct, which no clause may define.
pub(crate) fn is_control(name: &str, arity: usize) -> bool {
    matches!(
        (name, arity),
        ("true" | "!", 0) | ("\\+" | "call" | ":-" | "?-", 1) | ("," | ";" | "|" | "->" | "*->", 2)
    )
}

/// Visits each literal of a body, with the number of constructs around it.
pub(crate) fn each_literal<'t>(body: &'t [Term], mut visit: impl FnMut(&'t Term, usize)) {
    for goal in body {
        if let Shape::Literal = Shape::of(goal) {
            visit(goal, 0);
            continue;
        }
        let mut pending: SmallVec<[(&Term, usize); 8]> = smallvec![(goal, 0)];
        while let Some((goal, depth)) = pending.pop() {
            let deeper = |same_chain: bool| depth + usize::from(!same_chain);
            match Shape::of(goal) {
                Shape::Literal | Shape::True | Shape::Cut => visit(goal, depth),
                Shape::And(left, right) => pending.extend([(right, depth), (left, depth)]),
                Shape::Or(left, right) => {
                    let chain = matches!(Shape::of(right), Shape::Or(..));
                    pending.extend([(right, deeper(chain)), (left, deeper(false))]);
                }
                _ => pending.extend(goal.args().iter().map(|part| (part, deeper(false)))),
            }
        }
    }
}

/// Refuses a body that cannot be compiled.
pub(crate) fn check_body(body: &[Term]) -> Result<(), ClauseError> {
    let mut result = Ok(());
    each_literal(body, |goal, depth| {
        if depth > MAX_NESTING {
            result = Err(ClauseError::TooDeep(MAX_NESTING));
        } else if goal.name().is_none() && !matches!(goal, Term::Var(_)) {
            result = Err(ClauseError::NotAGoal(goal.clone()));
        }
    });
    result
}

/// The steps that resolving with a clause costs: one, and more for each large literal.
pub(crate) fn clause_cost(clause: &Clause) -> u64 {
    let surcharge = |literal: &Term| {
        let sizes =
            literal.args().iter().map(|arg| if arg.args().is_empty() { 1 } else { arg.size() });
        surcharge(1 + sizes.sum::<u64>())
    };
    let mut cost = 1 + surcharge(&clause.head);
    each_literal(&clause.body, |goal, _| cost += surcharge(goal));
    cost
}
