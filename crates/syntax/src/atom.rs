//! Names: atoms, and predicates as a name with an arity.

use smol_str::SmolStr;

/// The bytes that a [`SmolStr`] holds in itself.
const INLINE: usize = 23;

/// A Prolog atom. It carries its own text, so terms need no symbol table, and atoms are ordered
/// alphabetically however they were made. Short names are stored inline; cloning never allocates.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom(SmolStr);

impl Atom {
    /// The empty list.
    pub const NIL: Atom = Atom(SmolStr::new_inline("[]"));
    /// The name of a list cell, as in SWI-Prolog.
    pub const CONS: Atom = Atom(SmolStr::new_inline("[|]"));

    /// The atom with this text.
    #[inline]
    pub fn new(text: &str) -> Self {
        Atom(if text.len() <= INLINE { SmolStr::new_inline(text) } else { SmolStr::new(text) })
    }

    /// The atom's text, without quotes.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::borrow::Borrow<str> for Atom {
    fn borrow(&self) -> &str {
        self.as_str()
    }
}

impl From<&str> for Atom {
    fn from(text: &str) -> Self {
        Atom::new(text)
    }
}

/// A predicate or function symbol, such as `append/3`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Predicate {
    /// The part before the slash.
    pub name: Atom,
    /// The number of arguments.
    pub arity: usize,
}

impl Predicate {
    /// The symbol `name/arity`.
    pub fn new(name: impl Into<Atom>, arity: usize) -> Self {
        Predicate { name: name.into(), arity }
    }
}
