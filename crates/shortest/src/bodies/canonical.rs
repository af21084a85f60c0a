//! The test that a body is spelt in its canonical order.

use std::cmp::Ordering;

use super::{Draft, Literal, MAX_ARITY, MAX_VARS, VarSet};

const UNNAMED: u8 = u8::MAX;

/// The new number of each variable under some other order of the body.
#[derive(Clone, Copy)]
struct Naming {
    names: [u8; MAX_VARS],
    next: u8,
}

impl Naming {
    /// Keeps the first `count` variables as they are.
    fn keeping(count: u8) -> Naming {
        let names =
            std::array::from_fn(|var| if (var as u8) < count { var as u8 } else { UNNAMED });
        Naming { names, next: count }
    }

    fn rename(&mut self, literal: &Literal) -> [u8; MAX_ARITY] {
        let mut args = [0; MAX_ARITY];
        for (arg, &var) in args.iter_mut().zip(literal.args()) {
            let name = &mut self.names[var as usize];
            if *name == UNNAMED {
                *name = self.next;
                self.next += 1;
            }
            *arg = *name;
        }
        args
    }
}

impl Draft<'_> {
    /// Where a literal stands among those that could run once `bound` is. Tests come first, then
    /// literals that give few answers, then those that give many, then those that start afresh.
    #[inline]
    pub fn rank(&self, literal: &Literal, bound: VarSet) -> (u8, usize) {
        let (vars, relation) = (literal.vars(), literal.relation());
        let selective = self.vocabulary.shapes[relation].selective;
        let class = if vars & !bound == 0 {
            0
        } else if vars & bound == 0 {
            3
        } else if selective == VarSet::MAX || literal.places_of(bound) & selective != 0 {
            1
        } else {
            2
        };
        (class, relation)
    }

    /// Whether no other order of the body is spelt earlier.
    pub fn is_canonical(&self) -> bool {
        let naming = Naming::keeping(self.stages[0].vars);
        !self.has_earlier_spelling(0, 0, self.head.inputs, &naming)
    }

    /// A quick necessary condition for the body to stay canonical with `literal` added: it does not
    /// belong before a literal that binds variables. Adding tests never changes the answer.
    pub fn may_follow(&self, literal: &Literal) -> bool {
        self.body.iter().zip(self.stages.windows(2)).all(|(placed, stages)| {
            let before = &stages[0];
            if before.bound == stages[1].bound {
                return true;
            }
            let order = self.rank(literal, before.bound).cmp(&self.rank(placed, before.bound));
            if order.is_gt() || !self.could_run(literal, self.bound(), before.bound) {
                return true;
            }
            order.is_eq()
                && Naming::keeping(before.vars).rename(literal)[..placed.args().len()]
                    >= *placed.args()
        })
    }

    /// Whether the literals outside `used` can be spelt earlier than `body[step..]`, given that
    /// those in it, under `naming`, spell `body[..step]`.
    fn has_earlier_spelling(&self, step: usize, used: u64, bound: VarSet, naming: &Naming) -> bool {
        let Some(placed) = self.body.get(step) else { return false };
        let placed_rank = self.rank(placed, self.stages[step].bound);
        self.body.iter().enumerate().any(|(index, literal)| {
            let order = self.rank(literal, bound).cmp(&placed_rank);
            if used >> index & 1 != 0 || order.is_gt() || !self.is_ready(index, bound) {
                return false;
            }
            let mut naming = *naming;
            match order
                .then_with(|| naming.rename(literal)[..placed.args().len()].cmp(placed.args()))
            {
                Ordering::Less => true,
                Ordering::Greater => false,
                Ordering::Equal => {
                    let (used, bound) = (used | 1 << index, bound | literal.vars());
                    self.has_earlier_spelling(step + 1, used, bound, &naming)
                }
            }
        })
    }
}
