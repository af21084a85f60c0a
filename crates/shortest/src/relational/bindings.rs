//! All the ways in which a body is true of some examples, and the literals that narrow or extend them.
//!
//! A subset of the rows is a bitset: a slice of words with a bit for each row.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};
use indexmap::IndexMap;
use smallvec::SmallVec;
use ulearn_coverage::ones;

use super::index::Run;
use super::{Database, Id};
use crate::bits::members;

/// Few clauses have more variables than this.
const SHORT_ROW: usize = 8;

#[inline(always)]
fn gather<'a>(vars: &'a [u8], row: &'a [Id]) -> impl Iterator<Item = Id> + Clone + 'a {
    vars.iter().map(|&var| row[var as usize])
}

/// A literal made ready to run when the variables below some number have values.
#[derive(Clone, Debug)]
pub struct Probe {
    pattern: u32,
    /// The variables in the bound places, and those in the others.
    keys: SmallVec<[u8; 8]>,
    outputs: SmallVec<[u8; 8]>,
    /// How many variables it adds, which is fewer than `outputs` if it repeats one.
    added: usize,
    /// Whether it is known to have at most one answer.
    pub(super) functional: bool,
}

impl Probe {
    /// The relation on `args`, of which those below `known` have values. The others must be
    /// numbered from `known` in order of appearance.
    pub fn new(database: &mut Database, relation: usize, args: &[u8], known: usize) -> Probe {
        let is_known = |var: &u8| (*var as usize) < known;
        let bound = args.iter().enumerate().map(|(place, var)| u32::from(is_known(var)) << place);
        let pattern = database.pattern(relation, bound.sum());
        let (keys, outputs): (SmallVec<_>, SmallVec<_>) = args.iter().copied().partition(is_known);
        let added = outputs.iter().max().map_or(0, |&last| last as usize + 1 - known);
        Probe { pattern, keys, outputs, added, functional: database.is_functional(pattern) }
    }

    #[inline(always)]
    pub(super) fn run(&self, database: &mut Database, row: &[Id]) -> Run {
        database.answers(self.pattern, gather(&self.keys, row))
    }

    /// Whether no variable that it adds is repeated, so that every answer counts.
    #[inline]
    fn is_plain(&self) -> bool {
        self.added == self.outputs.len()
    }

    /// The bound variables that it reads, and the variables that it adds, as bitsets.
    pub(super) fn reads_and_adds(&self) -> (u32, u32) {
        let set = |vars: &[u8]| vars.iter().fold(0, |set, var| set | 1 << var);
        (set(&self.keys), set(&self.outputs))
    }

    /// Writes one answer into `row`, unless it gives a repeated variable two values.
    #[inline]
    pub(super) fn bind(&self, database: &Database, run: Run, answer: u32, row: &mut [Id]) -> bool {
        let width = self.outputs.len();
        let values = &database.arena[run.start as usize + answer as usize * width..][..width];
        self.outputs.iter().zip(values).for_each(|(&var, &value)| row[var as usize] = value);
        self.is_plain()
            || self.outputs.iter().zip(values).all(|(&var, &value)| row[var as usize] == value)
    }

    /// Writes its first answer into `row`, if it has one.
    #[inline]
    pub fn first(&self, database: &mut Database, row: &mut [Id]) -> bool {
        let run = self.run(database, row);
        (0..run.count).any(|answer| self.bind(database, run, answer, row))
    }

    /// Whether it has an answer.
    #[inline]
    pub fn holds(&self, database: &mut Database, row: &[Id]) -> bool {
        let run = self.run(database, row);
        if self.is_plain() {
            return run.count > 0;
        }
        (0..run.count).any(|answer| self.bind(database, run, answer, &mut [0; 32]))
    }
}

/// The tables that are tested on one tuple of variables, which a single look-up answers together.
#[derive(Debug)]
struct Group {
    args: Vec<u8>,
    /// Which 64 relations they are among.
    block: usize,
    tests: Vec<Tested>,
}

#[derive(Debug)]
struct Tested {
    number: usize,
    /// Its relation's place in the block.
    bit: u32,
    /// Whether it holds just where the table does not.
    negated: bool,
}

/// Literals with no new variables, made ready to be tried together.
#[derive(Debug)]
pub struct Tests {
    count: usize,
    groups: Vec<Group>,
    others: Vec<(usize, Probe)>,
}

impl Tests {
    /// These relations on these variables.
    pub fn new<'a>(
        database: &mut Database,
        literals: impl Iterator<Item = (usize, &'a [u8])>,
    ) -> Tests {
        let (mut count, mut others) = (0, Vec::new());
        let mut groups: IndexMap<(&[u8], usize), Group, DefaultHashBuilder> = IndexMap::default();
        for (relation, args) in literals {
            if database.is_listed(relation) {
                let (block, bit) = (relation / 64, (relation % 64) as u32);
                let new = || Group { args: args.to_vec(), block, tests: Vec::new() };
                let tested = Tested { number: count, bit, negated: !database.is_table(relation) };
                groups.entry((args, block)).or_insert_with(new).tests.push(tested);
            } else {
                others.push((count, Probe::new(database, relation, args, 32)));
            }
            count += 1;
        }
        Tests { count, groups: groups.into_values().collect(), others }
    }
}

/// Rows of values, one for each variable, each row belonging to an example. The rows of an example
/// are next to one another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bindings {
    width: usize,
    cells: Vec<Id>,
    examples: Vec<u32>,
}

impl Bindings {
    /// No rows yet, for this many variables.
    pub fn new(width: usize) -> Bindings {
        Bindings { width, ..Bindings::default() }
    }

    /// Adds a row.
    pub fn push(&mut self, example: usize, row: &[Id]) {
        self.cells.extend(row);
        self.examples.push(example as u32);
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.examples.len()
    }

    /// The number of words in a subset of the rows.
    #[inline]
    pub fn words(&self) -> usize {
        self.len().div_ceil(64)
    }

    /// The subset that has every row.
    pub fn all(&self) -> Vec<u64> {
        let mut all = vec![u64::MAX; self.len() / 64];
        all.extend((!self.len().is_multiple_of(64)).then(|| (1 << (self.len() % 64)) - 1));
        all
    }

    #[inline]
    fn row(&self, row: usize) -> &[Id] {
        &self.cells[row * self.width..][..self.width]
    }

    /// A row's example and values.
    #[inline]
    pub fn get(&self, row: usize) -> (usize, &[Id]) {
        (self.examples[row] as usize, self.row(row))
    }

    /// Adds to the bitset `examples` those that have a row in `subset`.
    #[inline]
    pub fn mark_examples(&self, subset: impl Iterator<Item = u64>, examples: &mut [u64]) {
        for (owners, mut word) in self.examples.chunks(64).zip(subset) {
            while word != 0 {
                let example = owners[word.trailing_zeros() as usize] as usize;
                examples[example / 64] |= 1 << (example % 64);
                word &= word - 1;
            }
        }
    }

    /// Whether two variables have the same value in every row.
    pub fn always_equal(&self, left: usize, right: usize) -> bool {
        self.cells.chunks_exact(self.width).all(|row| row[left] == row[right])
    }

    /// Adds to the bitset `examples` those with a row in `subset` that differs, in one of `vars`,
    /// from every row in the subset of `others`.
    pub fn mark_unmatched(
        &self,
        subset: &[u64],
        (others, their_subset): (&Bindings, &[u64]),
        vars: u32,
        examples: &mut [u64],
    ) {
        let columns: SmallVec<[usize; 8]> = ones(vars.into()).collect();
        let builder = DefaultHashBuilder::default();
        let hash = |row: &[Id]| {
            let mut hasher = builder.build_hasher();
            columns.iter().for_each(|&column| hasher.write_u32(row[column]));
            hasher.finish()
        };
        let agree = |left: &[Id], right: &[Id]| columns.iter().all(|&c| left[c] == right[c]);
        let mut seen: HashTable<&[Id]> = HashTable::new();
        for row in members(their_subset).map(|row| others.row(row)) {
            seen.entry(hash(row), |known| agree(known, row), |known| hash(known)).or_insert(row);
        }
        for (example, row) in members(subset).map(|row| self.get(row)) {
            let (word, bit) = (&mut examples[example / 64], 1 << (example % 64));
            if *word & bit == 0 && seen.find(hash(row), |known| agree(known, row)).is_none() {
                *word |= bit;
            }
        }
    }

    /// Whether the literal is true in every row of `subset`.
    pub fn all_satisfy(&self, database: &mut Database, probe: &Probe, subset: &[u64]) -> bool {
        members(subset).all(|row| probe.holds(database, self.row(row)))
    }

    /// Appends to `subsets` the rows in which the literal has an answer.
    pub fn support(&self, database: &mut Database, probe: &Probe, subsets: &mut Vec<u64>) {
        let start = subsets.len();
        subsets.resize(start + self.words(), 0);
        self.mark_support(database, probe, &mut subsets[start..]);
    }

    fn mark_support(&self, database: &mut Database, probe: &Probe, subset: &mut [u64]) {
        if let Some(index) = database.whole_index(probe.pattern).filter(|_| probe.is_plain()) {
            let mut runs = [Run::default(); 64];
            for (word, bits) in subset.iter_mut().enumerate() {
                let (rows, count) = self.word(word);
                index.get_each(rows, &probe.keys, &mut runs[..count]);
                *bits =
                    runs[..count].iter().rfold(0, |bits, run| bits << 1 | u64::from(run.count > 0));
            }
            return;
        }
        for row in 0..self.len() {
            subset[row / 64] |= u64::from(probe.holds(database, self.row(row))) << (row % 64);
        }
    }

    /// The rows that one word of a subset stands for, with their width, and how many they are.
    #[inline]
    fn word(&self, word: usize) -> ((&[Id], usize), usize) {
        let count = (self.len() - word * 64).min(64);
        ((&self.cells[word * 64 * self.width..][..count * self.width], self.width), count)
    }

    /// The rows that pass each test, one subset after another, with `room` for more. A test that is not `wanted` may be
    /// given no rows.
    pub fn test(
        &self,
        database: &mut Database,
        (tests, room): (&Tests, usize),
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<u64> {
        let words = self.words();
        let mut subsets = Vec::with_capacity((tests.count + room) * words);
        subsets.resize(tests.count * words, 0);
        let mut holders = [0; 64];
        for group in &tests.groups {
            let own = || group.tests.iter().filter(|test| wanted(test.number));
            if own().next().is_none() {
                continue;
            }
            let index = database.holders(group.block, group.args.len());
            for word in 0..words {
                let (rows, count) = self.word(word);
                let holders = &mut holders[..count];
                index.get_each(rows, &group.args, holders);
                let held = holders.iter().fold(0, |held, own| held | own);
                for &Tested { number, bit, negated } in own() {
                    let bits = match held >> bit & 1 {
                        0 => 0,
                        _ => holders.iter().rfold(0, |bits, own| bits << 1 | own >> bit & 1),
                    };
                    subsets[number * words + word] =
                        if negated { !bits & u64::MAX >> (64 - count) } else { bits };
                }
            }
        }
        for (test, probe) in tests.others.iter().filter(|(test, _)| wanted(*test)) {
            if database.is_cancelled() {
                break;
            }
            self.mark_support(database, probe, &mut subsets[test * words..][..words]);
        }
        subsets
    }

    /// The rows of `subset`, each extended by every answer of the literal, unless that makes more
    /// than `most` rows.
    pub fn extend(
        &self,
        database: &mut Database,
        probe: &Probe,
        subset: &[u64],
        most: usize,
    ) -> Option<Bindings> {
        let width = self.width + probe.added;
        let mut runs = Vec::with_capacity(crate::bits::count(subset));
        let mut total = 0;
        for row in members(subset) {
            let run = probe.run(database, self.row(row));
            total += run.count as usize;
            if total > most {
                return None;
            }
            runs.push((row, run));
        }
        let (cells, examples) =
            (Vec::with_capacity(total * width + SHORT_ROW), Vec::with_capacity(total));
        let (mut extended, mut values) = (Bindings { width, cells, examples }, [0; 32]);
        for (row, run) in runs {
            // A copy of a fixed size needs no call, and what it takes beyond the row is never read.
            match self.cells[row * self.width..].first_chunk::<SHORT_ROW>() {
                Some(cells) if self.width <= SHORT_ROW => {
                    values[..SHORT_ROW].copy_from_slice(cells)
                }
                _ => values[..self.width].copy_from_slice(self.row(row)),
            }
            for answer in 0..run.count {
                if probe.bind(database, run, answer, &mut values) {
                    let end = extended.cells.len() + width;
                    match width <= SHORT_ROW {
                        true => extended.cells.extend_from_slice(&values[..SHORT_ROW]),
                        false => extended.cells.extend_from_slice(&values[..width]),
                    }
                    extended.cells.truncate(end);
                    extended.examples.push(self.examples[row]);
                }
            }
        }
        Some(extended)
    }
}
