//! Constants that stand for variables, so that an open term can be handled as a ground one. Such a
//! constant is of every type, and no learned clause may mention it.

use ulearn_syntax::Term;

const NAME: &str = "$unknown";

/// `term` with a constant of its own, which no task has, in place of each variable.
pub fn grounded(term: &Term) -> Term {
    term.renumbered().substitute(|var| Term::compound(NAME, [Term::Int(var.0.into())]))
}

/// The constant for a variable of a rule that is given as an example. The rule's body is made true
/// of it, so its number is one that [`grounded`] never gives.
pub(crate) fn assumed(number: usize) -> Term {
    Term::compound(NAME, [Term::Int(-1 - number as i64)])
}

/// Whether such a constant occurs in `term`.
pub fn occurs_in(term: &Term) -> bool {
    term.subterms().any(|part| matches!(part.parts(), Some((NAME, [_]))))
}

/// `term` with a variable again for each such constant, to be shown.
pub fn reopened(term: &Term) -> Term {
    term.rewrite(|part| match part.parts()? {
        (NAME, [Term::Int(number)]) => Some(Term::var(u32::try_from(number.unsigned_abs()).ok()?)),
        _ => None,
    })
}
