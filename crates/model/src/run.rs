//! The one runner: a program on examples, by the plain resolver with no shortcut. These are the
//! figures that users see.

use std::ops::ControlFlow;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;
use ulearn_resolver::{Bound, Fault, Machine, Outcome, Program, Proof};
use ulearn_syntax::{Cancel, Predicate};
use ulearn_task::{Dataset, Diagnostic, Diagnostics, Example, advice, counted};

/// Few enough that two threads share a small task, and enough to pay for a machine.
pub(crate) const EXAMPLES_PER_JOB: usize = 64;

/// Examples are read this many at a time, so a source need not fit in memory.
pub(crate) const BATCH: usize = 1 << 14;

/// How many examples of each label something covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// How many positives are covered.
    pub positives: usize,
    /// How many negatives are covered.
    pub negatives: usize,
}

/// A confusion matrix. Only a proof makes an example positive, so the exhausted and the erroneous
/// are counted in `fn_` or `tn` as well.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// Positives proved.
    pub tp: u64,
    /// Positives not proved.
    #[serde(rename = "fn")]
    pub fn_: u64,
    /// Negatives not proved.
    pub tn: u64,
    /// Negatives proved.
    pub fp: u64,
    /// Proofs that ran out of steps.
    pub exhausted: u64,
    /// Proofs that raised an error.
    pub errors: u64,
    /// The most steps that one proof took.
    pub max_steps: u64,
}

impl Tally {
    /// Counts one proof.
    pub fn add(&mut self, positive: bool, outcome: Outcome, steps: u64) {
        *match (positive, outcome == Outcome::Proved) {
            (true, true) => &mut self.tp,
            (true, false) => &mut self.fn_,
            (false, false) => &mut self.tn,
            (false, true) => &mut self.fp,
        } += 1;
        self.exhausted += u64::from(outcome == Outcome::Exhausted);
        self.errors += u64::from(outcome == Outcome::Error);
        self.max_steps = self.max_steps.max(steps);
    }

    /// The number of examples counted.
    pub fn total(&self) -> u64 {
        self.tp + self.fn_ + self.tn + self.fp
    }

    /// The number of examples labelled wrongly.
    pub fn mistakes(&self) -> u64 {
        self.fn_ + self.fp
    }

    /// The share of examples labelled rightly, or zero if there are none.
    pub fn accuracy(&self) -> f64 {
        (self.tp + self.tn) as f64 / self.total().max(1) as f64
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.tp += other.tp;
        self.fn_ += other.fn_;
        self.tn += other.tn;
        self.fp += other.fp;
        self.exhausted += other.exhausted;
        self.errors += other.errors;
        self.max_steps = self.max_steps.max(other.max_steps);
    }
}

/// Proofs that went wrong in the same way in the same predicate.
#[derive(Clone, Debug)]
pub struct FaultGroup {
    /// Exhausted, or error.
    pub outcome: Outcome,
    /// What happened to the first of them.
    pub fault: Fault,
    /// The first of them.
    pub example: Example,
    /// How many there were.
    pub count: u64,
}

/// Faults, grouped in order of first appearance.
#[derive(Clone, Debug, Default)]
pub struct Faults(IndexMap<(bool, Option<Predicate>), FaultGroup>);

impl Faults {
    /// The groups.
    pub fn iter(&self) -> impl Iterator<Item = &FaultGroup> {
        self.0.values()
    }

    /// A warning for each group.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.iter().map(|FaultGroup { outcome, fault, example, count }| {
            let (count, first) = (counted(*count, "example"), &example.atom);
            let message = format!("{count} counted as not proved, such as {first}: {fault}");
            let help =
                advice!("a predicate may loop; if it only needs more steps, raise ", Bound, "");
            let help = (*outcome == Outcome::Exhausted).then(|| help.to_owned());
            Diagnostic::warning(message).help(help)
        })
    }

    /// Adds faults that came later.
    pub fn extend(&mut self, later: Faults) {
        later.0.into_values().for_each(|group| self.add(group));
    }

    fn add(&mut self, group: FaultGroup) {
        let key = (group.outcome == Outcome::Error, group.fault.predicate.clone());
        self.0.entry(key).and_modify(|seen| seen.count += group.count).or_insert(group);
    }
}

/// How a program did on some examples.
#[derive(Clone, Debug, Default)]
pub struct Scored {
    /// The totals.
    pub tally: Tally,
    /// How each example's proof ended.
    pub outcomes: Vec<Outcome>,
    /// The steps that each example's proof took.
    pub steps: Vec<u64>,
    /// What went wrong in the exhausted and erroneous proofs.
    pub faults: Faults,
    /// Whether [`relies_on_bound`] holds of some example.
    pub relies_on_bound: bool,
}

/// Whether an example is a negative that is rejected only because its proof runs out of steps.
pub fn relies_on_bound(example: &Example, outcome: Outcome) -> bool {
    !example.positive && outcome == Outcome::Exhausted
}

/// Shows `take` the examples a batch at a time, until they end or `cancel` is requested.
pub(crate) fn in_batches(
    examples: &dyn Dataset,
    cancel: &Cancel,
    mut take: impl FnMut(&[Example]),
) -> Result<(), Diagnostics> {
    let mut batch = Vec::new();
    examples.scan(&mut |example| {
        batch.push(example);
        if batch.len() == BATCH {
            take(&std::mem::take(&mut batch));
        }
        if cancel.is_requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    take(&batch);
    Ok(())
}

/// Proves each example from `program` under `bound`. If `cancel` is requested meanwhile, the
/// remaining proofs count as exhausted, and the caller should discard the result.
pub fn score<E>(program: &Program, bound: Bound, examples: &[E], cancel: &Cancel) -> Scored
where
    E: std::borrow::Borrow<Example> + Sync,
{
    let job = |machine: &mut Machine, examples: &[E]| {
        let mut scored = Scored::default();
        for example in examples.iter().map(E::borrow) {
            let proof = match cancel.is_requested() {
                true => Proof { outcome: Outcome::Exhausted, steps: 0, fault: None },
                false => machine.prove(program, &example.atom, bound.budget(example.atom.size())),
            };
            scored.tally.add(example.positive, proof.outcome, proof.steps);
            scored.relies_on_bound |= relies_on_bound(example, proof.outcome);
            scored.outcomes.push(proof.outcome);
            scored.steps.push(proof.steps);
            if let Some(fault) = proof.fault {
                let (outcome, example) = (proof.outcome, example.clone());
                scored.faults.add(FaultGroup { outcome, fault: *fault, example, count: 1 });
            }
        }
        scored
    };
    let machine = || Machine::new(cancel.clone());
    let jobs: Vec<Scored> = examples.par_chunks(EXAMPLES_PER_JOB).map_init(machine, job).collect();
    let mut all = Scored::default();
    for job in jobs {
        all.tally += job.tally;
        all.relies_on_bound |= job.relies_on_bound;
        all.outcomes.extend(job.outcomes);
        all.steps.extend(job.steps);
        all.faults.extend(job.faults);
    }
    all
}
