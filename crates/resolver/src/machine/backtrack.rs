//! Going back to the newest choice point.

use super::engine::Choice;
use super::{Alternative, Engine, Solved};
use crate::compile::Op;
use crate::store::atom;

impl Engine<'_> {
    /// The newest frame, and the height of the choice stack.
    pub fn depth(&self) -> (usize, usize) {
        (self.cont, self.choices.len())
    }

    /// How many of the constructs begun since this [depth](Self::depth) would turn failure into
    /// success: a running `\+`, `findall/3` or condition with an else, or a goal before a cut
    /// that is followed by `fail` or would discard another clause or branch.
    pub fn negations_since(&self, (frame, height): (usize, usize)) -> usize {
        let places =
            std::iter::successors(Some(self.cont), |&at| Some(self.frames[at].cont as usize));
        let cuts_and_fails = |&at: &usize| match self.frames[at].pc {
            [Op::Cut, Op::Native(call, ..) | Op::Call(call) | Op::LastCall(call), ..] => {
                [atom("fail"), atom("false")].contains(&call.callee.functor.name)
            }
            _ => false,
        };
        let cuts_a_rival = |&at: &usize| {
            let frame = &self.frames[at];
            let is_rival = |choice: &Choice| {
                use Alternative::{Branch, Few, Listed};
                matches!(choice.alternative, Few { .. } | Listed { .. } | Branch { free: true, .. })
            };
            let mut own = self
                .choices
                .iter()
                .skip(frame.cut as usize)
                .take_while(|it| (it.cont as usize) < at);
            frame.pc.iter().any(|op| matches!(op, Op::Cut)) && own.any(is_rival)
        };
        let negates = |at: &usize| cuts_and_fails(at) || cuts_a_rival(at);
        let cuts = places.take_while(|&at| at > frame).filter(negates).count();
        let is_negation = |choice: &&Choice| match choice.alternative {
            Alternative::Branch { pc, free: false, .. } => !matches!(pc.first(), Some(Op::Fail)),
            _ => false,
        };
        cuts + self.choices.iter().skip(height).filter(is_negation).count()
    }

    /// Resumes the newest alternative that works. Fails if none is left.
    #[inline(always)]
    pub(super) fn backtrack(&mut self) -> Solved {
        while self.choices.len() > 1 {
            let Some(choice) = self.choices.pop() else { break };
            self.heap.restore(choice.mark);
            (self.env, self.cont) = (choice.env as usize, choice.cont as usize);
            let resumed = match choice.alternative {
                Alternative::Barrier => false,
                Alternative::Branch { pc, cut, free } => {
                    (self.pc, self.cut) = (pc, cut as usize);
                    if free {
                        self.note_free_retry()?;
                    }
                    true
                }
                Alternative::Few { rules, rest } => self.try_few(rules, rest)?,
                Alternative::Listed { rules, rest } => self.try_listed(rules, rest)?,
                Alternative::Rows { table, rest, known } => {
                    self.pc = &[];
                    self.try_rows(table, rest, known)?
                }
                Alternative::Retry { run, arity, cost, position } => {
                    self.pc = &[];
                    self.try_native(run, arity.into(), cost.into(), position)?
                }
            };
            if resumed {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
