//! Testing the theory so far on the next sample.

use std::collections::BTreeMap;
use std::ops::Range;

use ulearn_model::{relies_on_bound, score};
use ulearn_resolver::{Bound, Machine, Outcome, Program};
use ulearn_syntax::Cancel;
use ulearn_task::{Diagnostics, Example};

use super::deck::{Card, Deck};

/// Few enough that two threads share a batch, and enough to pay for a machine.
pub(super) const CARDS_PER_JOB: usize = 256;

/// A whole program, run as a user would run it.
#[derive(Clone)]
pub(super) struct Classifier<'a> {
    pub program: Program,
    pub bound: Bound,
    pub cancel: &'a Cancel,
}

/// An example that is labelled wrongly.
pub(super) struct Miss {
    pub card: Card,
    /// Whether its proof ran out of steps or raised an error.
    pub unfinished: bool,
}

/// How far a sample goes.
pub(super) struct Extent {
    /// It has at least these ranks.
    pub least: Range<u64>,
    /// It goes on until it has this many errors,
    pub awaited: usize,
    /// but not up to this rank.
    pub limit: u64,
    /// The most errors that are kept, which is no fewer than `awaited`.
    pub kept: usize,
}

/// What a sample showed.
pub(super) struct Sample {
    pub ranks: Range<u64>,
    /// The number of errors.
    pub errors: u64,
    /// The first of them.
    pub misses: Vec<Miss>,
    /// Whether some negative was rejected only by the bound.
    pub relies_on_bound: bool,
}

impl Sample {
    pub fn len(&self) -> u64 {
        self.ranks.end - self.ranks.start
    }
}

impl Classifier<'_> {
    pub fn outcome(&self, machine: &mut Machine, example: &Example) -> Outcome {
        machine.prove(&self.program, &example.atom, self.bound.budget(example.atom.size())).outcome
    }

    /// Tests the program. The result does not depend on the order in which the deck deals.
    pub fn sift(&self, deck: &Deck, extent: Extent) -> Result<Sample, Diagnostics> {
        let Extent { least, awaited, limit, kept } = extent;
        let (mut misses, mut scheduled_errors) = (BTreeMap::new(), 0);
        let (mut end, mut first_exhausted) = (limit, u64::MAX);
        deck.deal(least.start..limit, |cards| {
            let examples: Vec<&Example> = cards.iter().map(|card| &card.example).collect();
            let outcomes = score(&self.program, self.bound, &examples, self.cancel).outcomes;
            for (card, outcome) in cards.iter().zip(outcomes) {
                if (outcome == Outcome::Proved) != card.example.positive {
                    let unfinished = matches!(outcome, Outcome::Exhausted | Outcome::Error);
                    scheduled_errors += u64::from(card.rank < least.end);
                    misses.insert(card.rank, Miss { card: card.clone(), unfinished });
                    if misses.len() > kept {
                        misses.pop_last();
                    }
                } else if relies_on_bound(&card.example, outcome) {
                    first_exhausted = first_exhausted.min(card.rank);
                }
            }
            if let Some(last) = misses.keys().nth(awaited - 1) {
                end = least.end.max(last + 1).min(limit);
            }
            end
        })?;
        misses.retain(|&rank, _| rank < end);
        Ok(Sample {
            ranks: least.start..end,
            errors: scheduled_errors.max(misses.len() as u64),
            misses: misses.into_values().collect(),
            relies_on_bound: first_exhausted < end,
        })
    }

    /// Tests the program on exactly these ranks.
    pub fn test(&self, deck: &Deck, ranks: Range<u64>) -> Result<Sample, Diagnostics> {
        self.sift(deck, Extent { limit: ranks.end, least: ranks, awaited: 1, kept: 1 })
    }
}
