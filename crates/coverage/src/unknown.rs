//! Constants that stand for variables, so that an open term can be handled as a ground one.

use ulearn_syntax::Term;

const NAME: &str = "$unknown";

/// `term` with a constant of its own, which no task has, in place of each variable.
pub fn grounded(term: &Term) -> Term {
    term.renumbered().substitute(|var| Term::compound(NAME, [Term::Int(var.0.into())]))
}

/// Whether such a constant occurs in `term`.
pub fn occurs_in(term: &Term) -> bool {
    term.subterms().any(|part| matches!(part.parts(), Some((NAME, [_]))))
}

/// `term` with a variable again for each such constant, to be shown.
pub fn reopened(term: &Term) -> Term {
    term.rewrite(|part| match part.parts()? {
        (NAME, [Term::Int(number)]) => Some(Term::var(u32::try_from(*number).ok()?)),
        _ => None,
    })
}
