//! Running terms as goals.

use smallvec::{SmallVec, smallvec};
use ulearn_syntax::Term;

use super::{Engine, Halt, Solved, View};
use crate::builtins::Native;
use crate::compile::{Callee, Target};
use crate::store::{Cell, Tag, atom};
use crate::system::Functor;

/// A control construct.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Connective {
    True,
    Cut,
    And,
    Or,
    If,
    SoftIf,
    Not,
    Once,
}

/// The predicate to enter, whose arguments are in place, or nothing if the goal has succeeded.
type Next = Result<Option<Callee>, Halt>;

impl Engine<'_> {
    fn connective(&self, callee: &Callee) -> Option<Connective> {
        let Target::System(number) = callee.target else { return None };
        match self.base.system.entries[number as usize].native()? {
            Native::Connective(connective) => Some(*connective),
            _ => None,
        }
    }

    /// Whether a term is a control construct with goals inside.
    fn has_subgoals(&self, term: Cell) -> bool {
        term.tag() == Tag::Struct && term.arity() <= 2 && {
            const NAMES: [Cell; 8] = [
                atom(","),
                atom(";"),
                atom("|"),
                atom("->"),
                atom("*->"),
                atom("\\+"),
                atom("not"),
                atom("once"),
            ];
            let functor = Functor::new(self.heap.name(term), term.arity());
            NAMES.contains(&functor.name) && self.connective(&self.callee(functor)).is_some()
        }
    }

    /// A copy of a goal's control constructs, with `call/1` around each goal that is still unbound.
    /// If the goal is `metered`, each of their arguments is a unit of work.
    pub fn checked_body(&mut self, goal: Cell, metered: bool) -> Result<Cell, Halt> {
        let root = self.heap.cells.len();
        self.heap.cells.push(goal);
        let mut pending: SmallVec<[usize; 16]> = smallvec![root];
        while let Some(address) = pending.pop() {
            let part = self.heap.deref(self.heap.cells[address]);
            self.heap.cells[address] = match self.heap.view(part) {
                View::Var => self.heap.compound(atom("call"), &[part]),
                View::Other => return Err(self.expected("callable", goal)),
                View::Callable(name, args) if self.has_subgoals(part) => {
                    let args: SmallVec<[Cell; 2]> = SmallVec::from_slice(args);
                    self.work(if metered { args.len() } else { 0 })?;
                    let copy = self.heap.compound(name, &args);
                    pending.extend((copy.address()..copy.address() + args.len()).rev());
                    copy
                }
                View::Callable(..) => part,
            };
        }
        Ok(self.heap.cells[root])
    }

    /// Starts the goal of a proof, whose own size is free.
    pub(super) fn start_goal(&mut self, goal: &Term) -> Solved {
        let mut vars = std::mem::take(&mut self.scratch.vars);
        let goal = self.import_with(goal, &mut vars);
        self.scratch.vars = vars;
        self.start_heap_goal(goal)
    }

    pub(super) fn start_heap_goal(&mut self, goal: Cell) -> Solved {
        let goal = if self.has_subgoals(goal) { self.checked_body(goal, false)? } else { goal };
        let callee = self.run_goal(goal, self.choices.len())?;
        self.start(callee)
    }

    #[inline(never)]
    pub(super) fn start(&mut self, callee: Option<Callee>) -> Solved {
        match callee {
            Some(callee) => self.enter(&callee),
            None => {
                self.proceed();
                Ok(true)
            }
        }
    }

    /// Prepares `call(goal)`.
    pub fn call_goal(&mut self, goal: Cell) -> Next {
        let goal = if self.has_subgoals(goal) { self.checked_body(goal, true)? } else { goal };
        self.run_goal(goal, self.choices.len())
    }

    /// Prepares `call/N`, whose arguments are in their slots.
    pub fn call_with_arguments(&mut self, arity: usize) -> Next {
        let mut goal = self.argument(0);
        if arity == 1 {
            return self.call_goal(goal);
        }
        while let Some([_, inner]) = self.heap.matching(goal, atom(":")) {
            self.work(1)?;
            goal = inner;
        }
        let View::Callable(name, args) = self.heap.view(goal) else {
            return Err(self.expected("callable", goal));
        };
        let mut args: SmallVec<[Cell; 8]> = SmallVec::from_slice(args);
        args.extend_from_slice(&self.slots[self.env + 1..self.env + arity]);
        self.work(args.len())?;
        let callee = self.callee(Functor::new(name, args.len()));
        if self.connective(&callee).is_some() {
            let goal = self.heap.compound(name, &args);
            return self.call_goal(goal);
        }
        self.put(&args);
        Ok(Some(callee))
    }

    /// Prepares a call of a tabled predicate's own clauses.
    pub fn call_untabled(&mut self, goal: Cell) -> Next {
        self.side().expanding = true;
        self.run_part(goal)
    }

    /// Prepares part of a checked goal that has a cut of its own.
    pub fn run_part(&mut self, goal: Cell) -> Next {
        self.run_goal(goal, self.choices.len())
    }

    /// Prepares a checked goal, in which `!` cuts back to the height `cut`.
    pub fn run_goal(&mut self, goal: Cell, cut: usize) -> Next {
        let View::Callable(name, args) = self.heap.view(goal) else {
            return Err(self.expected("callable", goal));
        };
        let (arity, callee) = (args.len(), self.callee(Functor::new(name, args.len())));
        let Some(connective) = self.connective(&callee) else {
            self.ensure_slots(self.env + arity);
            if arity > 0 {
                self.slots[self.env..self.env + arity].copy_from_slice(self.heap.args(goal));
            }
            return Ok(Some(callee));
        };
        let (arg, height) = (|position| self.heap.arg(goal, position), Cell::count(cut));
        let (helper, args): (Cell, &[Cell]) = match connective {
            Connective::True => return Ok(None),
            Connective::Cut => {
                self.choices.truncate(cut);
                return Ok(None);
            }
            Connective::And => (atom("$and"), &[arg(0), arg(1), height]),
            Connective::If => (atom("$if"), &[arg(0), arg(1), height]),
            Connective::SoftIf => (atom("$soft"), &[arg(0), arg(1), height]),
            Connective::Not => (atom("$not"), &[arg(0)]),
            Connective::Once => (atom("$once"), &[arg(0)]),
            Connective::Or => {
                let left = |name| self.heap.matching(arg(0), name);
                match (left(atom("->")), left(atom("*->"))) {
                    (Some([test, then]), _) => (atom("$if"), &[test, then, arg(1), height]),
                    (_, Some([test, then])) => (atom("$soft"), &[test, then, arg(1), height]),
                    _ => (atom("$or"), &[arg(0), arg(1), height]),
                }
            }
        };
        Ok(Some(self.library_call(helper, args)))
    }

    /// Prepares a call of a library predicate.
    pub fn library_call(&mut self, name: Cell, args: &[Cell]) -> Callee {
        self.put(args);
        let functor = Functor::new(name, args.len());
        let number = self.base.system.find(functor).expect("the library defines it");
        Callee { functor, bit: 0, target: Target::System(number) }
    }

    fn put(&mut self, args: &[Cell]) {
        self.ensure_slots(self.env + args.len());
        self.slots[self.env..self.env + args.len()].copy_from_slice(args);
    }
}
