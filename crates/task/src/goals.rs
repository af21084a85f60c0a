//! The goals of a clause body, through control constructs and meta-calls.

use ulearn_syntax::Term;

/// The positions of the arguments of `goal` that are goals themselves.
pub(crate) fn goal_arguments(goal: &Term) -> &'static [usize] {
    match goal.parts() {
        Some(("," | ";" | "|" | "->" | "*->" | "forall", [_, _])) => &[0, 1],
        Some(("\\+" | "not" | "once" | "ignore" | "call", [_])) => &[0],
        Some(("findall" | "bagof" | "setof" | "aggregate_all", [_, _, _])) => &[1],
        Some(("findall", [_, _, _, _]) | ("^", [_, _])) => &[1],
        Some(("catch", [_, _, _])) => &[0, 2],
        _ => &[],
    }
}

/// The innermost goals of a body, from left to right. Variables are left out.
pub fn leaves(body: &Term) -> impl Iterator<Item = &Term> {
    let mut pending = vec![body];
    std::iter::from_fn(move || {
        loop {
            let goal = pending.pop()?;
            match goal_arguments(goal) {
                [] if goal.name().is_some() => return Some(goal),
                inner => pending.extend(inner.iter().rev().map(|&at| &goal.args()[at])),
            }
        }
    })
}

/// A copy of the body in which each innermost goal that `replace` answers for is replaced.
pub fn map_leaves(body: &Term, mut replace: impl FnMut(&Term) -> Option<Term>) -> Term {
    // `rewrite` offers subterms in written order, so a stack tells whether each is a goal.
    let mut is_goal = vec![true];
    body.rewrite(|term| {
        let inner = if is_goal.pop()? { goal_arguments(term) } else { return Some(term.clone()) };
        if inner.is_empty() {
            return Some(replace(term).unwrap_or_else(|| term.clone()));
        }
        is_goal.extend((0..term.args().len()).rev().map(|at| inner.contains(&at)));
        None
    })
}
