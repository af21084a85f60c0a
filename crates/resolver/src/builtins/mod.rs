//! The predicates that are written in Rust, a file to each family.

mod arguments;
mod atoms;
mod clauses;
mod control;
mod format;
mod numbers;
mod output;
mod solutions;
mod sorting;
mod strings;
mod syntax;
mod tables;
mod terms;
mod types;

pub(crate) use solutions::Tally;
pub(crate) use tables::Tables;

use crate::compile::Callee;
use crate::machine::{Connective, Engine, Halt, Solved};
use crate::store::Cell;

/// The most arguments that a [`Det`] or [`Nondet`] built-in has.
pub(crate) const MAX_NATIVE_ARITY: usize = 5;

/// A built-in with at most one answer. Its arguments come dereferenced.
pub(crate) type Det = fn(&mut Engine, &[Cell]) -> Solved;

/// A built-in that tries one candidate answer at each call, and moves its position past it.
pub(crate) type Nondet = fn(&mut Engine, &[Cell], &mut Position) -> Result<Retry, Halt>;

/// A built-in that turns its call, of this arity, into another. Nothing means that it succeeded.
pub(crate) type Meta = fn(&mut Engine, usize) -> Result<Option<Callee>, Halt>;

/// How far a [`Nondet`] built-in has got. It starts as zeros.
pub(crate) type Position = [u64; 2];

/// Whether a candidate was an answer, and whether there are others.
pub(crate) enum Retry {
    Last(bool),
    More(bool),
}

impl Retry {
    fn new(success: bool, more: bool) -> Retry {
        if more { Retry::More(success) } else { Retry::Last(success) }
    }
}

/// What the compiler may know of a built-in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shortcut {
    None,
    Unify,
    Is,
    ExitCatch,
    /// The rest bind nothing, and have the meanings of [`crate::compile::Quick`].
    Test,
    Compare(u8),
    Kind(u8),
    Identity(bool),
}

impl Shortcut {
    pub fn is_test(self) -> bool {
        matches!(self, Self::Test | Self::Compare(_) | Self::Kind(_) | Self::Identity(_))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Native {
    Det(Det, Shortcut),
    Nondet(Nondet),
    Meta(Meta),
    Connective(Connective),
}

pub(crate) struct Builtin {
    pub name: &'static str,
    pub arity: usize,
    pub native: Native,
}

const fn inlined(name: &'static str, arity: usize, shortcut: Shortcut, run: Det) -> Builtin {
    assert!(arity <= MAX_NATIVE_ARITY);
    Builtin { name, arity, native: Native::Det(run, shortcut) }
}

const fn det(name: &'static str, arity: usize, run: Det) -> Builtin {
    inlined(name, arity, Shortcut::None, run)
}

const fn nondet(name: &'static str, arity: usize, run: Nondet) -> Builtin {
    assert!(arity <= MAX_NATIVE_ARITY);
    Builtin { name, arity, native: Native::Nondet(run) }
}

const fn meta(name: &'static str, arity: usize, run: Meta) -> Builtin {
    Builtin { name, arity, native: Native::Meta(run) }
}

pub(crate) fn all() -> impl Iterator<Item = &'static Builtin> {
    let families = [
        control::BUILTINS,
        types::BUILTINS,
        terms::BUILTINS,
        numbers::BUILTINS,
        atoms::BUILTINS,
        solutions::BUILTINS,
        sorting::BUILTINS,
        strings::BUILTINS,
        clauses::BUILTINS,
        tables::BUILTINS,
        output::BUILTINS,
        format::BUILTINS,
        syntax::BUILTINS,
    ];
    families.into_iter().flatten()
}
