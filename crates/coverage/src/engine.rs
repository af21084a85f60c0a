//! The engine: one program, one list of examples, and everything known about them so far.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use ulearn_resolver::{Bound, FactTable, Program, Values};
use ulearn_syntax::{Cancel, Predicate, Term};
use ulearn_task::Example;

use crate::cache::Cache;
use crate::call::{Arg, Call, Literal, Pattern, Relation, RelationData};
use crate::cover::Cover;
use crate::table::Table;
use crate::worker::Worker;

/// The off switch of each shortcut, for tests and measurements.
#[derive(Clone, Copy, Debug)]
pub struct Shortcuts {
    /// Split bodies into independent parts.
    pub split: bool,
    /// Also split at variables that a functional fact table fixes.
    pub columns: bool,
    /// Prove a part once for all examples that agree on the head arguments that it uses.
    pub projection: bool,
    /// Join over remembered answers, instead of handing each part to the resolver.
    pub join: bool,
    /// Read fact tables directly.
    pub facts: bool,
    /// Run a call that only compares two numbers once for each way in which they can compare.
    pub order: bool,
    /// Once the cache holds this much it stops growing, and the next session starts an empty one.
    pub cache_bytes: usize,
}

impl Default for Shortcuts {
    fn default() -> Self {
        Shortcuts {
            split: true,
            columns: true,
            projection: true,
            join: true,
            facts: true,
            order: true,
            cache_bytes: 256 << 20,
        }
    }
}

/// Finds covers over a fixed background. It must not be given literals that call a predicate
/// being learned or that assert, since their outcome is not a function of their arguments.
///
/// Each part is proved under its example's whole budget. So the engine agrees with the resolver
/// wherever the resolver's proof of the whole clause ends as proved or failed, and may be more
/// optimistic where that is exhausted. What the cache holds never changes an answer.
pub struct Coverage<'a> {
    pub(crate) program: &'a Program,
    pub(crate) examples: &'a [Example],
    pub(crate) budgets: Vec<u64>,
    pub(crate) least_budget: u64,
    /// In symbols. An example that is not ground counts as endless.
    pub(crate) largest_example: u64,
    pub(crate) cancel: Cancel,
    /// Each thread's memo of calls may take one in this many of the cache's bytes.
    pub(crate) memo_share: usize,
    pub(crate) shortcuts: Shortcuts,
    pub(crate) values: Values,
    pub(crate) tables: IndexMap<Predicate, &'a FactTable>,
    pub(crate) relations: Table<Term, RelationData>,
    pub(crate) calls: Table<(Relation, Pattern), Call>,
    pub(crate) undecided: AtomicBool,
    cache: Mutex<Arc<Cache>>,
}

impl<'a> Coverage<'a> {
    /// An engine that knows nothing yet. Once `cancel` is requested its answers mean nothing.
    pub fn new(
        program: &'a Program,
        examples: &'a [Example],
        bound: Bound,
        cancel: &Cancel,
    ) -> Self {
        let mut largest_example = 0;
        let budget = |example: &Example| {
            let size = example.atom.size();
            largest_example =
                if example.atom.is_ground() { largest_example.max(size) } else { u64::MAX };
            bound.budget(size)
        };
        let budgets = Vec::from_iter(examples.iter().map(budget));
        Coverage {
            program,
            examples,
            least_budget: budgets.iter().copied().min().unwrap_or(0),
            budgets,
            largest_example,
            cancel: cancel.clone(),
            memo_share: 2 * rayon::current_num_threads().max(2),
            shortcuts: Shortcuts::default(),
            values: Values::new(program),
            tables: program
                .predicates()
                .filter_map(|p| program.facts(&p).map(|table| (p, table)))
                .collect(),
            relations: Table::default(),
            calls: Table::default(),
            undecided: AtomicBool::new(false),
            cache: Mutex::default(),
        }
    }

    /// The same engine with some shortcuts switched off.
    pub fn with_shortcuts(self, shortcuts: Shortcuts) -> Self {
        Coverage { shortcuts, ..self }
    }

    /// The background.
    pub fn program(&self) -> &'a Program {
        self.program
    }

    /// The examples. Sets of examples hold positions in this list.
    pub fn examples(&self) -> &'a [Example] {
        self.examples
    }

    /// The steps that the bound allows an example.
    pub fn budget(&self, example: usize) -> u64 {
        self.budgets[example]
    }

    /// Whether its answers have stopped meaning anything.
    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_requested()
    }

    /// The ground terms met so far.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// Whether any proof of a part so far was exhausted or raised an error. Unlike a cover, this
    /// does depend on what has been asked before.
    pub fn has_undecided(&self) -> bool {
        self.undecided.load(Ordering::Relaxed)
    }

    /// These examples, sorted by label.
    pub fn labelled(&self, examples: impl Iterator<Item = usize> + Clone) -> Cover {
        let with =
            |label| examples.clone().filter(|&e| self.examples[e].positive == label).collect();
        Cover { positives: with(true), negatives: with(false) }
    }

    /// The relation of a goal whose variables, numbered from zero, are its places.
    pub fn relation(&self, template: &Term) -> Relation {
        Relation(self.relations.intern(template, || RelationData::new(&self.tables, template)))
    }

    /// A goal as a literal, with a place for each variable and each ground argument.
    pub fn literal(&self, goal: &Term) -> Literal {
        let mut args = Vec::new();
        let mut place = |arg| {
            args.push(arg);
            Term::var(args.len() as u32 - 1)
        };
        let template = match goal.name() {
            Some(name) => Term::compound(
                name.clone(),
                goal.args().iter().map(|arg| match self.values.intern(arg) {
                    Some(value) => place(Arg::Constant(value)),
                    None => arg.substitute(|var| place(Arg::Var(var))),
                }),
            ),
            None => goal.substitute(|var| place(Arg::Var(var))),
        };
        Literal { relation: self.relation(&template), args: args.into() }
    }

    /// A literal as a goal.
    pub fn goal(&self, literal: &Literal) -> Term {
        let template = &self.relations[literal.relation.0].template;
        template.substitute(|place| match literal.args[place.index()] {
            Arg::Var(var) => Term::Var(var),
            Arg::Constant(value) => self.values.term(value),
        })
    }

    /// Starts a stretch of work, such as one search, in which parts keep their identity.
    pub fn session(&self) -> Session<'_> {
        let mut cache = self.cache.lock().expect("no panic can happen under this lock");
        if cache.bytes() > self.shortcuts.cache_bytes {
            *cache = Arc::default();
        }
        Session { coverage: self, cache: Arc::clone(&cache) }
    }

    /// The number of the call that a relation makes when the places that `free` gives no
    /// variable for are bound.
    pub(crate) fn call<V: std::hash::Hash + Eq>(
        &self,
        relation: Relation,
        free: impl Iterator<Item = Option<V>>,
    ) -> u32 {
        let mut seen = IndexMap::new();
        let mut number = |var| {
            let next = seen.len() as u32;
            *seen.entry(var).or_insert(next)
        };
        let key = (relation, free.map(|var| var.map(&mut number)).collect());
        self.calls.intern(&key, || {
            let data = &self.relations[relation.0];
            match data.facts.filter(|_| self.shortcuts.facts) {
                Some(table) => Call::on_facts(self, table, &key.1),
                None => Call::on_resolver(self, &data.template, &key.1),
            }
        })
    }
}

/// One generation of the cache. A [`crate::Body`] or [`crate::PartId`] is valid for every worker
/// of the session that made it, and for no other.
pub struct Session<'a> {
    pub(crate) coverage: &'a Coverage<'a>,
    pub(crate) cache: Arc<Cache>,
}

impl Session<'_> {
    /// What one thread needs to find covers.
    pub fn worker(&self) -> Worker<'_> {
        Worker::new(self.coverage, &self.cache)
    }
}
