//! The division of examples into folds.

use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;
use ulearn_model::Classes;
use ulearn_syntax::Term;
use ulearn_task::{Bias, Example};

/// Why examples cannot be divided as asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FoldsError {
    /// Nothing would be left to learn from.
    #[error("cross-validation needs examples in at least two folds")]
    TooFew,
    /// Some fold would be empty.
    #[error("{folds} folds cannot be made of {examples} different examples")]
    TooMany {
        /// How many were asked for.
        folds: usize,
        /// How many groups of examples there are.
        examples: usize,
    },
}

/// The examples that must be held out together: the copies of one atom, and a row's classes.
pub struct Groups {
    of_example: Vec<usize>,
    /// For each group, its first positive, or else its first example, and its class.
    leaders: Vec<(usize, Vec<Term>)>,
}

impl Groups {
    /// The groups of these examples, in order of first appearance.
    pub fn new(examples: &Vec<Example>, bias: &Bias) -> Groups {
        let classes = Classes::find(bias, examples).expect("examples in memory can be scanned");
        let mut leaders: IndexMap<Result<u64, &Term>, (usize, Vec<Term>), DefaultHashBuilder> =
            IndexMap::with_capacity_and_hasher(examples.len(), Default::default());
        let place = |(at, example): (usize, &'_ Example)| {
            let cell = classes.as_ref().and_then(|classes| classes.cell(&example.atom));
            let entry = leaders.entry(cell.as_ref().map(|it| it.row).ok_or(&examples[at].atom));
            let (group, leader) = (entry.index(), entry.or_insert((at, Vec::new())));
            if example.positive && (leader.0 == at || !examples[leader.0].positive) {
                *leader = (at, cell.map(|cell| cell.class).unwrap_or_default());
            }
            group
        };
        let of_example = examples.iter().enumerate().map(place).collect();
        Groups { of_example, leaders: leaders.into_values().collect() }
    }

    /// The number of groups.
    pub fn count(&self) -> usize {
        self.leaders.len()
    }

    /// Each example's group, from 0.
    pub fn numbers(&self) -> &[usize] {
        &self.of_example
    }

    /// A number for each example, which those share whose groups have one target, label and class.
    pub fn strata(&self, examples: &[Example]) -> Vec<usize> {
        let strata = Vec::from_iter(self.leaders.iter().map(|(leader, class)| {
            let Example { atom, positive } = &examples[*leader];
            (positive, atom.name(), atom.args().len(), class)
        }));
        let mut order = strata.clone();
        order.sort_unstable();
        order.dedup();
        self.of_example
            .iter()
            .map(|&group| order.partition_point(|it| *it < strata[group]))
            .collect()
    }
}

/// The fold of each example. There are at least two, and none is empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Folds {
    of_example: Vec<u32>,
    groups: Vec<usize>,
    numbers: Vec<u32>,
}

impl Folds {
    /// Folds as someone else chose them: each example's number, in order.
    pub fn given(of_example: Vec<u32>, groups: &Groups) -> Result<Folds, FoldsError> {
        Folds::numbered(of_example, groups.of_example.clone())
    }

    /// The same, given each example's group as a number below that of the examples.
    pub fn numbered(of_example: Vec<u32>, groups: Vec<usize>) -> Result<Folds, FoldsError> {
        let mut numbers = of_example.clone();
        numbers.sort_unstable();
        numbers.dedup();
        if numbers.len() < 2 {
            return Err(FoldsError::TooFew);
        }
        Ok(Folds { of_example, groups, numbers })
    }

    /// Random folds, numbered from 1. They differ by at most one in their numbers of groups, and
    /// in those of each target's positives, negatives and classes.
    pub fn stratified(
        examples: &[Example],
        groups: &Groups,
        count: u32,
        seed: u64,
    ) -> Result<Folds, FoldsError> {
        if count as usize > groups.count() {
            return Err(FoldsError::TooMany { folds: count as usize, examples: groups.count() });
        }
        let strata = groups.strata(examples);
        let folds = super::deal(&strata, &groups.of_example, count as usize, seed);
        Folds::given(folds.into_iter().map(|fold| fold as u32 + 1).collect(), groups)
    }

    /// The folds' numbers, in rising order.
    pub fn numbers(&self) -> &[u32] {
        &self.numbers
    }

    /// Each example's fold.
    pub fn of_example(&self) -> &[u32] {
        &self.of_example
    }

    /// Each example's group.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    /// The indices of the examples in this fold.
    pub fn held_out(&self, fold: u32) -> Vec<usize> {
        (0..self.of_example.len()).filter(|&index| self.of_example[index] == fold).collect()
    }

    /// The indices of the examples that share no group with those, in their own order.
    pub fn training(&self, fold: u32) -> Vec<usize> {
        let mut is_held_out = vec![false; self.groups.len()];
        self.held_out(fold).into_iter().for_each(|index| is_held_out[self.groups[index]] = true);
        (0..self.groups.len()).filter(|&index| !is_held_out[self.groups[index]]).collect()
    }

    /// How many examples lie in another fold than the first of their group.
    pub fn strays(&self) -> usize {
        let mut first = vec![None; self.groups.len()];
        let placed = self.groups.iter().zip(&self.of_example);
        placed.filter(|&(&group, &fold)| *first[group].get_or_insert(fold) != fold).count()
    }
}
