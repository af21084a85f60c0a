//! The examples in shuffled order, without holding them all.
//!
//! A keyed permutation gives each example a *rank* from its position in the source. Any range of
//! ranks is then a fair sample, however the source is sorted, and one scan finds it. The examples
//! of lowest rank are held, so most layers need no scan at all.

use std::ops::{ControlFlow, Range};

use indexmap::IndexSet;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_syntax::{Cancel, Predicate, Term};
use ulearn_task::{Dataset, Diagnostic, Diagnostics, Example};

/// The most memory that held examples take.
const HELD_BYTES: u64 = 64 << 20;

/// Examples are dealt this many at a time.
pub(super) const BATCH: usize = 2048;

/// An example, and its place in the shuffled order.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Card {
    pub rank: u64,
    pub example: Example,
}

/// A Feistel network, walked until it lands below `len`.
struct Permutation {
    len: u64,
    half_bits: u32,
    keys: [u64; 6],
}

impl Permutation {
    fn new(len: u64, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let keys = std::array::from_fn(|_| random.random());
        Permutation { len, half_bits: len.max(1).ilog2() / 2 + 1, keys }
    }

    fn rank(&self, position: u64) -> u64 {
        let mask = (1 << self.half_bits) - 1;
        let mut value = position;
        loop {
            let (mut left, mut right) = (value >> self.half_bits, value & mask);
            for key in self.keys {
                let mixed = (right ^ key).wrapping_mul(0xbf58_476d_1ce4_e5b9);
                let mixed = (mixed ^ (mixed >> 31)).wrapping_mul(0x94d0_49bb_1331_11eb);
                (left, right) = (right, left ^ (mixed >> (64 - self.half_bits)));
            }
            value = left << self.half_bits | right;
            if value < self.len {
                return value;
            }
        }
    }
}

/// About how much memory a held example takes.
fn footprint(example: &Example) -> u64 {
    let heap = |term: &Term| match term {
        Term::Compound(compound) => 64 + size_of_val(compound.args()),
        Term::Atom(atom) if atom.as_str().len() >= size_of::<Term>() => atom.as_str().len(),
        Term::Str(text) => 16 + text.len(),
        _ => 0,
    };
    (size_of::<Card>() + example.atom.subterms().map(heap).sum::<usize>()) as u64
}

pub(super) struct Deck<'a> {
    source: &'a dyn Dataset,
    cancel: &'a Cancel,
    order: Permutation,
    /// The cards of lowest rank, in order.
    held: Vec<Card>,
    /// The predicates that have examples.
    pub targets: IndexSet<Predicate>,
}

impl<'a> Deck<'a> {
    pub fn new(
        source: &'a dyn Dataset,
        seed: u64,
        cancel: &'a Cancel,
    ) -> Result<Self, Diagnostics> {
        Deck::holding(HELD_BYTES, source, seed, cancel)
    }

    fn holding(
        most_bytes: u64,
        source: &'a dyn Dataset,
        seed: u64,
        cancel: &'a Cancel,
    ) -> Result<Self, Diagnostics> {
        let (mut len, mut bytes, mut held, mut targets) = (0, 0, Vec::new(), IndexSet::new());
        source.scan(&mut |example| {
            let predicate = example.atom.predicate();
            if predicate.as_ref() != targets.last() {
                targets.extend(predicate);
            }
            bytes += footprint(&example);
            match bytes <= most_bytes {
                true => held.push(Card { rank: len, example }),
                false => held.clear(),
            }
            len += 1;
            keep_going(cancel)
        })?;
        let order = Permutation::new(len, seed);
        held.iter_mut().for_each(|card| card.rank = order.rank(card.rank));
        let mut deck = Deck { source, cancel, order, held: Vec::new(), targets };
        if bytes > most_bytes {
            let room = most_bytes / bytes.div_ceil(len);
            deck.deal(0..room, |cards| {
                held.extend_from_slice(cards);
                room
            })?;
        }
        held.sort_unstable_by_key(|card| card.rank);
        deck.held = held;
        Ok(deck)
    }

    /// The number of examples.
    pub fn len(&self) -> u64 {
        self.order.len
    }

    /// The cards below rank `end` that need no scan.
    pub fn held_below(&self, end: u64) -> &[Card] {
        &self.held[..self.held.partition_point(|card| card.rank < end)]
    }

    /// The examples of these ranks, in order of rank.
    pub fn take(&self, ranks: Range<u64>) -> Result<Vec<Example>, Diagnostics> {
        let (mut taken, end) = (Vec::new(), ranks.end);
        self.deal(ranks, |cards| {
            taken.extend_from_slice(cards);
            end
        })?;
        taken.sort_unstable_by_key(|card| card.rank);
        Ok(taken.into_iter().map(|card| card.example).collect())
    }

    /// Shows `visit` the cards of these ranks, in batches and in no particular order. It answers
    /// with the rank from which it wants no more, which must never rise.
    pub fn deal(
        &self,
        ranks: Range<u64>,
        mut visit: impl FnMut(&[Card]) -> u64,
    ) -> Result<(), Diagnostics> {
        let (mut start, mut end) = (ranks.start, ranks.end.min(self.len()));
        while start < end.min(self.held.len() as u64) && !self.cancel.is_requested() {
            let rest = &self.held_below(end)[start as usize..];
            let batch = &rest[..rest.len().min(BATCH)];
            end = end.min(visit(batch));
            start += batch.len() as u64;
        }
        if start >= end || self.cancel.is_requested() {
            return Ok(());
        }

        let (mut position, mut batch) = (0, Vec::with_capacity(BATCH));
        self.source.scan(&mut |example| {
            position += 1;
            if position > self.len() {
                return ControlFlow::Break(());
            }
            let rank = self.order.rank(position - 1);
            if (start..end).contains(&rank) {
                batch.push(Card { rank, example });
            }
            if batch.len() == BATCH {
                end = end.min(visit(&batch));
                batch.clear();
            }
            keep_going(self.cancel)
        })?;
        if position != self.len() && !self.cancel.is_requested() {
            return Err(Diagnostic::error("the examples changed while they were in use").into());
        }
        visit(&batch);
        Ok(())
    }
}

fn keep_going(cancel: &Cancel) -> ControlFlow<()> {
    if cancel.is_requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// All the positives come first.
    fn sorted(len: i64) -> Vec<Example> {
        let atom = |number| Term::compound("p", [Term::Int(number)]);
        (0..len).map(|number| Example { atom: atom(number), positive: number < len / 4 }).collect()
    }

    #[test]
    fn every_position_has_a_rank_of_its_own() {
        for len in [1, 2, 3, 4, 5, 63, 64, 65, 1000] {
            let order = Permutation::new(len, len);
            let mut ranks: Vec<u64> = (0..len).map(|position| order.rank(position)).collect();
            ranks.sort_unstable();
            assert!(ranks.into_iter().eq(0..len));
        }
    }

    #[test]
    fn samples_of_a_sorted_source_vary_as_random_ones_do() {
        let share = |seed| {
            let order = Permutation::new(4000, seed);
            (0..1000).filter(|&position| order.rank(position) < 400).count() as f64
        };
        let counts: Vec<f64> = (0..400).map(share).collect();
        let mean = counts.iter().sum::<f64>() / 400.0;
        let variance = counts.iter().map(|count| (count - mean).powi(2)).sum::<f64>() / 400.0;
        // The hypergeometric distribution has mean 100 and variance 67.5.
        assert!((98.5..101.5).contains(&mean) && (52.0..83.0).contains(&variance));
    }

    #[test]
    fn a_sample_is_the_same_however_much_is_held() {
        let (source, cancel) = (sorted(9000), Cancel::default());
        let whole = Deck::new(&source, 7, &cancel).unwrap();
        let part = Deck::holding(100_000, &source, 7, &cancel).unwrap();
        assert!(whole.held.len() == 9000 && (500..1000).contains(&part.held.len()));
        for ranks in [0..100, 300..6000, 8000..20_000] {
            assert_eq!(whole.take(ranks.clone()).unwrap(), part.take(ranks).unwrap());
        }
    }
}
