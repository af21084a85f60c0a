//! Calling a predicate whose arguments are in their slots.

use super::{Alternative, Engine, Halt, Solved};
use crate::builtins::{MAX_NATIVE_ARITY, Native, Nondet, Position, Retry};
use crate::compile::{Callee, Rules, Target};

use crate::program::{Definition, Procedure};
use crate::store::{Cell, atom};
use crate::system::{self, Functor};
use crate::{FactTable, library};

/// A callee's clauses, if nothing stands between a call and them.
enum Ready<'p> {
    Rules(&'p Rules),
    Facts(&'p FactTable),
    No,
}

/// What any other call turns out to need.
enum Next<'p> {
    Rules(&'p Rules),
    Done(bool),
}

impl<'p> Engine<'p> {
    /// Starts a call. Success means that the machine is ready to go on, in the callee or after it.
    #[inline(always)]
    pub(super) fn enter(&mut self, callee: &Callee) -> Solved {
        let rules = match self.ready(callee) {
            Ready::Rules(rules) => rules,
            Ready::Facts(table) => return self.call_facts(table),
            Ready::No => match self.enter_otherwise(callee)? {
                Next::Rules(rules) => rules,
                Next::Done(success) => return Ok(success),
            },
        };
        self.call_rules(rules)
    }

    #[inline(always)]
    fn ready(&self, callee: &Callee) -> Ready<'p> {
        let rules = match callee.target {
            _ if callee.bit & self.replaced != 0 => {
                self.theory_rules(callee.functor).filter(|_| callee.bit & self.diverted == 0)
            }
            Target::User(number) => match &self.base.procedures[number as usize].definition {
                Definition::Rules { code, .. } => code.get(),
                Definition::Facts(table) => return Ready::Facts(table),
            },
            Target::System(number) => match &self.base.system.entries[number as usize].definition {
                system::Definition::Library { rules, .. } => rules.get(),
                system::Definition::Native(_) => None,
            },
            Target::Unknown => None,
        };
        rules.map_or(Ready::No, Ready::Rules)
    }

    #[inline(always)]
    pub(super) fn theory_rules(&self, functor: Functor) -> Option<&'p Rules> {
        self.overlay?.definitions.iter().find(|rules| rules.functor == functor)
    }

    /// The library predicate that handles a call, if its predicate is tabled or has been changed.
    fn handler(&mut self, functor: Functor) -> Option<Callee> {
        let tabled = self.base.procedure(functor).is_some_and(|procedure| procedure.tabled);
        let handler = if tabled && !std::mem::take(&mut self.side().expanding) {
            atom("$tabled")
        } else {
            self.is_changed(functor).then_some(atom("$live"))?
        };
        let goal =
            self.heap.compound(functor.name, &self.slots[self.env..][..functor.arity as usize]);
        Some(self.library_call(handler, &[goal]))
    }

    #[inline(never)]
    fn enter_otherwise(&mut self, callee: &Callee) -> Result<Next<'p>, Halt> {
        let (base, mut callee) = (self.base, *callee);
        loop {
            if callee.bit & self.special != 0 {
                callee = self.handler(callee.functor).unwrap_or(callee);
            }
            if callee.bit & self.replaced != 0
                && let Some(rules) = self.theory_rules(callee.functor)
            {
                self.sample(callee.functor, true)?;
                return Ok(Next::Rules(rules));
            }
            let entry = match callee.target {
                Target::User(number) => return self.enter_user(&base.procedures[number as usize]),
                Target::System(number) => &base.system.entries[number as usize],
                Target::Unknown => return Err(self.unknown_procedure(callee.functor)),
            };
            let native = match &entry.definition {
                system::Definition::Native(builtin) => &builtin.native,
                system::Definition::Library { text, rules } => {
                    return Ok(Next::Rules(rules.get_or_init(|| library::compile(entry, text))));
                }
            };
            let (arity, cost) = (entry.functor.arity as usize, u32::from(!entry.private));
            let success = match *native {
                Native::Nondet(run) => {
                    return self.try_native(run, arity, cost, Position::default()).map(Next::Done);
                }
                Native::Det(run, _) => {
                    self.begin_native(cost)?;
                    run(self, &self.arguments(arity)[..arity])?
                }
                Native::Meta(run) => {
                    self.begin_native(cost)?;
                    match run(self, arity)? {
                        Some(next) => {
                            callee = next;
                            continue;
                        }
                        None => true,
                    }
                }
                Native::Connective(_) => unreachable!("connectives are compiled or interpreted"),
            };
            if success {
                self.proceed();
            }
            return Ok(Next::Done(success));
        }
    }

    fn enter_user(&mut self, procedure: &'p Procedure) -> Result<Next<'p>, Halt> {
        match &procedure.definition {
            Definition::Facts(table) => self.call_facts(table).map(Next::Done),
            Definition::Rules { .. } => {
                self.sample(procedure.functor, false)?;
                Ok(Next::Rules(self.base.rules(procedure).expect("it has rules")))
            }
        }
    }

    pub(super) fn callee(&self, functor: Functor) -> Callee {
        Callee { functor, bit: functor.bit(), target: self.base.resolve(functor) }
    }

    fn begin_native(&mut self, cost: u32) -> Result<(), Halt> {
        self.renew_allowance();
        self.charge(cost)
    }

    fn arguments(&self, arity: usize) -> [Cell; MAX_NATIVE_ARITY] {
        std::array::from_fn(|at| if at < arity { self.argument(at) } else { Cell::NONE })
    }

    /// Calls or retries a built-in that may have several answers.
    pub(super) fn try_native(
        &mut self,
        run: Nondet,
        arity: usize,
        cost: u32,
        mut position: Position,
    ) -> Solved {
        let (mark, args) = (self.heap.mark(), self.arguments(arity));
        self.begin_native(cost)?;
        loop {
            match run(self, &args[..arity], &mut position)? {
                Retry::Last(false) => return Ok(false),
                Retry::Last(true) => break,
                Retry::More(false) => self.heap.restore(mark),
                Retry::More(true) => {
                    let retry = Alternative::Retry {
                        run,
                        arity: arity as u16,
                        cost: cost as u16,
                        position,
                    };
                    self.push_choice(retry, mark, arity as u32);
                    break;
                }
            }
        }
        self.proceed();
        Ok(true)
    }
}
