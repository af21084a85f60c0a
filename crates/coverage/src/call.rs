//! Literals, and the ways in which they call the background.

use indexmap::IndexMap;
use smallvec::SmallVec;
use ulearn_resolver::{FactTable, Query, Value};
use ulearn_syntax::{Predicate, Term, Var};

use crate::engine::Coverage;
use crate::order::Courses;

/// A goal with numbered places, such as `bond(_0,_1,_2,_3)` or `not(red(_0))`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relation(pub(crate) u32);

/// What fills one place of a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    /// A variable of the clause.
    Var(Var),
    /// A ground term.
    Constant(Value),
}

/// A body literal: a relation with its places filled.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    /// The goal's shape.
    pub relation: Relation,
    /// One for each place.
    pub args: SmallVec<[Arg; 5]>,
}

impl Literal {
    /// Every occurrence of a variable.
    #[inline]
    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.args.iter().filter_map(|arg| match arg {
            Arg::Var(var) => Some(*var),
            Arg::Constant(_) => None,
        })
    }
}

pub(crate) struct RelationData {
    pub template: Term,
    /// The position of its table, if place k is argument k of a predicate that is all ground facts.
    pub facts: Option<usize>,
}

impl RelationData {
    pub fn new(tables: &IndexMap<Predicate, &FactTable>, template: &Term) -> Self {
        let flat = (0..).zip(template.args()).all(|(place, arg)| *arg == Term::var(place));
        let fits_a_mask = template.args().len() <= u64::BITS as usize;
        let predicate = template.predicate().filter(|_| flat && fits_a_mask);
        RelationData {
            template: template.clone(),
            facts: predicate.and_then(|p| tables.get_index_of(&p)),
        }
    }
}

/// For each place: nothing if it is bound at the call, or else the number of its free variable,
/// counted in order of first appearance.
pub(crate) type Pattern = SmallVec<[Option<u32>; 6]>;

/// A relation under one pattern of bound places. Background may use cut or `var/1`, so answers
/// under one pattern say nothing about another.
pub(crate) enum Call {
    /// Answered from an index, with no resolver.
    Facts(FactCall),
    /// Answered by the resolver. The query's variables are the bound places, then the free ones.
    Resolved { query: Query, inputs: u32, outputs: u32, courses: Option<Box<Courses>> },
}

pub(crate) struct FactCall {
    pub table: usize,
    /// The bound arguments.
    pub mask: u64,
    /// A bound argument that leaves so few rows that the others are quicker to test than to look up.
    pub selective: Option<usize>,
    /// The argument that gives each free variable its value.
    pub outputs: SmallVec<[usize; 4]>,
    /// Pairs of arguments that hold the same free variable.
    repeats: Vec<(usize, usize)>,
}

impl FactCall {
    /// The facts that match, in clause order. Each costs the resolver one step.
    #[inline]
    pub fn matches<'a>(
        &'a self,
        coverage: &Coverage<'a>,
        key: &[Value],
    ) -> impl Iterator<Item = &'a [Value]> + use<'a> {
        let table = coverage.tables[self.table];
        let rows = table.index(self.mask).rows(key).iter().map(|&row| table.row(row));
        rows.filter(|row| self.agrees_with_itself(row))
    }

    /// Whether the arguments that hold the same free variable are equal.
    #[inline]
    pub fn agrees_with_itself(&self, row: &[Value]) -> bool {
        self.repeats.iter().all(|&(first, again)| row[first] == row[again])
    }
}

/// The most rows, on average, that are tested one by one. An index on one argument is smaller
/// than one on several, and serves more calls.
const MOST_TESTED_ROWS: usize = 6;

impl Call {
    pub fn on_facts(coverage: &Coverage, table: usize, pattern: &Pattern) -> Self {
        let (mut mask, mut outputs, mut repeats) = (0, SmallVec::<[usize; 4]>::new(), Vec::new());
        for (place, free) in pattern.iter().enumerate() {
            match free.map(|free| outputs.get(free as usize)) {
                None => mask |= 1 << place,
                Some(None) => outputs.push(place),
                Some(Some(&first)) => repeats.push((first, place)),
            }
        }
        let rows = coverage.tables[table];
        let mut bound = (0..pattern.len()).filter(|&place| pattern[place].is_none());
        let is_selective = |&place: &usize| {
            mask == 1 << place
                || rows.len() <= MOST_TESTED_ROWS * rows.index(1 << place).key_count()
        };
        let selective = bound.find(is_selective);
        Call::Facts(FactCall { table, mask, selective, outputs, repeats })
    }

    pub fn on_resolver(coverage: &Coverage, template: &Term, pattern: &Pattern) -> Self {
        let inputs = pattern.iter().filter(|free| free.is_none()).count() as u32;
        let outputs = pattern.iter().flatten().max().map_or(0, |last| last + 1);
        let mut next_input = 0..;
        let renamed: Vec<u32> = pattern
            .iter()
            .filter_map(|free| free.map(|free| inputs + free).or_else(|| next_input.next()))
            .collect();
        let goal = template.substitute(|place| Term::var(renamed[place.index()]));
        let query = Query::new(coverage.program, &goal, inputs as usize);
        let may_compare = coverage.shortcuts.order && (inputs, outputs) == (2, 0);
        let courses = may_compare.then(|| Courses::new(coverage, &goal, &query)).flatten();
        Call::Resolved { query, inputs, outputs, courses }
    }
}
