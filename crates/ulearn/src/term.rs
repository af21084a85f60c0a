//! Terms and clauses, to be looked at.

use std::fmt;

use serde::{Serialize, Serializer};
use ulearn_syntax as syntax;

/// A Prolog term. It is cheap to clone, and shows as text that reads back as the same term.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Term(pub(crate) syntax::Term);

impl Term {
    /// The name of an atom or a compound term, without quotes.
    pub fn name(&self) -> Option<&str> {
        self.0.name().map(syntax::Atom::as_str)
    }

    /// The arguments of a compound term. Other terms have none.
    pub fn args(&self) -> impl ExactSizeIterator<Item = Term> + DoubleEndedIterator {
        self.0.args().iter().cloned().map(Term)
    }

    /// The argument at this index, from 0.
    pub fn arg(&self, index: usize) -> Option<Term> {
        self.0.args().get(index).cloned().map(Term)
    }

    /// The number of its symbols: the n of a [`Bound`](crate::Bound).
    pub fn size(&self) -> u64 {
        self.0.size()
    }

    /// The items of a proper list.
    pub fn to_list(&self) -> Option<Vec<Term>> {
        Some(self.0.list_items()?.into_iter().cloned().map(Term).collect())
    }

    /// The value of an integer, if it fits.
    pub fn as_i64(&self) -> Option<i64> {
        if let syntax::Term::Int(value) = self.0 { Some(value) } else { None }
    }

    /// The value of a float. An integer is not one.
    pub fn as_f64(&self) -> Option<f64> {
        if let syntax::Term::Float(value) = self.0 { Some(value) } else { None }
    }

    /// The text of a string in double quotes. An atom has a [name](Term::name) instead.
    pub fn as_str(&self) -> Option<&str> {
        if let syntax::Term::Str(text) = &self.0 { Some(text) } else { None }
    }

    /// A variable's number, which tells it from the others of its clause or answer.
    pub fn as_variable(&self) -> Option<usize> {
        if let syntax::Term::Var(var) = self.0 { Some(var.index()) } else { None }
    }
}

/// A rule or a fact. It shows on one line, with its full stop.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Clause(pub(crate) syntax::Clause);

impl Clause {
    /// What it concludes.
    pub fn head(&self) -> Term {
        Term(self.0.head.clone())
    }

    /// Its goals, in the order in which they run. A fact has none.
    pub fn body(&self) -> impl ExactSizeIterator<Item = Term> + DoubleEndedIterator {
        self.0.body.iter().cloned().map(Term)
    }

    /// Its text as in a theory's file, with a goal on each line.
    pub fn pretty(&self) -> impl fmt::Display {
        self.0.pretty()
    }
}

/// Each is shown and serialised as its text.
macro_rules! as_text {
    ($($name:ident),+) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({self})", stringify!($name))
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )+};
}

as_text!(Term, Clause);
