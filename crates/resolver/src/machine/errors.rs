//! The standard's error terms.

use super::{Engine, Halt};
use crate::store::{Cell, atom};
use crate::system::Functor;

impl Engine<'_> {
    pub fn throw(&mut self, ball: Cell) -> Halt {
        self.ball = ball;
        Halt::Throw
    }

    /// Throws `error(name(words..., culprit), _)`.
    #[cold]
    pub fn error(&mut self, name: &str, words: &[&str], culprit: Option<Cell>) -> Halt {
        let args: Vec<Cell> = words.iter().map(|word| self.atom(word)).chain(culprit).collect();
        let name = self.atom(name);
        let args = [self.heap.compound(name, &args), self.heap.new_var()];
        let ball = self.heap.compound(atom("error"), &args);
        self.throw(ball)
    }

    pub fn instantiation_error(&mut self) -> Halt {
        self.error("instantiation_error", &[], None)
    }

    /// A type error, or an instantiation error if the culprit is unbound.
    pub fn expected(&mut self, kind: &str, culprit: Cell) -> Halt {
        if culprit.is_ref() {
            return self.instantiation_error();
        }
        self.error("type_error", &[kind], Some(culprit))
    }

    pub fn domain_error(&mut self, domain: &str, culprit: Cell) -> Halt {
        self.error("domain_error", &[domain], Some(culprit))
    }

    pub fn evaluation_error(&mut self, cause: &str) -> Halt {
        self.error("evaluation_error", &[cause], None)
    }

    pub fn representation_error(&mut self, limit: &str) -> Halt {
        self.error("representation_error", &[limit], None)
    }

    /// `name/arity`.
    pub fn indicator(&mut self, functor: Functor) -> Cell {
        self.heap.compound(atom("/"), &[functor.name, Cell::count(functor.arity as usize)])
    }

    pub(super) fn unknown_procedure(&mut self, functor: Functor) -> Halt {
        let indicator = self.indicator(functor);
        self.error("existence_error", &["procedure"], Some(indicator))
    }
}
