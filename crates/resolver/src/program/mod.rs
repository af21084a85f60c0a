//! Programs: the background, shared by all threads, and theories laid over it.

mod base;
mod builder;
mod grammar;
mod reach;

use std::sync::Arc;

use smallvec::SmallVec;
use ulearn_syntax::{Atom, Clause, Predicate, Term};

pub(crate) use base::{Base, Definition, Procedure};
pub use builder::{Effects, ProgramBuilder};
pub use grammar::translate as grammar_clause;
pub(crate) use grammar::translate_body;
pub use reach::{Reach, goal_arguments};

use crate::FactTable;
use crate::compile::{Rules, Scope, Target, check_body, is_control};
use crate::system::Functor;

/// Why a term cannot be a clause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ClauseError {
    /// The head is a variable, a number or a string.
    #[error("a clause's head must be an atom or a compound term")]
    NotAHead,
    /// The head is a control construct.
    #[error("{0} is a control construct, and cannot be given clauses")]
    Control(Predicate),
    /// The body has a number or a string as a goal.
    #[error("{0} cannot be a goal")]
    NotAGoal(Term),
    /// The body's control constructs are nested past this limit.
    #[error("control constructs are nested more than {0} deep")]
    TooDeep(usize),
}

fn check_head(head: &Term) -> Result<(), ClauseError> {
    let (name, args) = head.parts().ok_or(ClauseError::NotAHead)?;
    if is_control(name, args.len()) {
        return Err(ClauseError::Control(Predicate::new(name, args.len())));
    }
    Ok(())
}

/// The predicates that a theory defines.
pub(crate) struct Overlay {
    pub definitions: Vec<Rules>,
    /// The union of their [`Functor::bit`]s.
    pub bits: u64,
    pub source: Vec<Clause>,
}

/// An immutable set of clauses. Clones share everything.
#[derive(Clone)]
pub struct Program {
    pub(crate) base: Arc<Base>,
    pub(crate) overlay: Option<Arc<Overlay>>,
}

impl Default for Program {
    fn default() -> Self {
        ProgramBuilder::new().finish()
    }
}

impl Program {
    /// This program, with the definition of each predicate that the clauses define replaced by
    /// them. The cost depends on the clauses alone, and on any that were laid over it before.
    pub fn with_theory(&self, clauses: &[Clause]) -> Result<Program, ClauseError> {
        self.lay(clauses, &[])
    }

    /// This program, with each of these predicates defined by no clauses at all, so that it fails,
    /// even if the library has one of that name. Theories laid over the result keep that.
    pub fn declaring(&self, predicates: &[Predicate]) -> Program {
        self.lay(&[], predicates).expect("the clauses laid before have been checked")
    }

    fn lay(&self, clauses: &[Clause], emptied: &[Predicate]) -> Result<Program, ClauseError> {
        let mut source = clauses.to_vec();
        if let Some(earlier) = &self.overlay {
            let is_kept = |old: &&Clause| {
                let old = old.predicate();
                !emptied.contains(&old) && clauses.iter().all(|new| new.predicate() != old)
            };
            source.extend(earlier.source.iter().filter(is_kept).cloned());
        }
        let mut owners: SmallVec<[Functor; 8]> = SmallVec::new();
        let mut theory: SmallVec<[Functor; 4]> = self.theory().collect();
        let mut note = |name: &Atom, arity| {
            let functor = Functor::new(self.base.symbols.intern_name(name), arity);
            if !theory.contains(&functor) {
                theory.push(functor);
            }
            functor
        };
        for predicate in emptied {
            note(&predicate.name, predicate.arity);
        }
        for clause in &source {
            check_head(&clause.head)?;
            check_body(&clause.body)?;
            owners
                .push(note(clause.head.name().expect("it was checked"), clause.head.args().len()));
        }
        let scope = Scope::User { base: &self.base, theory: &theory };
        let define = |&functor: &Functor| {
            let own = source.iter().zip(&owners).filter(|(_, owner)| **owner == functor);
            Rules::new(functor, own.map(|(clause, _)| clause), scope)
        };
        let definitions = theory.iter().map(define).collect();
        let bits = theory.iter().fold(0, |bits, functor| bits | functor.bit());
        let overlay = Some(Arc::new(Overlay { definitions, bits, source }));
        Ok(Program { base: Arc::clone(&self.base), overlay })
    }

    /// The user's predicates that have clauses, in order of first clause; a theory's new ones last.
    pub fn predicates(&self) -> impl Iterator<Item = Predicate> {
        let own = self.base.order.iter().map(|&number| &self.base.procedures[number as usize]);
        let own = own.filter(|procedure| procedure.len() > 0).map(|procedure| procedure.functor);
        let laid = self.theory().filter(|&f| self.base.procedure(f).is_none_or(|p| p.len() == 0));
        own.chain(laid).map(|f| self.base.symbols.predicate(f.name, f.arity as usize))
    }

    /// The clauses of one of the user's predicates, in order.
    pub fn clauses(&self, predicate: &Predicate) -> impl Iterator<Item = Clause> + use<'_> {
        let wanted = predicate.clone();
        let laid = self.overlay.iter().flat_map(|overlay| &overlay.source);
        let laid = laid.filter(move |clause| clause.predicate() == wanted).cloned();
        let own = self.procedure(predicate).into_iter();
        laid.chain(own.flat_map(|own| (0..own.len()).map(|at| self.base.clause(own, at))))
    }

    /// The number of [`Program::clauses`].
    pub fn clause_count(&self, predicate: &Predicate) -> usize {
        self.procedure(predicate).map_or_else(|| self.clauses(predicate).count(), Procedure::len)
    }

    /// Whether calling the predicate is no error: the user defines or declares it, or it is a
    /// built-in or in the library.
    pub fn is_defined(&self, predicate: &Predicate) -> bool {
        let functor = self.base.functor(predicate);
        functor.is_some_and(|f| self.replaces(f) || self.base.resolve(f) != Target::Unknown)
    }

    /// Whether calling the predicate runs a built-in or the library.
    pub fn is_builtin(&self, predicate: &Predicate) -> bool {
        let functor = self.base.functor(predicate).filter(|&functor| !self.replaces(functor));
        functor.is_some_and(|functor| matches!(self.base.resolve(functor), Target::System(_)))
    }

    /// Whether proofs may assert and retract the predicate's clauses.
    pub fn is_dynamic(&self, predicate: &Predicate) -> bool {
        self.procedure(predicate).is_some_and(|procedure| procedure.dynamic)
    }

    /// Whether the predicate's answers are tabled.
    pub fn is_tabled(&self, predicate: &Predicate) -> bool {
        let procedure = self.base.functor(predicate).and_then(|f| self.base.procedure(f));
        procedure.is_some_and(|procedure| procedure.tabled)
    }

    /// The rows of a predicate that is made wholly of small ground facts, and is not tabled.
    pub fn facts(&self, predicate: &Predicate) -> Option<&FactTable> {
        match self.procedure(predicate)? {
            Procedure { definition: Definition::Facts(table), tabled: false, .. } => Some(table),
            _ => None,
        }
    }

    pub(crate) fn theory(&self) -> impl Iterator<Item = Functor> {
        self.overlay.iter().flat_map(|overlay| &overlay.definitions).map(|rules| rules.functor)
    }

    fn replaces(&self, functor: Functor) -> bool {
        self.theory().any(|other| other == functor)
    }

    /// The background's definition, if that is the one in force.
    fn procedure(&self, predicate: &Predicate) -> Option<&Procedure> {
        match self.base.resolve(self.base.functor(predicate).filter(|&f| !self.replaces(f))?) {
            Target::User(number) => Some(&self.base.procedures[number as usize]),
            _ => None,
        }
    }
}
