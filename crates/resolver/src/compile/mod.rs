//! Clauses to code.

mod body;
mod code;
mod head;
mod inline;
mod rules;
mod shape;
mod terms;

pub(crate) use body::compile_query;
pub(crate) use code::{
    Block, Call, Callee, Code, Expr, Get, Is, Known, NativeCall, New, Op, Quick, Target, Test,
};
pub(crate) use rules::{Index, Rules};
pub(crate) use shape::{Shape, check_body, clause_cost, each_literal, is_control};

use crate::program::Base;
use crate::store::Symbols;
use crate::system::{Functor, SYSTEM};

/// What the names in a clause refer to.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    /// The library, which users' definitions never affect. A `free` clause costs no step.
    Library { free: bool },
    /// A program, and the predicates that a theory defines over it.
    User { base: &'a Base, theory: &'a [Functor] },
}

impl<'a> Scope<'a> {
    fn symbols(self) -> &'a Symbols {
        match self {
            Scope::Library { .. } => &SYSTEM.symbols,
            Scope::User { base, .. } => &base.symbols,
        }
    }

    fn callee(self, functor: Functor) -> Callee {
        match self {
            Scope::Library { .. } => {
                let number = SYSTEM.find(functor).expect("the library calls only the system");
                Callee { functor, bit: 0, target: Target::System(number) }
            }
            Scope::User { base, theory } => {
                let target = base.resolve(functor);
                let replaced = matches!(target, Target::System(_)) && theory.contains(&functor);
                let target = if replaced { Target::Unknown } else { target };
                Callee { functor, bit: functor.bit(), target }
            }
        }
    }
}
