//! Clause bodies and their control constructs.

use ulearn_syntax::{Clause, Term, Var};

use super::terms::Compiler;
use super::{Code, Op, Scope, Shape, Target, clause_cost};

use crate::system::Functor;

/// What `!` cuts back to.
#[derive(Clone, Copy)]
enum Barrier {
    Clause,
    /// The start of a condition, whose mark is in this slot.
    Condition(u32),
}

/// What follows a condition that succeeds.
#[derive(Clone, Copy)]
enum Then<'t> {
    Goal(&'t Term),
    Succeed,
    Fail,
}

pub(super) fn compile_clause(functor: Functor, clause: &Clause, scope: Scope) -> Code {
    let mut compiler = Compiler::new(scope, functor.arity as usize);
    let head = compiler.head(clause.head.args());
    let tests = clause.body.iter().take_while(|goal| compiler.is_test(goal)).count();
    let (tests, mut goals) = clause.body.split_at(tests);
    let guard = tests.iter().map(|goal| compiler.test(goal)).collect();
    let commits = goals.first().is_some_and(|goal| matches!(Shape::of(goal), Shape::Cut));
    if commits {
        goals = &goals[1..];
    }
    compiler.ops.reserve_exact(goals.len().max(1) + 1);
    compiler.sequence(goals.iter(), Barrier::Clause, true);
    let cost = match scope {
        Scope::Library { free } => u32::from(!free),
        Scope::User { .. } => {
            compiler.ops.push(Op::Owner(functor));
            u32::try_from(clause_cost(clause)).unwrap_or(u32::MAX)
        }
    };
    let (slots, body) = compiler.finish();
    Code { slots, cost, commits, head, guard, body }
}

/// The number of slots and the code of a goal whose variables fill the first `vars` slots.
pub(crate) fn compile_query(goal: &Term, vars: usize, scope: Scope) -> (u32, Box<[Op]>) {
    let mut compiler = Compiler::new(scope, vars);
    (0..vars as u32).for_each(|var| compiler.place(Var(var), var));
    compiler.goal(goal, Barrier::Clause, true);
    compiler.finish()
}

impl Compiler<'_> {
    fn finish(mut self) -> (u32, Box<[Op]>) {
        for op in &mut self.ops {
            match op {
                Op::Call(call) | Op::LastCall(call) | Op::Native(call, ..) => {
                    call.slots = self.slots;
                }
                Op::Or { slots, .. } | Op::If { slots, .. } => *slots = self.slots,
                _ => {}
            }
        }
        (self.slots, self.ops.into())
    }

    fn sequence<'t>(
        &mut self,
        goals: impl ExactSizeIterator<Item = &'t Term>,
        barrier: Barrier,
        last: bool,
    ) {
        let count = goals.len();
        for (at, goal) in goals.enumerate() {
            self.goal(goal, barrier, last && at + 1 == count);
        }
        self.finish_if(last && count == 0);
    }

    fn goal(&mut self, goal: &Term, barrier: Barrier, last: bool) {
        match Shape::of(goal) {
            Shape::Literal => self.literal(goal, last),
            Shape::Not(_) | Shape::Once(_) if self.is_redefined(goal) => self.literal(goal, last),
            Shape::True => self.finish_if(last),
            Shape::Cut => {
                self.ops.push(match barrier {
                    Barrier::Clause => Op::Cut,
                    Barrier::Condition(mark) => Op::CutTo { mark, keep: 1 },
                });
                self.finish_if(last);
            }
            Shape::And(..) => self.sequence(goal.conjuncts().into_iter(), barrier, last),
            Shape::Not(inner) => {
                self.conditional(inner, Then::Fail, false, barrier, true);
                self.finish_if(last);
            }
            Shape::Or(..) | Shape::If { .. } | Shape::Once(_) => self.choice(goal, barrier, last),
        }
    }

    /// Old files define `not/1` and `once/1` for themselves.
    fn is_redefined(&self, goal: &Term) -> bool {
        matches!(self.scope, Scope::User { .. })
            && self.callee(goal).is_some_and(|callee| matches!(callee.target, Target::User(_)))
    }

    /// A chain of alternatives, any of which may have a condition.
    fn choice(&mut self, goal: &Term, barrier: Barrier, last: bool) {
        if !last {
            // What follows must find each variable in one slot, whichever branch ran.
            for var in goal.vars() {
                if self.slot_of(var).is_none() {
                    let slot = self.new_slot();
                    self.place(var, slot);
                    self.ops.push(Op::Fresh(slot));
                }
            }
        }
        let (mut exits, mut rest) = (Vec::new(), goal);
        loop {
            let (first, others) = match Shape::of(rest) {
                Shape::Or(first, others) => (first, Some(others)),
                _ => (rest, None),
            };
            exits.extend(match (Shape::of(first), others) {
                (Shape::If { condition, then, soft }, _) => {
                    self.conditional(condition, Then::Goal(then), soft, barrier, last)
                }
                (Shape::Once(inner), None) if !self.is_redefined(first) => {
                    self.conditional(inner, Then::Succeed, false, barrier, last)
                }
                (_, Some(_)) => {
                    let fork = self.emit(Op::Or { jump: 0, slots: 0 });
                    self.branch(|this| this.goal(first, barrier, last));
                    let exit = (!last).then(|| self.emit(Op::Jump(0)));
                    self.land(fork);
                    exit
                }
                (_, None) => break self.branch(|this| this.goal(first, barrier, last)),
            });
            match others {
                Some(others) => rest = others,
                None => break self.ops.push(Op::Fail),
            }
        }
        exits.into_iter().for_each(|exit| self.land(exit));
    }

    /// Emits a condition and its consequence. Failure of the condition leads to whatever is
    /// emitted next. Gives the jump by which the consequence leaves, unless it is `last`.
    fn conditional(
        &mut self,
        condition: &Term,
        then: Then,
        soft: bool,
        barrier: Barrier,
        last: bool,
    ) -> Option<usize> {
        let goals = condition.conjuncts();
        let forks: Vec<usize> = self.branch(|this| {
            let forks = if goals.iter().all(|goal| this.is_test(goal)) {
                let mut fork = |goal| {
                    let test = Box::new(this.test(goal));
                    this.emit(Op::Branch(test, 0))
                };
                goals.into_iter().map(&mut fork).collect()
            } else {
                let mark = this.new_slot();
                let fork = this.emit(Op::If { jump: 0, slots: 0, mark });
                this.sequence(goals.into_iter(), Barrier::Condition(mark), false);
                this.ops.push(if soft {
                    Op::SoftCut { mark }
                } else {
                    Op::CutTo { mark, keep: 0 }
                });
                vec![fork]
            };
            match then {
                Then::Goal(goal) => this.goal(goal, barrier, last),
                Then::Succeed => this.finish_if(last),
                Then::Fail => this.ops.push(Op::Fail),
            }
            forks
        });
        let exit = (!last).then(|| self.emit(Op::Jump(0)));
        forks.into_iter().for_each(|fork| self.land(fork));
        exit
    }

    fn emit(&mut self, op: Op) -> usize {
        self.ops.push(op);
        self.ops.len() - 1
    }

    /// Makes the jump at `from` lead to the next instruction emitted.
    fn land(&mut self, from: usize) {
        let distance = (self.ops.len() - from - 1) as u32;
        match &mut self.ops[from] {
            Op::Or { jump, .. } | Op::If { jump, .. } | Op::Jump(jump) | Op::Branch(_, jump) => {
                *jump = distance;
            }
            _ => unreachable!("only jumps are landed"),
        }
    }
}
