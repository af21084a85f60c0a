//! The training sets of one layer. Errors that need a new rule at the same sites go together, with
//! a reservoir of correct examples to contrast them with.

use std::collections::BTreeMap;

use rayon::prelude::*;
use ulearn_task::{Example, Settings};

use super::deck::{BATCH, Card};
use super::probe::Probe;
use super::rules::Site;
use super::sample::Sample;

/// The reservoir of a layer with few errors, unless one is asked for.
pub const DEFAULT_RESERVOIR: usize = 400;

/// A lesson with less than one error for so many in the largest waits for a later layer.
const NEGLIGIBLE: usize = 16;

/// A clause must mend one error more for each so many in its lesson, lest noise be memorised.
const ERRORS_PER_MINPOS: usize = 32;

/// The examples that a correction may break for each one that it mends. Each is tried in turn.
const TOLERANCES: [f64; 3] = [0.0, 0.2, 0.6];

/// Ends `shortest`'s search for a correction, since errors that are noise have no short one.
const EFFORT: u64 = 200_000;

/// What the learner is given at one time.
pub(super) struct Lesson {
    /// Where its rules would go. Several only if several rules erred on the same examples.
    pub sites: Vec<Site>,
    /// The errors as positives, then the reservoir as negatives.
    pub examples: Vec<Example>,
    errors: usize,
    /// How much more of the data the reservoir stands for than the errors do.
    density: f64,
    /// Whether some error is an unfinished proof, which would hide a rule that was added last.
    pub leads: bool,
}

/// How many examples a layer may hold.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub window: usize,
    pub reservoir: Option<usize>,
}

impl Room {
    pub fn for_errors(self) -> usize {
        self.window.div_ceil(2)
    }

    fn for_reservoir(self, errors: usize) -> usize {
        self.reservoir.unwrap_or(DEFAULT_RESERVOIR.max(3 * errors)).min(self.window - errors)
    }
}

/// Sorts a sample's errors into lessons, and draws each one's reservoir from the end of `seen`.
pub(super) fn prepare(probe: &Probe, sample: &Sample, seen: &[Card], room: Room) -> Vec<Lesson> {
    let missed = sample.misses.par_iter().map(|miss| &miss.card.example);
    let remedies = probe.map(missed, |trace| trace.remedies());
    let (mut by_sites, mut errors, mut span) = (BTreeMap::new(), 0, 0);
    for (miss, sites) in sample.misses.iter().zip(remedies).filter(|(_, sites)| !sites.is_empty()) {
        let lesson = by_sites.entry(sites).or_insert_with_key(|sites| Lesson {
            sites: sites.clone(),
            examples: Vec::new(),
            errors: 0,
            density: 0.0,
            leads: false,
        });
        lesson.examples.push(Example { atom: miss.card.example.atom.clone(), positive: true });
        lesson.errors += 1;
        lesson.leads |= miss.unfinished;
        errors += 1;
        span = miss.card.rank + 1 - sample.ranks.start;
    }
    let most = by_sites.values().map(|lesson| lesson.errors).max().unwrap_or(0);
    let mut lessons: Vec<Lesson> = by_sites.into_values().collect();
    lessons.retain(|lesson| lesson.errors * NEGLIGIBLE >= most);

    let (reservoir, kept) = (room.for_reservoir(errors), lessons.iter().map(|it| it.errors).sum());
    let count = lessons.len();
    for lesson in &mut lessons {
        let share = reservoir / 2 / count + reservoir / 2 * lesson.errors / usize::max(kept, 1);
        lesson.density = lesson.fill(probe, seen, share) as f64 / span as f64;
    }
    lessons
}

impl Lesson {
    /// Adds up to `wanted` examples that guard the sites, and says how many cards that took.
    fn fill(&mut self, probe: &Probe, seen: &[Card], wanted: usize) -> usize {
        let mut looked_at = 0;
        for batch in seen.rchunks(BATCH) {
            let examples = batch.par_iter().map(|card| &card.example);
            let guards = probe.map(examples, |trace| trace.guards(&self.sites));
            for (card, guards) in batch.iter().zip(guards).rev() {
                if self.examples.len() == self.errors + wanted {
                    return looked_at;
                }
                looked_at += 1;
                let atom = guards.then(|| card.example.atom.clone());
                self.examples.extend(atom.map(|atom| Example { atom, positive: false }));
            }
        }
        looked_at
    }

    /// The task's settings with each noise tolerance that is worth trying on this training set,
    /// the strictest first. The task's own thresholds were chosen for other examples.
    pub fn settings(&self, task: &Settings) -> Vec<Settings> {
        let fitted = |tolerance: f64| {
            let negatives_each = tolerance * self.density;
            Settings {
                noise: (negatives_each * self.errors as f64) as usize,
                minacc: 1.0 / (1.0 + negatives_each),
                minpos: 1 + self.errors / ERRORS_PER_MINPOS,
                minposfrac: 0.0,
                minscore: None,
                noisy: tolerance > 0.0,
                effort: task.effort.or(Some(EFFORT)),
                ..task.clone()
            }
        };
        let mut ladder = Vec::from(TOLERANCES.map(fitted));
        ladder.dedup_by_key(|settings| settings.noise);
        ladder
    }
}
