//! Programs as strings of symbols, and the way back to clauses.

use ulearn_syntax::{Clause, Predicate, Term, Var};

/// A function symbol. A constant, which may be a number or a string, is one of arity zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Function {
    /// The number of arguments.
    pub arity: usize,
    /// An atomic term, which is an atom unless the arity is zero.
    pub name: Term,
}

impl Function {
    /// The outermost symbol of a term that is not a variable.
    pub fn of(term: &Term) -> Option<Function> {
        let name = match term {
            Term::Var(_) => return None,
            Term::Compound(compound) => Term::Atom(compound.name().clone()),
            constant => constant.clone(),
        };
        Some(Function { arity: term.args().len(), name })
    }

    /// The term with this symbol and these arguments.
    pub fn apply(&self, args: impl IntoIterator<Item = Term>) -> Term {
        match &self.name {
            Term::Atom(name) if self.arity > 0 => Term::compound(name.clone(), args),
            constant => constant.clone(),
        }
    }
}

/// One letter of a program's spelling. Its arguments follow it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A predicate that begins a new clause.
    Head(Predicate),
    /// A predicate that begins a body literal.
    Goal(Predicate),
    /// A predicate called inside a body literal, as under a negated mode.
    Inner(Predicate),
    /// A function symbol or constant.
    Function(Function),
    /// A variable of the current clause.
    Variable(Var),
}

impl Symbol {
    /// The number of arguments.
    pub fn arity(&self) -> usize {
        match self {
            Symbol::Head(predicate) | Symbol::Goal(predicate) | Symbol::Inner(predicate) => {
                predicate.arity
            }
            Symbol::Function(function) => function.arity,
            Symbol::Variable(_) => 0,
        }
    }
}

/// A program as the enumerator lists it: its symbols in written order.
#[derive(Clone, Copy, Debug)]
pub struct Spelling<'a> {
    pub(crate) symbols: &'a [Symbol],
    pub(crate) letters: &'a [u32],
}

impl<'a> Spelling<'a> {
    /// The program's symbols, as positions in [`Language::symbols`](crate::Language::symbols).
    #[inline]
    pub fn letters(self) -> &'a [u32] {
        self.letters
    }

    /// size(r): the number of symbols, however the language measures length.
    #[inline]
    pub fn size(self) -> u64 {
        self.letters.len() as u64
    }

    /// The program as clauses.
    pub fn clauses(self) -> Vec<Clause> {
        // Read backwards, a symbol finds its arguments on the stack and a head finds its body.
        let (mut clauses, mut stack) = (Vec::new(), Vec::<Term>::new());
        for &letter in self.letters.iter().rev() {
            let symbol = &self.symbols[letter as usize];
            let args = stack.drain(stack.len() - symbol.arity()..).rev();
            let term = match symbol {
                Symbol::Head(predicate) | Symbol::Goal(predicate) | Symbol::Inner(predicate) => {
                    Term::compound(predicate.name.clone(), args)
                }
                Symbol::Function(function) => function.apply(args),
                Symbol::Variable(var) => {
                    drop(args);
                    Term::Var(*var)
                }
            };
            match symbol {
                Symbol::Head(_) => {
                    clauses.push(Clause { head: term, body: stack.drain(..).rev().collect() });
                }
                _ => stack.push(term),
            }
        }
        clauses.reverse();
        clauses
    }
}
