//! What a recursive program entails, found top-down with a table of calls.
//!
//! A call that is met again while it is still running takes the answers found so far, and the whole
//! query is repeated until no table grows. So a program that would loop in Prolog still gets an
//! answer, as long as it makes finitely many different calls.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use smallvec::SmallVec;

use super::{Database, Id};

/// No value yet.
const FREE: Id = Id::MAX;
/// Some value that the literals still to be added to an open rule would decide.
const ANY: Id = Id::MAX - 1;
const END: u32 = u32::MAX;

type Row = [Id; 32];

/// What a goal calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// A relation of the background.
    Background {
        /// Its number in the database.
        relation: usize,
        /// The places that must be bound.
        inputs: u32,
        /// Whether its answers depend on which other places are bound.
        sensitive: bool,
    },
    /// The predicate with this number, which the rules define.
    Learned(usize),
    /// The negation of such a predicate, which does not depend on the caller's.
    Negated(usize),
}

/// A body literal.
#[derive(Clone, Debug)]
pub struct Goal {
    /// What it calls.
    pub callee: Callee,
    /// The variable in each place.
    pub args: SmallVec<[u8; 16]>,
}

/// A clause whose arguments are all variables.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The number of the predicate that it defines.
    pub predicate: usize,
    /// The variable in each place of the head.
    pub head: SmallVec<[u8; 16]>,
    /// The goals, in the order in which they run.
    pub body: Vec<Goal>,
    /// Whether the rule stands for all those made by adding literals to it.
    pub open: bool,
}

/// Whether a program entails an atom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entailed {
    /// It does.
    Yes,
    /// It does not, nor does any program made by adding literals to its open rules.
    No,
    /// It does if some goals that could not be run are true.
    Perhaps,
    /// The search was too long or too deep to tell.
    Unknown,
}

/// One distinct call. Its arguments and answers lie in `cells`; each answer is preceded there by
/// the position of the next.
#[derive(Debug)]
struct Entry {
    predicate: u32,
    args: u32,
    arity: u32,
    first: u32,
    last: u32,
    round: u32,
    ground: bool,
    complete: bool,
}

struct OutOfFuel;

/// Rows are too short to be worth a call of `memcmp`, which comparing slices makes.
#[inline]
fn starts_with(cells: &[Id], row: &[Id]) -> bool {
    cells.iter().zip(row).all(|(cell, value)| cell == value)
}

/// The evaluator, which keeps its tables between queries only to reuse their memory.
#[derive(Debug, Default)]
pub struct Model {
    entries: Vec<Entry>,
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
    cells: Vec<Id>,
    round: u32,
    /// How often a call was answered from a table that may still grow.
    provisional: u64,
    grown: bool,
    loose: bool,
    fuel: u64,
    depth: usize,
    /// The goals run so far, over all queries.
    pub work: u64,
}

impl Model {
    /// Whether `rules` entail the predicate on `args`, within `fuel` goals and calls nested `depth`
    /// deep. Each level of nesting takes a few kilobytes of stack. Without `args`, whether they
    /// entail it on any values at all.
    pub fn entails(
        &mut self,
        database: &mut Database,
        rules: &[&Rule],
        (predicate, args): (usize, Option<&[Id]>),
        (fuel, depth): (u64, usize),
    ) -> Entailed {
        if self.table.capacity() > 512 && self.entries.len() < self.table.capacity() / 16 {
            self.table = HashTable::new();
        }
        self.table.clear();
        self.entries.clear();
        self.cells.clear();
        (self.fuel, self.depth, self.loose, self.round) = (fuel, depth, false, 0);
        let arity = rules.iter().find(|r| r.predicate == predicate).map_or(0, |r| r.head.len());
        let args = args.unwrap_or(&[ANY; 16][..arity]);
        let verdict = loop {
            (self.round, self.grown) = (self.round + 1, false);
            let Ok(entry) = self.call(database, rules, predicate, args) else {
                break Entailed::Unknown;
            };
            let entry = &self.entries[entry];
            if entry.first != END {
                break if self.loose { Entailed::Perhaps } else { Entailed::Yes };
            } else if entry.complete || !self.grown {
                break Entailed::No;
            }
        };
        self.work += fuel - self.fuel;
        verdict
    }

    fn entry(&mut self, predicate: usize, args: &[Id]) -> usize {
        let Model { entries, table, hasher, cells, .. } = self;
        let hash = hasher.hash_one((predicate as u32, args));
        let key = |entry: &u32| {
            let entry = &entries[*entry as usize];
            (entry.predicate, &cells[entry.args as usize..][..entry.arity as usize])
        };
        let is_it =
            |entry: &u32| key(entry).0 == predicate as u32 && starts_with(key(entry).1, args);
        if let Some(&found) = table.find(hash, is_it) {
            return found as usize;
        }
        table.insert_unique(hash, entries.len() as u32, |entry| hasher.hash_one(key(entry)));
        entries.push(Entry {
            predicate: predicate as u32,
            args: cells.len() as u32,
            arity: args.len() as u32,
            first: END,
            last: END,
            round: 0,
            ground: args.iter().all(|&arg| arg < ANY),
            complete: false,
        });
        cells.extend(args);
        entries.len() - 1
    }

    fn call(
        &mut self,
        database: &mut Database,
        rules: &[&Rule],
        predicate: usize,
        args: &[Id],
    ) -> Result<usize, OutOfFuel> {
        let number = self.entry(predicate, args);
        let entry = &mut self.entries[number];
        if entry.complete || entry.round == self.round {
            self.provisional += u64::from(!entry.complete);
            return Ok(number);
        }
        entry.round = self.round;
        self.depth = self.depth.checked_sub(1).ok_or(OutOfFuel)?;
        let provisional = self.provisional;
        for rule in rules.iter().filter(|rule| rule.predicate == predicate) {
            let mut row = [FREE; 32];
            if self.unify(&rule.head, args, &mut row) {
                self.solve(database, rules, rule, 0, number, &mut row)?;
            }
            if self.entries[number].complete {
                break;
            }
        }
        self.depth += 1;
        self.entries[number].complete |= provisional == self.provisional;
        Ok(number)
    }

    /// Gives `vars` these values, unless one already has another.
    #[inline]
    fn unify(&mut self, vars: &[u8], values: &[Id], row: &mut Row) -> bool {
        vars.iter().zip(values).all(|(&var, &value)| {
            let held = &mut row[var as usize];
            *held = if *held >= ANY { value.min(*held) } else { *held };
            value >= ANY || *held == value
        })
    }

    fn solve(
        &mut self,
        database: &mut Database,
        rules: &[&Rule],
        rule: &Rule,
        step: usize,
        entry: usize,
        row: &mut Row,
    ) -> Result<(), OutOfFuel> {
        self.fuel = self.fuel.checked_sub(1).ok_or(OutOfFuel)?;
        let Some(goal) = rule.body.get(step) else {
            self.answer(rule, entry, row);
            return Ok(());
        };
        let (mut saved, mut values) = ([0; 16], [0; 16]);
        let (mut bound, mut vague, mut seen) = (0u32, 0u32, 0u32);
        for (place, &var) in goal.args.iter().enumerate() {
            let value = row[var as usize];
            saved[place] = value;
            bound |= u32::from(value < ANY) << place;
            vague |= u32::from(value == ANY) << place;
            seen |= 1 << var;
        }
        let (args, arity) = (&goal.args[..], goal.args.len());
        let restore =
            |row: &mut Row| args.iter().zip(saved).for_each(|(&v, old)| row[v as usize] = old);
        match goal.callee {
            // Once anything was taken on trust, so is the negation: no answer may be lost.
            Callee::Negated(predicate) => {
                let mut holds = bound.count_ones() as usize != arity;
                self.loose |= holds;
                if !holds {
                    let callee = self.call(database, rules, predicate, &saved[..arity])?;
                    let Entry { first, complete, .. } = self.entries[callee];
                    // It depends on itself, and what a later round adds could not be taken back.
                    if first == END && !complete {
                        return Err(OutOfFuel);
                    }
                    holds = first == END || self.loose;
                }
                if holds {
                    self.solve(database, rules, rule, step + 1, entry, row)?;
                }
            }
            Callee::Learned(predicate) => {
                let blank = if rule.open { ANY } else { FREE };
                (0..arity).for_each(|place| values[place] = saved[place].min(blank));
                // The callee cannot see that two unbound places share a variable.
                self.loose |= seen.count_ones() as usize != arity;
                let callee = self.call(database, rules, predicate, &values[..arity])?;
                let mut answer = self.entries[callee].first;
                while answer != END && !self.entries[entry].complete {
                    values[..arity].copy_from_slice(&self.cells[answer as usize + 1..][..arity]);
                    if self.unify(args, &values[..arity], row) {
                        self.solve(database, rules, rule, step + 1, entry, row)?;
                    }
                    restore(row);
                    answer = self.cells[answer as usize];
                }
            }
            Callee::Background { relation, inputs, sensitive }
                if (inputs & !bound != 0 || sensitive && vague != 0)
                    && !database.is_table(relation) =>
            {
                self.loose = true;
                self.unify(args, &[ANY; 16][..arity], row);
                self.solve(database, rules, rule, step + 1, entry, row)?;
                restore(row);
            }
            Callee::Background { relation, .. } => {
                let (mut outputs, mut keys, mut width) = ([0; 16], 0, 0);
                for (place, &var) in args.iter().enumerate() {
                    if bound >> place & 1 != 0 {
                        (values[keys], keys) = (saved[place], keys + 1);
                    } else {
                        (outputs[width], width) = (var, width + 1);
                    }
                }
                let pattern = database.pattern(relation, bound);
                let run = database.answers(pattern, values[..keys].iter().copied());
                for answer in 0..run.count as usize {
                    let found = &database.arena[run.start as usize + answer * width..][..width];
                    if self.unify(&outputs[..width], found, row) {
                        self.solve(database, rules, rule, step + 1, entry, row)?;
                    }
                    restore(row);
                    if self.entries[entry].complete {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds the head, as `row` has it, to the answers of `entry`.
    fn answer(&mut self, rule: &Rule, entry: usize, row: &Row) {
        let start = self.cells.len();
        self.cells.push(END);
        // A variable left unbound could take any value later, which only the resolver can follow.
        self.cells.extend(rule.head.iter().map(|&var| row[var as usize].min(ANY)));
        let (known, new) = self.cells.split_at(start + 1);
        self.loose |= new.contains(&ANY);
        let entry = &mut self.entries[entry];
        let mut answer = entry.first;
        while answer != END {
            if starts_with(&known[answer as usize + 1..], new) {
                return self.cells.truncate(start);
            }
            self.fuel = self.fuel.saturating_sub(u64::from(answer.is_multiple_of(8)));
            answer = known[answer as usize];
        }
        match entry.last {
            END => entry.first = start as u32,
            last => self.cells[last as usize] = start as u32,
        }
        (entry.last, entry.complete, self.grown) = (start as u32, entry.ground, true);
    }
}
