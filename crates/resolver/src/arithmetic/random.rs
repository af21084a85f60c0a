//! Random numbers, which depend on the proof's goal and on nothing else.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_syntax::Term;

use super::Number;
use crate::machine::{Engine, Halt};
use crate::store::mix;

impl Engine<'_> {
    fn generator(&mut self) -> &mut Xoshiro256PlusPlus {
        self.note_side_effect();
        let goal = self.goal;
        self.side().generator.get_or_insert_with(|| {
            let text = goal.term().substitute(|_| Term::var(0)).to_string();
            Xoshiro256PlusPlus::seed_from_u64(
                text.bytes().fold(0, |hash, byte| mix(hash, byte.into())),
            )
        })
    }

    /// `random_float`, which is above 0 and below 1.
    pub(super) fn random_float(&mut self) -> Number {
        Number::Float(self.generator().random_range(f64::EPSILON..1.0))
    }

    /// `random(Limit)`.
    pub(super) fn random_below(&mut self, limit: &Number) -> Result<Number, Halt> {
        match *limit {
            Number::Int(limit @ 1..) => Ok(Number::Int(self.generator().random_range(0..limit))),
            Number::Int(_) => Err(self.evaluation_error("undefined")),
            Number::Big(_) => Err(self.representation_error("int64_t")),
            Number::Float(_) => {
                let culprit = self.number_cell(limit.clone());
                Err(self.expected("integer", culprit))
            }
        }
    }
}
