//! Random graphs of atoms and bonds. They resemble molecules in shape alone: valence is ignored.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Output, Written, probability, write_examples};

/// Repeats stand for weights.
const ELEMENTS: &[&str] = &["c", "c", "c", "c", "c", "c", "c", "h", "h", "n", "o", "s", "p", "cl"];
const BONDS: &[&str] = &["single", "single", "single", "aromatic", "aromatic", "double"];

/// Two elements and the bond between them.
type Group = [&'static str; 3];

const NITROSO: Group = ["n", "o", "double"];
const NITRILE: Group = ["c", "n", "triple"];
const BLOCKER: Group = ["p", "cl", "single"];
const RESCUER: Group = ["s", "f", "single"];

/// The chance that each group is grafted on. Some also arise by themselves.
const GRAFTS: [(Group, f64); 4] =
    [(NITROSO, 0.5), (NITRILE, 0.1), (BLOCKER, 0.35), (RESCUER, 0.25)];

/// [`Molecule::is_active`], in Prolog.
const PLANTED: &str = "\
active(M) :- group(M, c, n, triple).
active(M) :- group(M, n, o, double), \\+ blocked(M).
blocked(M) :- group(M, p, cl, single), \\+ group(M, s, f, single).
group(M, X, Y, Kind) :- has_atom(M, A, X), bond(A, B, Kind), has_atom(M, B, Y).";

const MODES: &str = "\
:- modeh(1, active(+molecule)).
:- modeb(*, has_atom(+molecule, -atom, #element)).
:- modeb(*, bond(+atom, -atom, #kind)).
:- modeb(1, charge(+atom, #sign)).
:- determination(active/1, has_atom/3).
:- determination(active/1, bond/3).
:- determination(active/1, charge/2).
:- set(i, 2).
:- set(clauselength, 4).
:- set(nodes, 20000).
:- set(minacc, 0.6).";

/// The molecules task.
#[derive(Args, Clone, Debug)]
pub struct Molecules {
    /// The number of training molecules
    #[arg(long, value_name = "N", default_value_t = Molecules::default().examples)]
    pub examples: u64,
    /// Instead, as many training molecules as it takes to reach this many facts
    #[arg(long, value_name = "N", conflicts_with = "examples")]
    pub facts: Option<u64>,
    /// Further molecules, whose labels go unflipped to STEM-test.f and STEM-test.n
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub test: u64,
    /// The chance that a training label is flipped
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = probability)]
    pub noise: f64,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl Default for Molecules {
    fn default() -> Self {
        Molecules { examples: 1000, facts: None, test: 0, noise: 0.0, seed: 0 }
    }
}

impl Molecules {
    /// Writes `stem.b`, `stem.f`, `stem.n`, the planted rule as `stem-planted.pl`, and the test
    /// examples if there are any.
    pub fn write(&self, stem: &Path) -> Result<Written> {
        let training = self.facts.map_or(self.examples, |facts| self.enough_for(facts));
        let all = training.saturating_add(self.test);
        let facts = self.write_background(stem, training, all)?;

        let mut planted = Output::create(stem, "-planted.pl")?;
        planted.line(PLANTED)?;
        planted.finish()?;

        let labelled = |numbers, noise: f64| {
            self.draw(numbers).map(move |(number, molecule)| {
                (format!("active(m{number})"), molecule.is_active() != (molecule.luck < noise))
            })
        };
        if self.test > 0 {
            write_examples(stem, "-test", labelled(training..all, 0.0))?;
        }
        Ok(Written { facts, ..write_examples(stem, "", labelled(0..training, self.noise))? })
    }

    /// Each molecule has a generator of its own, so it is the same in a task of any size, and can
    /// be drawn again rather than kept.
    fn draw(&self, numbers: Range<u64>) -> impl Iterator<Item = (u64, Molecule)> {
        let base: u64 = Xoshiro256PlusPlus::seed_from_u64(self.seed).random();
        numbers.map(move |number| {
            (number, Molecule::draw(&mut Xoshiro256PlusPlus::seed_from_u64(base ^ number)))
        })
    }

    fn enough_for(&self, facts: u64) -> u64 {
        let mut so_far = 0;
        let needed = self.draw(0..u64::MAX).take_while(|(_, molecule)| {
            let is_short = so_far < facts;
            so_far += molecule.facts();
            is_short
        });
        needed.count() as u64
    }

    /// One predicate after another, since other Prologs warn of scattered clauses.
    fn write_background(&self, stem: &Path, training: u64, all: u64) -> Result<u64> {
        let mut out = Output::create(stem, ".b")?;
        let (noise, minpos) = (training / 4, (training / 50).max(2));
        out.line(format_args!("{MODES}\n:- set(noise, {noise}).\n:- set(minpos, {minpos}).\n"))?;
        for (m, molecule) in self.draw(0..all) {
            for (a, element) in molecule.elements.iter().enumerate() {
                out.line(format_args!("has_atom(m{m},m{m}_{a},{element})."))?;
            }
        }
        for (m, molecule) in self.draw(0..all) {
            for (a, b, kind) in molecule.bonds_both_ways() {
                out.line(format_args!("bond(m{m}_{a},m{m}_{b},{kind})."))?;
            }
        }
        for (m, molecule) in self.draw(0..all) {
            for (a, sign) in &molecule.charges {
                out.line(format_args!("charge(m{m}_{a},{sign})."))?;
            }
        }
        Ok(out.finish()? - 1)
    }
}

struct Molecule {
    elements: Vec<&'static str>,
    bonds: Vec<(usize, usize, &'static str)>,
    charges: Vec<(usize, &'static str)>,
    /// Uniform from 0 to 1. The label is flipped if this is below the noise.
    luck: f64,
}

impl Molecule {
    /// A tree with up to one ring, and then the grafts.
    fn draw(random: &mut Xoshiro256PlusPlus) -> Molecule {
        let pick = |from: &[&'static str], random: &mut Xoshiro256PlusPlus| {
            *from.choose(random).expect("the list is not empty")
        };
        let size: usize = random.random_range(6..=14);
        let mut elements: Vec<_> = (0..size).map(|_| pick(ELEMENTS, random)).collect();
        let mut bonds = Vec::new();
        for atom in 1..size {
            let parent = random.random_range(atom.saturating_sub(3)..atom);
            bonds.push((parent, atom, pick(BONDS, random)));
        }
        if random.random_bool(0.6) {
            bonds.push((0, size - 1, pick(BONDS, random)));
        }
        for ([inner, outer, kind], chance) in GRAFTS {
            if random.random_bool(chance) {
                let at = elements.len();
                elements.extend([inner, outer]);
                bonds.extend([(random.random_range(0..size), at, "single"), (at, at + 1, kind)]);
            }
        }

        // Atoms are renumbered, so that their order does not give the grafts away.
        let mut places: Vec<usize> = (0..elements.len()).collect();
        places.shuffle(random);
        let mut shuffled = elements.clone();
        for (&place, element) in places.iter().zip(elements) {
            shuffled[place] = element;
        }
        let mut bonds: Vec<_> =
            bonds.into_iter().map(|(a, b, kind)| (places[a], places[b], kind)).collect();
        bonds.sort_unstable();

        let charged: Vec<_> = (0..places.len()).filter(|_| random.random_bool(0.15)).collect();
        let charges = charged.iter().map(|&it| (it, pick(&["plus", "minus"], random))).collect();
        Molecule { elements: shuffled, bonds, charges, luck: random.random() }
    }

    fn bonds_both_ways(&self) -> impl Iterator<Item = (usize, usize, &'static str)> {
        self.bonds.iter().flat_map(|&(a, b, kind)| [(a, b, kind), (b, a, kind)])
    }

    fn facts(&self) -> u64 {
        (self.elements.len() + 2 * self.bonds.len() + self.charges.len()) as u64
    }

    fn has(&self, group: Group) -> bool {
        self.bonds_both_ways()
            .any(|(a, b, kind)| [self.elements[a], self.elements[b], kind] == group)
    }

    fn is_active(&self) -> bool {
        let blocked = self.has(BLOCKER) && !self.has(RESCUER);
        self.has(NITRILE) || (self.has(NITROSO) && !blocked)
    }
}
