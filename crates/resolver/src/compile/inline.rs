//! Literals: calls, and the built-ins that have instructions of their own.

use ulearn_syntax::Term;

use super::terms::Compiler;
use super::{Call, Callee, Expr, Is, Known, NativeCall, Op, Quick, Scope, Target, Test};
use crate::arithmetic::QuickOp;
use crate::builtins::{Det, Native, Shortcut};
use crate::store::{Cell, atom};
use crate::system::{Functor, SYSTEM};

/// An expression this shallow has too few symbols to cost an extra step.
const MAX_QUICK_DEPTH: u32 = 5;

/// The code, cost and shortcut of a built-in that has at most one answer.
fn deterministic(callee: &Callee) -> Option<(Det, u32, Shortcut)> {
    let Target::System(number) = callee.target else { return None };
    let entry = &SYSTEM.entries[number as usize];
    match *entry.native()? {
        Native::Det(run, shortcut) => Some((run, u32::from(!entry.private), shortcut)),
        _ => None,
    }
}

impl Compiler<'_> {
    pub(super) fn callee(&self, goal: &Term) -> Option<Callee> {
        let name = self.symbols.intern_name(goal.name()?);
        Some(self.scope.callee(Functor::new(name, goal.args().len())))
    }

    /// Whether a goal is a built-in that binds nothing.
    pub(super) fn is_test(&self, goal: &Term) -> bool {
        let builtin = self.callee(goal).as_ref().and_then(deterministic);
        builtin.is_some_and(|(_, _, shortcut)| shortcut.is_test())
    }

    /// Compiles a goal for which [`Compiler::is_test`] holds.
    pub(super) fn test(&mut self, goal: &Term) -> Test {
        let builtin = self.callee(goal).as_ref().and_then(deterministic);
        let (run, cost, shortcut) = builtin.expect("the goal is a test");
        let quick = self.quick(shortcut, goal.args()).unwrap_or(Quick::Never);
        Test { quick, call: NativeCall { run, cost, args: self.block(goal.args()) } }
    }

    fn quick(&mut self, shortcut: Shortcut, args: &[Term]) -> Option<Quick> {
        let is_ready = |term: &Term| match term {
            Term::Var(var) => self.slot_of(*var).is_some(),
            _ => term.args().is_empty(),
        };
        Some(match (shortcut, args) {
            (Shortcut::Compare(accept), [left, right]) => {
                Quick::Compare { accept, left: self.expr(left, 0)?, right: self.expr(right, 0)? }
            }
            (Shortcut::Kind(accept), [Term::Var(var)]) => {
                Quick::Kind { accept, slot: self.slot_of(*var)? }
            }
            (Shortcut::Identity(equal), [left, right]) if is_ready(left) && is_ready(right) => {
                Quick::Identity { equal, left: self.operand(left), right: self.operand(right) }
            }
            _ => return None,
        })
    }

    fn expr(&self, term: &Term, depth: u32) -> Option<Expr> {
        match term {
            Term::Var(var) => {
                self.slot_of(*var).map(|it| Expr::Operand(Cell::reference(it as usize)))
            }
            Term::Int(_) | Term::Float(_) => Cell::immediate(term).map(Expr::Operand),
            Term::Compound(inner) if depth < MAX_QUICK_DEPTH => {
                let op = QuickOp::named(inner.name().as_str(), inner.args().len())?;
                let left = self.expr(&inner.args()[0], depth + 1)?;
                let right = match inner.args().get(1) {
                    Some(right) => self.expr(right, depth + 1)?,
                    None => Expr::Operand(Cell::count(0)),
                };
                Some(match (op, left, right) {
                    (
                        QuickOp::Add | QuickOp::Subtract,
                        Expr::Operand(left),
                        Expr::Operand(right),
                    ) => Expr::Sum {
                        subtracts: matches!(op, QuickOp::Subtract),
                        operands: [left, right],
                    },
                    (op, left, right) => Expr::Apply(op, Box::new([left, right])),
                })
            }
            _ => None,
        }
    }

    /// Emits a literal, and if it is the `last`, the end of the clause.
    pub(super) fn literal(&mut self, goal: &Term, last: bool) {
        let Some(callee) = self.callee(goal) else {
            let callee = self.scope.callee(Functor::new(atom("call"), 1));
            return self.call(callee, std::slice::from_ref(goal), last);
        };
        let args = goal.args();
        let Some((run, cost, shortcut)) = deterministic(&callee) else {
            return self.call(callee, args, last);
        };
        let value = if shortcut == Shortcut::Is { self.expr(&args[1], 0) } else { None };
        let op = match (shortcut, value) {
            _ if shortcut.is_test() => Op::Test(Box::new(self.test(goal))),
            (Shortcut::Unify, _) => match args {
                [Term::Var(var), Term::Compound(_)] if let Some(slot) = self.slot_of(*var) => {
                    Op::Build(Known(slot), self.block(args))
                }
                _ => Op::Unify(self.block(args)),
            },
            (Shortcut::ExitCatch, _) if matches!(self.scope, Scope::Library { .. }) => {
                Op::ExitCatch(self.operand(&args[0]).address() as u32)
            }
            (_, Some(value)) if args[0].args().is_empty() => {
                let args = self.block(args);
                let result = args.cells[0];
                Op::Is(Box::new(Is { result, value, call: NativeCall { run, cost, args } }))
            }
            _ => {
                let call = Call { callee, args: self.block(args), slots: 0, moves: None };
                Op::Native(call, run, cost)
            }
        };
        self.ops.push(op);
        self.finish_if(last);
    }

    fn call(&mut self, callee: Callee, args: &[Term], last: bool) {
        let args = self.block(args);
        let operands = args.cells[..args.arity as usize].iter().zip(0..);
        // No slot may be read after it has been overwritten.
        let is_move = |(operand, to): (&Cell, u32)| {
            operand.is_plain_ref() && operand.address() >= to as usize
        };
        let moves = (last && operands.clone().all(is_move)).then(|| {
            let moves = operands.map(|(operand, to)| (operand.address() as u32, to));
            moves.filter(|(from, to)| from != to).collect()
        });
        let call = Call { callee, args, slots: 0, moves };
        self.ops.push(if last { Op::LastCall(call) } else { Op::Call(call) });
    }

    pub(super) fn finish_if(&mut self, last: bool) {
        if last {
            self.ops.push(Op::Proceed);
        }
    }
}
