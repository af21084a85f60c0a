//! The instruction loop.

use super::engine::Frame;
use super::window::{Operand, Window};
use super::{Alternative, Engine, Halt, Solved};
use crate::arithmetic::{QuickOp, quick_compare};
use crate::builtins::{Det, MAX_NATIVE_ARITY};
use crate::compile::{Block, Call, Expr, Is, Known, Op, Quick, Test};
use crate::store::{Cell, Tag};

impl<'p> Engine<'p> {
    /// Runs to the next answer, after backtracking if the last thing done was not a `success`.
    pub(super) fn run(&mut self, mut success: bool) -> Solved {
        loop {
            if !success && !self.backtrack()? {
                return Ok(false);
            }
            let (op, rest) = self.pc.split_first().expect("code ends by leaving");
            self.pc = rest;
            success = true;
            let callee = match op {
                Op::Call(call) => {
                    self.prepare_call(call);
                    &call.callee
                }
                Op::LastCall(call) => {
                    self.prepare_last_call(call);
                    &call.callee
                }
                Op::Native(call, ..) if call.callee.bit & self.replaced != 0 => {
                    self.prepare_call(call);
                    &call.callee
                }
                Op::Native(call, run, cost) => {
                    success = self.call_native(*run, *cost, &call.args)?;
                    continue;
                }
                Op::Proceed => {
                    self.proceed();
                    continue;
                }
                Op::Unify(args) => {
                    success = self.unify_block(args)?;
                    continue;
                }
                Op::Build(Known(slot), args) => {
                    let term = self.heap.deref(self.slot(*slot));
                    if term.is_ref() {
                        self.charge(1)?;
                        self.renew_allowance();
                        let (operands, origin) = self.window().build(args);
                        self.heap.bind(term, operands[1].moved(origin));
                    } else {
                        success = self.unify_block(args)?;
                    }
                    continue;
                }
                Op::Is(is) => {
                    success = self.is(is)?;
                    continue;
                }
                Op::Test(test) => {
                    success = self.test(test)?;
                    continue;
                }
                Op::Branch(test, jump) => {
                    if !self.test(test)? {
                        self.pc = &rest[*jump as usize..];
                    }
                    continue;
                }
                Op::Fresh(slot) => {
                    let var = self.heap.new_var();
                    self.set_slot(*slot, var);
                    continue;
                }
                Op::Or { jump, slots } => {
                    self.fork(*jump, *slots, true);
                    continue;
                }
                Op::If { jump, slots, mark } => {
                    self.set_slot(*mark, Cell::count(self.choices.len()));
                    self.fork(*jump, *slots, false);
                    continue;
                }
                Op::Jump(jump) => {
                    self.pc = &rest[*jump as usize..];
                    continue;
                }
                Op::Cut => {
                    self.choices.truncate(self.cut);
                    continue;
                }
                Op::CutTo { mark, keep } => {
                    self.choices.truncate(self.height_in(*mark) + *keep as usize);
                    continue;
                }
                Op::SoftCut { mark } => {
                    let height = self.height_in(*mark);
                    self.choices[height].alternative = Alternative::Barrier;
                    continue;
                }
                Op::Fail => {
                    success = false;
                    continue;
                }
                Op::ExitCatch(barrier) => {
                    if self.height_in(*barrier) + 1 == self.choices.len() {
                        self.choices.pop();
                    }
                    continue;
                }
                Op::Watched => {
                    self.leave_watched();
                    continue;
                }
                Op::Yield => return Ok(true),
                Op::Owner(_) => unreachable!("code ends by leaving"),
            };
            success = self.enter(callee)?;
        }
    }

    #[inline(always)]
    fn height_in(&self, slot: u32) -> usize {
        self.heap.deref(self.slot(slot)).as_int() as usize
    }

    #[inline(always)]
    fn fork(&mut self, jump: u32, slots: u32, free: bool) {
        let branch =
            Alternative::Branch { pc: &self.pc[jump as usize..], cut: self.cut as u32, free };
        self.push_choice(branch, self.heap.mark(), slots);
    }

    /// Puts a goal's arguments in the slots from `first` on, which are above the clause's own.
    #[inline(always)]
    fn put_arguments(&mut self, args: &Block, first: usize) {
        self.ensure_slots(first + args.arity as usize);
        let (own, above) = self.slots[self.env..].split_at_mut(first - self.env);
        Window { heap: &mut self.heap, slots: own }.put_arguments(args, above);
    }

    #[inline(always)]
    fn prepare_call(&mut self, call: &Call) {
        let (top, choice) = (self.env as u32 + call.slots, self.newest_choice());
        let first = top.max(choice.slot_top) as usize;
        let place = self.next_frame();
        let (env, cont, cut) = (self.env as u32, self.cont as u32, self.cut as u32);
        let frame = Frame { pc: self.pc, env, top, cont, cut };
        self.put_frame(place, frame);
        self.put_arguments(&call.args, first);
        (self.env, self.cont) = (first, place);
    }

    #[inline(always)]
    fn prepare_last_call(&mut self, call: &Call) {
        let kept = self.newest_choice().slot_top;
        if let (Some(moves), true) = (&call.moves, kept as usize <= self.env) {
            let slots = &mut self.slots[self.env..];
            return moves.iter().for_each(|&(from, to)| slots[to as usize] = slots[from as usize]);
        }
        let first = self.frames[self.cont].top.max(kept) as usize;
        let top = self.env + call.slots as usize;
        self.put_arguments(&call.args, first.max(top));
        if first < top {
            for at in 0..call.args.arity as usize {
                self.slots[first + at] = self.slots[top + at];
            }
        }
        self.env = first;
    }

    #[inline(never)]
    fn call_native(&mut self, run: Det, cost: u32, args: &Block) -> Solved {
        self.charge(cost)?;
        self.renew_allowance();
        let mut cells = [Cell::NONE; MAX_NATIVE_ARITY];
        let mut window = self.window();
        let (operands, origin) = window.build(args);
        for (cell, &operand) in cells.iter_mut().zip(operands) {
            let term = window.operand(operand, origin);
            *cell = window.heap.deref(term);
        }
        run(self, &cells[..operands.len()])
    }

    #[inline]
    fn unify_block(&mut self, args: &Block) -> Solved {
        self.charge(1)?;
        self.renew_allowance();
        let mut window = self.window();
        let (operands, origin) = window.build(args);
        let left = window.operand(operands[0], origin);
        let right = window.operand(operands[1], origin);
        self.unify(left, right)
    }

    /// The value of an expression, or [`Cell::NONE`] if the general evaluator is needed. A slot may
    /// give any term at all.
    #[inline(always)]
    fn quick_value(&self, expr: &Expr) -> Cell {
        match expr {
            Expr::Operand(operand) => self.value_of(*operand),
            Expr::Sum { subtracts, operands: [left, right] } => {
                let (left, right) = (self.value_of(*left), self.value_of(*right));
                match subtracts {
                    true => QuickOp::Subtract.apply(left, right),
                    false => QuickOp::Add.apply(left, right),
                }
            }
            Expr::Apply(op, operands) => self.quick_apply(*op, operands),
        }
    }

    #[inline(always)]
    fn value_of(&self, operand: Cell) -> Cell {
        if operand.is_ref() {
            self.heap.deref(self.slot(operand.address() as u32))
        } else {
            operand
        }
    }

    #[inline(never)]
    fn quick_apply(&self, op: QuickOp, [left, right]: &[Expr; 2]) -> Cell {
        op.apply(self.quick_value(left), self.quick_value(right))
    }

    #[inline(always)]
    fn is(&mut self, is: &Is) -> Solved {
        let value = self.quick_value(&is.value);
        if !matches!(value.tag(), Tag::Int | Tag::Float) {
            return self.call_native(is.call.run, is.call.cost, &is.call.args);
        }
        self.charge(1)?;
        Ok(is.result.matches(&mut self.window(), value))
    }

    #[inline(always)]
    pub(super) fn test(&mut self, test: &Test) -> Result<bool, Halt> {
        let decided = match &test.quick {
            Quick::Never => None,
            Quick::Compare { accept, left, right } => {
                let order = quick_compare(self.quick_value(left), self.quick_value(right));
                order.map(|order| accept >> (order as i8 + 1) & 1 != 0)
            }
            Quick::Kind { accept, slot } => {
                Some(self.heap.deref(self.slot(*slot)).kind().bit() & accept != 0)
            }
            Quick::Identity { equal, left, right } => {
                let (left, right) =
                    (self.window().operand(*left, 0), self.window().operand(*right, 0));
                let (left, right) = (self.heap.deref(left), self.heap.deref(right));
                let is_atomic = |cell: Cell| !cell.is_ref() && !cell.is_compound();
                (is_atomic(left) && is_atomic(right)).then_some((left == right) == *equal)
            }
        };
        match decided {
            Some(holds) => self.charge(1).map(|()| holds),
            None => self.call_native(test.call.run, test.call.cost, &test.call.args),
        }
    }
}
