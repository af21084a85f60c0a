//! Terms. Every walk here is a loop, so a list of a million elements is as safe as a short one.

use std::sync::Arc;

use dashu_int::IBig;
use indexmap::IndexSet;
use smallvec::SmallVec;

use crate::{Atom, Predicate};

/// A variable, numbered from zero within its clause or goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

impl Var {
    /// The number, for indexing a table of variables.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An immutable Prolog term that is cheap to clone. Equality is `==/2`, and the order is the
/// standard order of terms.
#[derive(Clone, Debug)]
pub enum Term {
    /// A variable.
    Var(Var),
    /// An atom, the empty list included.
    Atom(Atom),
    /// An integer that fits in 64 bits.
    Int(i64),
    /// An integer that does not; [`Term::integer`] chooses between the two.
    Big(Arc<IBig>),
    /// A floating-point number.
    Float(f64),
    /// A string, as double quotes give in SWI-Prolog.
    Str(Arc<str>),
    /// A name with one or more arguments.
    Compound(Arc<Compound>),
}

/// The name and arguments of a compound term.
#[derive(Debug)]
pub struct Compound {
    name: Atom,
    args: Box<[Term]>,
}

impl Compound {
    /// The function symbol's name.
    #[inline]
    pub fn name(&self) -> &Atom {
        &self.name
    }

    /// The arguments, of which there is at least one.
    #[inline]
    pub fn args(&self) -> &[Term] {
        &self.args
    }

    fn detach_children(&mut self, detached: &mut SmallVec<[Arc<Compound>; 4]>) {
        for arg in self.args.iter_mut().filter(|arg| matches!(arg, Term::Compound(_))) {
            if let Term::Compound(child) = std::mem::replace(arg, Term::Int(0)) {
                detached.push(child);
            }
        }
    }
}

impl Drop for Compound {
    fn drop(&mut self) {
        let mut detached = SmallVec::new();
        self.detach_children(&mut detached);
        while let Some(child) = detached.pop() {
            if let Some(mut child) = Arc::into_inner(child) {
                child.detach_children(&mut detached);
            }
        }
    }
}

impl Term {
    /// The empty list.
    pub const NIL: Term = Term::Atom(Atom::NIL);

    /// The atom with this text.
    pub fn atom(text: &str) -> Term {
        Term::Atom(Atom::new(text))
    }

    /// The variable with this number.
    pub fn var(number: u32) -> Term {
        Term::Var(Var(number))
    }

    /// An integer of any size.
    pub fn integer(value: IBig) -> Term {
        i64::try_from(&value).map_or_else(|_| Term::Big(Arc::new(value)), Term::Int)
    }

    /// `name(args...)`, or the atom `name` if there are no arguments.
    pub fn compound(name: impl Into<Atom>, args: impl IntoIterator<Item = Term>) -> Term {
        let (name, args): (Atom, Box<[Term]>) = (name.into(), args.into_iter().collect());
        if args.is_empty() {
            Term::Atom(name)
        } else {
            Term::Compound(Arc::new(Compound { name, args }))
        }
    }

    /// The proper list of these items.
    pub fn list(items: impl IntoIterator<Item = Term, IntoIter: DoubleEndedIterator>) -> Term {
        Term::list_with_tail(items, Term::NIL)
    }

    /// `[items...|tail]`.
    pub fn list_with_tail(
        items: impl IntoIterator<Item = Term, IntoIter: DoubleEndedIterator>,
        tail: Term,
    ) -> Term {
        items.into_iter().rfold(tail, |rest, item| Term::compound(Atom::CONS, [item, rest]))
    }

    /// The goals joined by commas, or `true` if there are none.
    pub fn conjunction(
        goals: impl IntoIterator<Item = Term, IntoIter: DoubleEndedIterator>,
    ) -> Term {
        let joined = goals.into_iter().rev().reduce(|rest, goal| Term::compound(",", [goal, rest]));
        joined.unwrap_or_else(|| Term::atom("true"))
    }

    /// The name of an atom or compound term.
    #[inline]
    pub fn name(&self) -> Option<&Atom> {
        match self {
            Term::Atom(name) => Some(name),
            Term::Compound(compound) => Some(&compound.name),
            _ => None,
        }
    }

    /// The arguments of a compound term. Other terms have none.
    #[inline]
    pub fn args(&self) -> &[Term] {
        match self {
            Term::Compound(compound) => &compound.args,
            _ => &[],
        }
    }

    /// The name and arguments of an atom or compound term, for use in a `match`.
    #[inline]
    pub fn parts(&self) -> Option<(&str, &[Term])> {
        Some((self.name()?.as_str(), self.args()))
    }

    /// The predicate that this term calls when it is used as a goal.
    pub fn predicate(&self) -> Option<Predicate> {
        Some(Predicate { name: self.name()?.clone(), arity: self.args().len() })
    }

    /// The items of a proper list.
    pub fn list_items(&self) -> Option<Vec<&Term>> {
        let (mut items, mut rest) = (Vec::new(), self);
        loop {
            match (rest.name()?, rest.args()) {
                (name, []) if *name == Atom::NIL => return Some(items),
                (name, [item, tail]) if *name == Atom::CONS => {
                    items.push(item);
                    rest = tail;
                }
                _ => return None,
            }
        }
    }

    /// The goals of a conjunction, from left to right, however it is bracketed.
    pub fn conjuncts(&self) -> Vec<&Term> {
        let (mut goals, mut pending) = (Vec::new(), vec![self]);
        while let Some(goal) = pending.pop() {
            match goal.parts() {
                Some((",", [left, right])) => pending.extend([right, left]),
                _ => goals.push(goal),
            }
        }
        goals
    }

    /// The chain `A ; B ; ...` with each of its branches changed, from left to right.
    pub fn map_branches(&self, mut change: impl FnMut(&Term) -> Term) -> Term {
        let (mut branches, mut rest) = (Vec::new(), self);
        while let Some((";", [first, others])) = rest.parts() {
            branches.push(change(first));
            rest = others;
        }
        branches.into_iter().rfold(change(rest), |rest, first| Term::compound(";", [first, rest]))
    }

    /// This term and every term inside it, in the order in which they are written.
    #[inline]
    pub fn subterms(&self) -> impl Iterator<Item = &Term> {
        let mut siblings = std::slice::from_ref(self);
        // Only arguments that follow a compound one wait here, so flat terms and lists need none.
        let mut waiting: SmallVec<[&[Term]; 8]> = SmallVec::new();
        std::iter::from_fn(move || {
            let (term, rest) = siblings.split_first().or_else(|| waiting.pop()?.split_first())?;
            siblings = rest;
            if let Term::Compound(compound) = term {
                if !rest.is_empty() {
                    waiting.push(rest);
                }
                siblings = &compound.args;
            }
            Some(term)
        })
    }

    /// Every occurrence of a variable, from left to right.
    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.subterms().filter_map(|term| match term {
            Term::Var(var) => Some(*var),
            _ => None,
        })
    }

    /// Whether the term has no variables.
    pub fn is_ground(&self) -> bool {
        self.vars().next().is_none()
    }

    /// `|t|`: the number of occurrences of predicates, functors, constants and variables.
    #[inline]
    pub fn size(&self) -> u64 {
        let args = self.args();
        let is_flat = !args.iter().any(|arg| matches!(arg, Term::Compound(_)));
        (if is_flat { 1 + args.len() } else { self.subterms().count() }) as u64
    }

    /// A copy in which each subterm that `replace` answers for is replaced. Subterms are offered
    /// in written order, and the inside of a replaced one is skipped.
    pub fn rewrite(&self, mut replace: impl FnMut(&Term) -> Option<Term>) -> Term {
        let mut open: SmallVec<[(&Compound, Vec<Term>); 4]> = SmallVec::new();
        let mut next = self;
        loop {
            let mut done = match (replace(next), next) {
                (Some(replacement), _) => replacement,
                (None, Term::Compound(compound)) => {
                    open.push((compound, Vec::with_capacity(compound.args.len())));
                    next = &compound.args[0];
                    continue;
                }
                (None, leaf) => leaf.clone(),
            };
            loop {
                let Some((compound, args)) = open.last_mut() else { return done };
                args.push(done);
                if let Some(arg) = compound.args.get(args.len()) {
                    next = arg;
                    break;
                }
                done = Term::compound(compound.name.clone(), std::mem::take(args));
                open.pop();
            }
        }
    }

    /// A copy with each variable replaced, from left to right.
    pub fn substitute(&self, mut binding: impl FnMut(Var) -> Term) -> Term {
        self.rewrite(|term| match term {
            Term::Var(var) => Some(binding(*var)),
            _ => None,
        })
    }

    /// A number above that of every variable in the term.
    pub fn var_limit(&self) -> u32 {
        self.vars().map(|var| var.0 + 1).max().unwrap_or(0)
    }

    /// A copy with `by` added to the number of each variable.
    pub fn shifted(&self, by: u32) -> Term {
        self.substitute(|var| Term::var(var.0 + by))
    }

    /// A copy with its variables numbered in order of first appearance.
    pub fn renumbered(&self) -> Term {
        if self.is_ground() {
            return self.clone();
        }
        let mut seen: IndexSet<Var> = IndexSet::new();
        self.substitute(|var| Term::var(seen.insert_full(var).0 as u32))
    }
}

impl Predicate {
    /// Its most general call, which has `Var(k)` as argument `k`.
    pub fn open_goal(&self) -> Term {
        Term::compound(self.name.clone(), (0..self.arity as u32).map(Term::var))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn size_counts_every_symbol() {
        let list = Term::list([Term::Int(1), Term::Int(2)]);
        assert_eq!(Term::compound("p", [Term::compound("f", [Term::atom("a")]), list]).size(), 8);
    }

    #[test]
    fn a_long_list_is_copied_compared_and_dropped_without_recursion() {
        let open = Term::list_with_tail((0..300_000).map(Term::Int), Term::var(0));
        assert!(open.substitute(|_| Term::NIL) == Term::list((0..300_000).map(Term::Int)));
    }
}
