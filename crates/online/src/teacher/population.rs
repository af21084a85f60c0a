//! The distribution from which a teacher draws examples.

use indexmap::IndexMap;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_enumerator::{Alphabet, Count, Language};
use ulearn_syntax::Term;

use super::TeacherError;

/// The most atoms made from an alphabet. Every target and hypothesis is run on them all.
const MOST_ATOMS: usize = 1000;

/// Finitely many ground atoms with their probabilities, so that errors can be computed exactly.
#[derive(Clone, Debug)]
pub struct Population {
    pub(super) atoms: Vec<Term>,
    pub(super) probabilities: Vec<f64>,
}

impl Population {
    /// These atoms, each as likely as it is frequent among them. Nothing, if there are none.
    pub fn uniform(atoms: impl IntoIterator<Item = Term>) -> Option<Population> {
        Population::weighted(atoms.into_iter().map(|atom| (atom, 1.0)))
    }

    /// The ground atoms of up to `largest` symbols. Size n has weight `decay`^n, which its atoms
    /// share equally. A size with more than its part of a thousand atoms is stood for by a sample.
    pub fn by_size(
        alphabet: &Alphabet,
        largest: usize,
        decay: f64,
        seed: u64,
    ) -> Result<Population, TeacherError> {
        let language = Language::of_ground_atoms(alphabet);
        let mut sets =
            (1..=largest).map(|n| language.programs(n)).collect::<Result<Vec<_>, _>>()?;
        sets.retain(|set| !set.count().is_zero());
        let (mut random, mut atoms) = (Xoshiro256PlusPlus::seed_from_u64(seed), Vec::new());
        for set in &sets {
            let part = MOST_ATOMS / sets.len();
            let facts: Vec<_> = match *set.count() <= Count::from(part) {
                true => set.iter().flatten().collect(),
                false => (0..part).filter_map(|_| set.draw(&mut random)).flatten().collect(),
            };
            let weight = decay.powi((set.length() - sets[0].length()) as i32) / facts.len() as f64;
            atoms.extend(facts.into_iter().map(|fact| (fact.head, weight)));
        }
        Population::weighted(atoms).ok_or(TeacherError::NoExamples(largest))
    }

    fn weighted(atoms: impl IntoIterator<Item = (Term, f64)>) -> Option<Population> {
        let mut weights: IndexMap<Term, f64> = IndexMap::new();
        for (atom, weight) in atoms.into_iter().filter(|(_, weight)| *weight > 0.0) {
            *weights.entry(atom).or_default() += weight;
        }
        let total: f64 = weights.values().sum();
        let (atoms, probabilities) = weights.into_iter().map(|(atom, w)| (atom, w / total)).unzip();
        (total > 0.0).then_some(Population { atoms, probabilities })
    }

    /// The distinct atoms.
    pub fn atoms(&self) -> &[Term] {
        &self.atoms
    }

    /// The probability of the atoms whose positions pass the test.
    pub(super) fn probability(&self, test: impl Fn(usize) -> bool) -> f64 {
        (0..self.atoms.len())
            .filter(|&at| test(at))
            .fold(0.0, |sum, at| sum + self.probabilities[at])
    }
}
