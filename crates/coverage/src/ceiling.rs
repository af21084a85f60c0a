//! A ceiling on the steps of a clause that only looks up facts.

use hashbrown::HashSet;
use ulearn_syntax::{Clause, Term, Var};

use crate::engine::Coverage;

/// Unifying terms up to this size is never charged more than its one step.
const SMALL: u64 = 48;

impl Coverage<'_> {
    /// The most steps that the resolver can spend in `clause` on any example, if that can be told
    /// from the sizes of fact tables. Such a clause raises no error.
    pub fn ceiling(&self, clause: &Clause) -> Option<u64> {
        if self.largest_example > SMALL || clause.head.size() > SMALL {
            return None;
        }
        let mut bound: HashSet<Var> = clause.head.vars().collect();
        let (mut steps, mut answers) = (1u64, 1u64);
        for goal in clause.body.iter() {
            let table = self.tables.get(&goal.predicate()?).filter(|_| goal.size() <= SMALL)?;
            let is_bound = |arg: &Term| arg.vars().all(|var| bound.contains(&var));
            let mask =
                (0..).zip(goal.args()).map(|(place, arg)| u64::from(is_bound(arg)) << place).sum();
            // Every other key has at least one row.
            answers =
                answers.saturating_mul((table.len() + 1 - table.index(mask).key_count()) as u64);
            steps = steps.saturating_add(answers);
            bound.extend(goal.vars());
        }
        Some(steps)
    }
}
