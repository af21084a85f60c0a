//! Going back to the newest choice point.

use super::{Alternative, Engine, Solved};

impl Engine<'_> {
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
