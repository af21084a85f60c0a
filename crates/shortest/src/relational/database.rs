//! The background as relations over small integers, each call made once.

use std::ops::ControlFlow;
use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};
use smallvec::SmallVec;
use ulearn_resolver::{Fault, Machine, Outcome, Program, Query, Value, Values};
use ulearn_syntax::{Cancel, Term, Var};
use ulearn_task::unknown;

use super::index::{Index, Run};
use crate::bodies::MAX_ARITY;

/// A ground term, numbered in the order in which this database met it.
pub type Id = u32;

/// Why the answers of some call may be incomplete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flaw {
    /// It used up the whole budget.
    Exhausted,
    /// It was stopped short of the budget: it had too many answers, calls like it kept running out,
    /// or memory was full.
    Curtailed,
    /// It raised an error while it had variables to bind.
    Error,
    /// An answer left a variable unbound.
    Unbound,
}

/// The most answers taken from one call.
const MOST_ANSWERS: usize = 1 << 16;
/// After this many calls of one pattern have run out, later ones get [`SHORT_BUDGET`].
const PATIENCE: u32 = 4;
const SHORT_BUDGET: u64 = 5_000;
/// The most bytes of remembered calls and of the terms that they made.
const MEMORY: usize = 384 << 20;
/// What an index has for a call that has not been made.
const UNCALLED: Run = Run { start: u32::MAX, count: 0 };

#[derive(Clone)]
struct Relation {
    goal: Term,
    arity: usize,
    /// The distinct rows, if the goal reads a table of facts or is the negation of one that does.
    rows: Option<(usize, Arc<[Id]>)>,
    /// Whether it holds of all but those rows. It is then called with every place bound.
    is_complement: bool,
    patterns: SmallVec<[(u32, u32); 2]>,
    keeps_open_answers: bool,
}

/// A relation with some of its places bound.
struct Pattern {
    relation: usize,
    bound: u32,
    index: Index<Run>,
    /// How to fill the index; a table's is full from the start.
    query: Option<Query>,
    exhaustions: u32,
    /// Whether it is a table in which no key has two answers.
    functional: bool,
}

/// A set of goals over a fixed program, seen as relations.
pub struct Database {
    program: Program,
    values: Values,
    machine: Machine,
    cancel: Cancel,
    budget: u64,
    ids: HashMap<Value, Id>,
    by_id: Vec<Value>,
    relations: Vec<Relation>,
    patterns: Vec<Pattern>,
    /// For each block of 64 relations and each arity, the tables that hold each tuple.
    holders: Vec<[Option<Index<u64>>; MAX_ARITY + 1]>,
    pub(super) arena: Vec<Id>,
    bytes: usize,
    flaws: IndexSet<(usize, Flaw)>,
    /// For each pattern some call of which did not finish, the first such call and its fault.
    faults: IndexMap<usize, (Term, Fault)>,
    /// The calls put to the resolver so far, and the steps that they took.
    pub spent: (u64, u64),
}

impl Database {
    /// A database with no relations yet, in which each call has `budget` steps of its own.
    pub fn new(program: &Program, budget: u64, cancel: &Cancel) -> Database {
        Database {
            program: program.clone(),
            values: Values::new(program),
            machine: Machine::new(cancel.clone()),
            cancel: cancel.clone(),
            budget,
            ids: HashMap::new(),
            by_id: Vec::new(),
            relations: Vec::new(),
            patterns: Vec::new(),
            holders: Vec::new(),
            arena: Vec::new(),
            bytes: 0,
            flaws: IndexSet::new(),
            faults: IndexMap::new(),
            spent: (0, 0),
        }
    }

    /// A database in which another thread can read the same tables, by the same numbers.
    pub fn tables(&self) -> Database {
        let unused = |it: &Relation| Relation { patterns: SmallVec::new(), ..it.clone() };
        let relations = self.relations.iter().map(unused).collect();
        Database { relations, ..Database::new(&self.program, self.budget, &self.cancel) }
    }

    /// Adds the relation between the variables `0..arity` of `goal`, and returns its number. Any
    /// other variables of a goal that is no table are its own.
    pub fn add(&mut self, goal: &Term, arity: usize) -> usize {
        let inner = crate::language::negated(goal);
        let rows = self.read_table(inner.unwrap_or(goal), arity).map(|it| (it.0, it.1.into()));
        self.relations.push(Relation {
            goal: goal.clone(),
            arity,
            is_complement: rows.is_some() && inner.is_some(),
            rows,
            patterns: SmallVec::new(),
            keeps_open_answers: false,
        });
        self.holders.clear();
        self.relations.len() - 1
    }

    /// Lets the relation's first answer with a variable inside a term count, with an [`unknown`] for
    /// the variable. It is still a [`Flaw::Unbound`], since other answers are lost.
    pub fn keep_open_answers(&mut self, relation: usize) {
        self.relations[relation].keeps_open_answers = true;
    }

    /// Whether `goal`, each of whose variables occurs once, just selects from a table of facts.
    pub fn reads_table(program: &Program, goal: &Term) -> bool {
        goal.predicate().is_some_and(|predicate| program.facts(&predicate).is_some())
            && goal.args().len() < 64
            && goal.args().iter().all(|arg| matches!(arg, Term::Var(_)) || arg.is_ground())
    }

    fn read_table(&mut self, goal: &Term, arity: usize) -> Option<(usize, Vec<Id>)> {
        if !Database::reads_table(&self.program, goal) {
            return None;
        }
        let program = self.program.clone();
        let table = program.facts(&goal.predicate()?)?;
        let (mut columns, mut key, mut mask) = (vec![0; arity], Vec::new(), 0);
        for (column, arg) in goal.args().iter().enumerate() {
            match arg {
                Term::Var(var) => {
                    columns.get_mut(var.index()).into_iter().for_each(|it| *it = column)
                }
                _ => {
                    key.push(self.values.intern(arg)?);
                    mask |= 1 << column;
                }
            }
        }
        let selected: Vec<u32> = match mask {
            0 => (0..table.len() as u32).collect(),
            _ => table.index(mask).rows(&key).to_vec(),
        };
        let rows = selected.iter().flat_map(|&row| columns.iter().map(move |&c| table.row(row)[c]));
        let cells: Vec<Id> = rows.map(|value| self.id(value)).collect();
        Some(distinct(&cells, arity, selected.len()))
    }

    /// Whether its answers have stopped meaning anything.
    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_requested()
    }

    /// The number of a ground term.
    pub fn intern(&mut self, term: &Term) -> Option<Id> {
        self.values.intern(term).map(|value| self.id(value))
    }

    /// The term with this number.
    pub fn term(&self, id: Id) -> Term {
        self.values.term(self.by_id[id as usize])
    }

    fn id(&mut self, value: Value) -> Id {
        *self.ids.entry(value).or_insert_with(|| {
            self.by_id.push(value);
            self.by_id.len() as Id - 1
        })
    }

    /// Whether the relation is a table of facts, which can be read with any places bound.
    #[inline]
    pub fn is_table(&self, relation: usize) -> bool {
        self.is_listed(relation) && !self.relations[relation].is_complement
    }

    /// Whether the relation is a table, or the negation of one.
    #[inline]
    pub fn is_listed(&self, relation: usize) -> bool {
        self.relations[relation].rows.is_some()
    }

    /// Each relation some call of which may have lost answers, with the reason.
    pub fn flaws(&self) -> impl Iterator<Item = (usize, Flaw)> {
        self.flaws.iter().copied()
    }

    /// Calls that did not finish, one for each way of calling a relation: the relation, its bound
    /// places, the call and what went wrong.
    pub fn faults(&self) -> impl Iterator<Item = (usize, u32, &Term, &Fault)> {
        self.faults.iter().map(|(&pattern, (call, fault))| {
            let Pattern { relation, bound, .. } = self.patterns[pattern];
            (relation, bound, call, fault)
        })
    }

    /// The distinct answers of a relation whose places in `bound` hold `key`. Each has a value for
    /// every other place.
    pub fn solutions(&mut self, relation: usize, bound: u32, key: &[Id]) -> Vec<Vec<Id>> {
        let pattern = self.pattern(relation, bound);
        let run = self.answers(pattern, key.iter().copied());
        let width = self.relations[relation].arity - key.len();
        let answer = |i: usize| self.arena[run.start as usize + i * width..][..width].to_vec();
        (0..run.count as usize).map(answer).collect()
    }

    /// The number of the relation's pattern in which the places in `bound` are given.
    #[inline]
    pub(super) fn pattern(&mut self, relation: usize, bound: u32) -> u32 {
        match self.relations[relation].patterns.iter().find(|known| known.0 == bound) {
            Some(known) => known.1,
            None => self.add_pattern(relation, bound),
        }
    }

    fn add_pattern(&mut self, number: usize, bound: u32) -> u32 {
        let relation = &mut self.relations[number];
        let (arity, width) = (relation.arity, bound.count_ones() as usize);
        let mut places: Vec<usize> = (0..arity).collect();
        places.sort_by_key(|place| bound >> place & 1 == 0);
        let ((index, functional), query) = if let (Some((count, cells)), true) =
            (&relation.rows, relation.is_complement)
        {
            debug_assert_eq!(width, arity, "a negation binds nothing");
            let mut index = Index::new(arity, Run { start: 0, count: 1 });
            (0..*count)
                .for_each(|row| _ = index.insert(&cells[row * arity..][..arity], Run::default()));
            ((index, true), None)
        } else if let Some((count, cells)) = &relation.rows {
            let rows =
                (0..*count).flat_map(|row| places.iter().map(move |p| cells[row * arity + p]));
            let cells: Vec<Id> = rows.collect();
            let rows = (0..*count).map(|row| &cells[row * arity..][..arity]).collect();
            (Index::build(rows, width, &mut self.arena), None)
        } else {
            let rank = |var: Var| places.iter().position(|&place| place == var.index());
            let goal =
                relation.goal.substitute(|var| Term::var(rank(var).unwrap_or(var.index()) as u32));
            ((Index::new(width, UNCALLED), false), Some(Query::new(&self.program, &goal, width)))
        };
        relation.patterns.push((bound, self.patterns.len() as u32));
        self.patterns.push(Pattern {
            relation: number,
            bound,
            index,
            query,
            exhaustions: 0,
            functional,
        });
        self.patterns.len() as u32 - 1
    }

    pub(super) fn is_functional(&self, pattern: u32) -> bool {
        self.patterns[pattern as usize].functional
    }

    #[inline(always)]
    pub(super) fn answers(&mut self, pattern: u32, key: impl Iterator<Item = Id> + Clone) -> Run {
        match self.patterns[pattern as usize].index.get(key.clone()) {
            run if run.start == UNCALLED.start => self.call(pattern as usize, key),
            run => run,
        }
    }

    /// The pattern's index, if it has every answer already.
    #[inline]
    pub(super) fn whole_index(&self, pattern: u32) -> Option<&Index<Run>> {
        let Pattern { index, query, .. } = &self.patterns[pattern as usize];
        query.is_none().then_some(index)
    }

    #[inline(never)]
    fn call(&mut self, number: usize, key: impl Iterator<Item = Id>) -> Run {
        self.resolve(number, &SmallVec::<[Id; 16]>::from_iter(key))
    }

    fn resolve(&mut self, number: usize, key: &[Id]) -> Run {
        let pattern = &mut self.patterns[number];
        let relation = pattern.relation;
        let query = pattern.query.as_ref().filter(|_| !self.cancel.is_requested());
        let Some(query) = query else { return Run::default() };
        let full = self.bytes + 24 * self.by_id.len() + self.values.bytes() > MEMORY;
        let outputs = key.len()..self.relations[relation].arity;
        if full && !outputs.is_empty() {
            self.flaws.insert((relation, Flaw::Curtailed));
            return Run::default();
        }
        let patient = pattern.exhaustions < PATIENCE || self.budget <= SHORT_BUDGET;
        let budget = if patient { self.budget } else { SHORT_BUDGET };
        let inputs: SmallVec<[Value; 8]> = key.iter().map(|&id| self.by_id[id as usize]).collect();
        let keeps_open = self.relations[relation].keeps_open_answers;
        let (mut found, mut count, mut flaw) = (SmallVec::<[Value; 8]>::new(), 0, None);
        let proof =
            self.machine.run(&self.program, &self.values, query, &inputs, budget, |answer| {
                for var in outputs.clone() {
                    let var = Var(var as u32);
                    let value = answer.value(var).or_else(|| {
                        flaw = Some(Flaw::Unbound);
                        let open = keeps_open.then(|| answer.term(var))??;
                        open.name().and_then(|_| self.values.intern(&unknown::grounded(&open)))
                    });
                    let Some(value) = value else { return ControlFlow::Break(()) };
                    found.push(value);
                }
                count += 1;
                flaw = flaw.or((count > MOST_ANSWERS).then_some(Flaw::Curtailed));
                if flaw.is_some() || outputs.is_empty() {
                    return ControlFlow::Break(());
                }
                ControlFlow::Continue(())
            });
        self.spent = (self.spent.0 + 1, self.spent.1 + proof.steps);
        match proof.outcome {
            Outcome::Exhausted if self.cancel.is_requested() => return Run::default(),
            Outcome::Exhausted => {
                flaw = Some(if patient { Flaw::Exhausted } else { Flaw::Curtailed })
            }
            Outcome::Error if !outputs.is_empty() => flaw = Some(Flaw::Error),
            _ => {}
        }
        if matches!(flaw, Some(Flaw::Exhausted | Flaw::Curtailed)) {
            pattern.exhaustions += 1;
        }
        if let Some(fault) = proof.fault {
            self.faults.entry(number).or_insert_with(|| {
                let is_bound = |var: Var| var.0 < u32::BITS && pattern.bound >> var.0 & 1 == 1;
                let call = self.relations[relation].goal.substitute(|var| match is_bound(var) {
                    true => self
                        .values
                        .term(inputs[(pattern.bound & ((1 << var.0) - 1)).count_ones() as usize]),
                    false => Term::Var(var),
                });
                (call, *fault)
            });
        }
        self.flaws.extend(flaw.map(|flaw| (relation, flaw)));
        let width = self.relations[relation].arity - pattern.bound.count_ones() as usize;
        let cells: SmallVec<[Id; 8]> = found[..count * width].iter().map(|&v| self.id(v)).collect();
        let start = self.arena.len() as u32;
        if count > 1 {
            let kept = distinct(&cells, width, count);
            count = kept.0;
            self.arena.extend(kept.1);
        } else {
            self.arena.extend(cells);
        }
        let run = Run { start, count: count as u32 };
        if !full {
            self.bytes += 4 * count * width + self.patterns[number].index.insert(key, run);
        }
        run
    }

    /// The index from each tuple of this arity to the tables that hold it, among the 64 relations of
    /// this block.
    pub(super) fn holders(&mut self, block: usize, arity: usize) -> &Index<u64> {
        if self.holders.len() <= block {
            self.holders.resize_with(block + 1, Default::default);
        }
        self.holders[block][arity].get_or_insert_with(|| {
            let (mut rows, mut bits) = (Vec::new(), Vec::new());
            for (relation, bit) in self.relations[block * 64..].iter().zip(0..64u8) {
                if let Some((count, cells)) =
                    relation.rows.as_ref().filter(|_| relation.arity == arity)
                {
                    rows.extend((0..*count).map(|row| &cells[row * arity..][..arity]));
                    bits.resize(rows.len(), bit);
                }
            }
            let mut index = Index::for_keys(&rows, arity, 0);
            for (row, bit) in rows.into_iter().zip(bits) {
                index.insert(row, index.get(row.iter().copied()) | 1 << bit);
            }
            index
        })
    }
}

/// The first copy of each of `count` rows, and how many that leaves.
fn distinct(cells: &[Id], width: usize, count: usize) -> (usize, Vec<Id>) {
    let rows: IndexMap<&[Id], (), hashbrown::DefaultHashBuilder> =
        (0..count).map(|row| (&cells[row * width..][..width], ())).collect();
    (rows.len(), rows.keys().flat_map(|row| row.iter().copied()).collect())
}
