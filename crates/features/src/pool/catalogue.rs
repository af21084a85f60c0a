//! What the pools of different training sets share: the parts of each seed, and each part's cover.
//!
//! Both are functions of the background and one example, so nothing here depends on which other
//! examples a pool is for, or on their labels.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;
use rayon::prelude::*;
use ulearn_coverage::saturation::{Nature, Saturator};
use ulearn_coverage::{Cover, Coverage, Doubt, ExampleSet, Worker};
use ulearn_learner::hooks::Caller;
use ulearn_syntax::{Cancel, Clause, Predicate, Term};
use ulearn_task::{Diagnostic, EvalFn, Example, Refine, Role};

use super::harvest::Saturated;
use super::parts::{Graph, Part};
use super::summaries::{Groupings, Measures};
use ulearn_learner::Problem;
use ulearn_model::Labels;

/// The most parts that one seed gives, however large `nodes` is.
const MOST_PARTS_OF_A_SEED: u64 = 5000;

/// The most literals in a part under a Popper bias, unless `clauselength` is set.
const LONGEST_POPPER_PART: usize = 6;

/// A part, and its verdicts once somebody has asked for them.
pub(super) struct Entry {
    pub part: Arc<Part>,
    /// What its literals cost under the prior.
    pub cost: u32,
    verdicts: OnceLock<Verdicts>,
    /// The summaries of its answers, likewise.
    pub measures: OnceLock<Measures>,
}

/// How a part's proofs end, on every example.
pub(super) struct Verdicts {
    pub proved: Arc<FixedBitSet>,
    /// Exhausted, or ended by an error.
    pub undecided: ExampleSet,
}

/// An example, with the targets, which decide what modes are recursive, and the most parts taken.
type Seed = (Vec<Predicate>, usize, usize);

/// What one seed gives.
pub(super) struct Yield {
    /// Numbers of entries. They depend on the order in which threads ran, so they must never decide
    /// an order.
    pub parts: Vec<usize>,
    pub fault: Option<Diagnostic>,
    /// Whether it has more parts than these.
    pub is_cut: bool,
}

/// The examples and background that several pools are drawn from.
pub struct Catalogue<'a> {
    /// All the examples, and their covers.
    pub coverage: &'a Coverage<'a>,
    /// The bias and the settings.
    pub problem: &'a Problem<'a>,
    /// What is to be predicted of each example. It starts as whether the example is positive.
    pub labels: Labels,
    /// The most literals in the body of a rule.
    pub max_body: Option<usize>,
    /// Whether a part's answers may be counted and summed up, and whether it may hold a negation.
    pub(super) summaries: bool,
    pub(super) negation: bool,
    /// The most literals in a part, and the most layers of them in one that is grown.
    pub(super) longest: usize,
    pub(super) layers: usize,
    /// The distinct templates of the head modes.
    pub(super) shapes: IndexSet<&'a Term>,
    /// Every example, on the side where undecided proofs can be told from failed ones.
    everything: Cover,
    /// A random number for each example.
    lots: Vec<u64>,
    entries: Mutex<IndexMap<Arc<Part>, Arc<Entry>>>,
    yields: Mutex<HashMap<Seed, Arc<Yield>>>,
    pub(super) groupings: Mutex<Groupings>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no panic can happen under this lock")
}

fn lot(seed: u64, atom: &Term) -> u64 {
    let mix = |state, byte| SplitMix64::seed_from_u64(state ^ u64::from(byte)).next_u64();
    atom.to_string().bytes().fold(seed, mix)
}

impl<'a> Catalogue<'a> {
    /// A catalogue with no parts yet.
    pub fn new(coverage: &'a Coverage<'a>, problem: &'a Problem<'a>) -> Self {
        let Problem { bias, settings, .. } = *problem;
        // A Popper bias limits the body, and knows nothing of layers.
        let popper = |unless: &str| {
            let applies = bias.popper.is_some() && !bias.stated.contains_key(unless);
            applies.then(|| settings.max_body.unwrap_or(usize::MAX).min(LONGEST_POPPER_PART))
        };
        Catalogue {
            longest: popper("clauselength").unwrap_or(settings.clauselength - 1),
            layers: popper("i").unwrap_or(settings.i),
            negation: settings.negation != Some(false),
            coverage,
            problem,
            labels: Labels::from_truths(coverage.examples().iter().map(|it| it.positive)),
            max_body: problem.settings.max_body,
            summaries: problem.settings.summaries,
            shapes: problem.bias.heads.iter().map(|mode| &mode.template).collect(),
            everything: Cover {
                negatives: (0..coverage.examples().len()).collect(),
                ..Cover::default()
            },
            lots: coverage
                .examples()
                .par_iter()
                .map(|example| lot(problem.settings.seed, &example.atom))
                .collect(),
            entries: Mutex::default(),
            yields: Mutex::default(),
            groupings: Mutex::default(),
        }
    }

    /// The same, kept to the language that covering has: no summaries, no negation unless that is asked
    /// for, and no body longer than a stated `clauselength` allows.
    pub fn as_for_covering(self) -> Self {
        let Problem { bias, settings, .. } = *self.problem;
        let longest = bias.stated.contains_key("clauselength").then(|| settings.clauselength - 1);
        let (max_body, negation) = (self.max_body.or(longest), settings.negation == Some(true));
        Catalogue { max_body, negation, summaries: false, ..self }
    }

    /// Whether no seed has been saturated yet, so that a whole pool may take long.
    pub fn is_fresh(&self) -> bool {
        lock(&self.yields).is_empty()
    }

    /// A set of examples with these members.
    pub fn set(&self, members: impl IntoIterator<Item = usize>) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.coverage.examples().len());
        set.extend(members);
        set
    }

    /// For each of these examples, a number that only its copies share, whatever their labels.
    pub fn copies(&self, examples: &[usize]) -> Vec<usize> {
        let mut atoms = IndexSet::with_hasher(hashbrown::DefaultHashBuilder::default());
        examples.iter().map(|&at| atoms.insert_full(&self.coverage.examples()[at].atom).0).collect()
    }

    /// The examples at these positions.
    pub fn examples_at(&self, positions: &[usize]) -> Vec<Example> {
        positions.iter().map(|&at| self.coverage.examples()[at].clone()).collect()
    }

    pub(super) fn saturator(&self, training: &[usize]) -> Saturator<'a> {
        Saturator::new(self.coverage, self.problem.bias, self.problem.settings, training)
    }

    /// What the task asks for that only a search over whole clauses can honour, if anything.
    pub fn obstacle(&self, training: &[usize]) -> Option<&'static str> {
        let (saturator, program) = (self.saturator(training), self.coverage.program());
        let (settings, hooks) = (self.problem.settings, &self.problem.bias.hooks);
        let has_output = saturator.heads().any(|mode| mode.kinds(Role::Output).next().is_some());
        let is_given =
            saturator.targets.iter().any(|target| program.clauses(target).next().is_some());
        let steered = settings.refine == Refine::User || settings.evalfn == EvalFn::User;
        let is_lazy = !hooks.lazy.is_empty() || !hooks.positive_only.is_empty();
        let mut examples = training.iter().map(|&at| &self.coverage.examples()[at]);
        [
            (saturator.is_recursive(), "recursion"),
            (has_output, "outputs in the head"),
            (is_given, "background clauses for the target"),
            (hooks.prune || hooks.constraints || steered, "hooks on whole clauses"),
            (settings.evalfn == EvalFn::PosOnly, "the score `posonly`"),
            (is_lazy, "lazy evaluation"),
            (examples.any(|it| !it.positive && !it.atom.is_ground()), "negatives with variables"),
            (saturator.allows(Nature::Stateful), "body modes with side effects"),
        ]
        .into_iter()
        .find_map(|(present, what)| present.then_some(what))
    }

    /// A random number that depends on the example's text, and not on its position.
    pub(super) fn lot(&self, example: usize) -> u64 {
        self.lots[example]
    }

    pub(super) fn shape(&self, template: &Term) -> usize {
        self.shapes.get_index_of(template).expect("every head mode's template is listed")
    }

    pub(super) fn entries(&self, numbers: impl Iterator<Item = usize>) -> Vec<Arc<Entry>> {
        let entries = lock(&self.entries);
        numbers.map(|number| Arc::clone(&entries[number])).collect()
    }

    /// The distinct parts of the bottom clauses of `seed`, up to `most` from each.
    pub(super) fn harvest(
        &self,
        saturator: &Saturator,
        worker: &mut Worker,
        (seed, most): (usize, usize),
        cancel: &Cancel,
    ) -> Result<Arc<Yield>, Diagnostic> {
        let most = self.problem.settings.nodes.min(MOST_PARTS_OF_A_SEED).min(most as u64) as usize;
        let key = (saturator.targets.iter().cloned().collect(), seed, most);
        if let Some(known) = lock(&self.yields).get(&key) {
            return Ok(Arc::clone(known));
        }
        let (mut parts, mut fault, mut is_cut) = (Vec::new(), None, false);
        let caller = Caller { program: self.coverage.program(), cancel };
        let prunes = self.problem.bias.hooks.prune;
        for (mode, bottom) in saturator.bottoms(worker, caller.program, seed)? {
            let bottom = Saturated::new(worker, mode, bottom);
            let graph = Graph::new(self.coverage, &bottom, self.shape(&bottom.mode.template));

            let found = graph.parts(self.longest, most);
            is_cut |= found.len() >= most;
            for part in graph.equalities(saturator.equality).chain(found) {
                if !(prunes && caller.is_pruned(worker.machine(), &self.clause(&part))?) {
                    parts.push(part);
                }
            }
            fault = fault.or(bottom.fault.clone());
        }
        let mut entries = lock(&self.entries);
        let number = |part| self.number(&mut entries, part);
        let parts: IndexSet<usize> = parts.into_iter().map(number).collect();
        drop(entries);
        let harvested = Arc::new(Yield { parts: parts.into_iter().collect(), fault, is_cut });
        lock(&self.yields).insert(key, Arc::clone(&harvested));
        Ok(harvested)
    }

    /// The position of a part's entry, which is made if it is new.
    fn number(&self, entries: &mut IndexMap<Arc<Part>, Arc<Entry>>, part: Part) -> usize {
        entries.get_index_of(&part).unwrap_or_else(|| {
            let ((verdicts, measures), cost) = (Default::default(), self.cost(&part));
            let part = Arc::new(part);
            entries
                .insert_full(Arc::clone(&part), Arc::new(Entry { part, cost, verdicts, measures }))
                .0
        })
    }

    pub(super) fn entry(&self, part: Part) -> Arc<Entry> {
        let mut entries = lock(&self.entries);
        let number = self.number(&mut entries, part);
        Arc::clone(&entries[number])
    }

    fn cost(&self, part: &Part) -> u32 {
        let prior = &self.problem.bias.prior;
        match prior.is_uniform() {
            true => part.literals.len() as u32,
            false => self.clause(part).body.iter().map(|goal| prior.literal_cost(goal)).sum(),
        }
    }

    /// The part as the body of a clause.
    pub(super) fn clause(&self, part: &Part) -> Clause {
        let body = part.literals.iter().map(|literal| self.coverage.goal(literal));
        Clause { head: self.shapes[part.shape].clone(), body: body.collect() }
    }

    /// The examples that `head` matches.
    pub(super) fn matches(&self, worker: &Worker, head: &Term) -> FixedBitSet {
        worker.start(head, &self.everything).1.negatives.dense(self.lots.len())
    }

    /// The verdicts on a part, unless `is_cancelled` comes to hold before they are all in.
    pub(super) fn verdicts<'e>(
        &self,
        worker: &mut Worker,
        entry: &'e Entry,
        is_cancelled: impl Fn() -> bool,
    ) -> Option<&'e Verdicts> {
        if entry.verdicts.get().is_none() && !is_cancelled() {
            let (mut body, mut proved) =
                worker.start(self.shapes[entry.part.shape], &self.everything);
            let mut possible = proved.clone();
            for literal in &entry.part.literals {
                let part = worker.part(&body, literal);
                possible = worker.narrow(part, &possible, Doubt::Covered);
                proved = worker.narrow(part, &proved, Doubt::Uncovered);
                worker.push(&mut body, literal, part);
            }
            let undecided = possible.negatives.difference(&proved.negatives);
            if !is_cancelled() {
                entry.verdicts.get_or_init(|| Verdicts {
                    proved: Arc::new(proved.negatives.dense(self.lots.len())),
                    undecided,
                });
            }
        }
        entry.verdicts.get()
    }
}
