//! The division of examples into folds.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_task::Example;

/// Why examples cannot be divided as asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FoldsError {
    /// Nothing would be left to learn from.
    #[error("cross-validation needs examples in at least two folds")]
    TooFew,
    /// Some fold would be empty.
    #[error("{folds} folds cannot be made of {examples} examples")]
    TooMany {
        /// How many were asked for.
        folds: usize,
        /// How many examples there are.
        examples: usize,
    },
}

/// The fold of each example. There are at least two, and none is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    of_example: Vec<u32>,
    numbers: Vec<u32>,
}

impl Folds {
    /// Folds as someone else chose them: each example's number, in order.
    pub fn given(of_example: Vec<u32>) -> Result<Folds, FoldsError> {
        let mut numbers = of_example.clone();
        numbers.sort_unstable();
        numbers.dedup();
        if numbers.len() < 2 {
            return Err(FoldsError::TooFew);
        }
        Ok(Folds { of_example, numbers })
    }

    /// A fold for each of so many examples, numbered from 1.
    pub fn leave_one_out(examples: usize) -> Result<Folds, FoldsError> {
        Folds::given((1..).take(examples).collect())
    }

    /// Random folds, numbered from 1. They differ by at most one in size, and in their numbers of
    /// positives and of negatives for each target.
    pub fn stratified(examples: &[Example], count: u32, seed: u64) -> Result<Folds, FoldsError> {
        if count as usize > examples.len() {
            return Err(FoldsError::TooMany { folds: count as usize, examples: examples.len() });
        }
        let mut order: Vec<usize> = (0..examples.len()).collect();
        order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        order.sort_by_key(|&index| {
            let Example { atom, positive } = &examples[index];
            (positive, atom.name(), atom.args().len())
        });
        let mut of_example = vec![0; examples.len()];
        for (index, number) in order.into_iter().zip((1..=count).cycle()) {
            of_example[index] = number;
        }
        Folds::given(of_example)
    }

    /// The folds' numbers, in rising order.
    pub fn numbers(&self) -> &[u32] {
        &self.numbers
    }

    /// The indices of the examples in this fold.
    pub fn held_out(&self, fold: u32) -> Vec<usize> {
        (0..self.of_example.len()).filter(|&index| self.of_example[index] == fold).collect()
    }

    /// The indices of all the other examples, in their own order.
    pub fn training(&self, fold: u32) -> Vec<usize> {
        (0..self.of_example.len()).filter(|&index| self.of_example[index] != fold).collect()
    }
}
