//! The order in which waiting clauses are refined.

use std::collections::BinaryHeap;

use rayon::prelude::*;
use ulearn_task::Search as Order;

const TICKET_BITS: u32 = 48;
const LENGTH_BITS: u32 = 16;
/// A level is sorted in pieces that start this small, since most of it is never reached.
const FIRST_PIECE: usize = 128;
const PIECE_GROWTH: usize = 8;
/// Smaller pieces are sorted more quickly by one thread.
const SHARED_PIECE: usize = 1 << 14;

/// Tickets, by the cost and score of what they stand for. Of equals, the lowest comes first. A
/// depth-first search goes by length instead, or it would favour the costliest literals.
pub(super) struct Queue {
    order: Order,
    /// Each key is the cost or length and the score, arranged by the order, and then the ticket.
    keys: Keys,
}

enum Keys {
    Heap(BinaryHeap<u128>),
    Levels(Levels),
}

/// The keys of a shortest-first search in which every child costs one more than its parent.
#[derive(Default)]
struct Levels {
    /// The best of this level, best last.
    sorted: Vec<u128>,
    unsorted: Vec<u128>,
    next_level: Vec<u128>,
    piece: usize,
}

/// A number that rises with the float.
fn rank(score: f64) -> u128 {
    let bits = score.to_bits();
    u128::from(if score.is_sign_negative() { !bits } else { bits | 1 << 63 })
}

/// Between a ticket and its field in a key, in either direction.
fn flip(bits: u128) -> u64 {
    !(bits as u64) & ((1 << TICKET_BITS) - 1)
}

impl Levels {
    fn take(&mut self, most: usize, tickets: &mut Vec<u64>) {
        if self.sorted.is_empty() && self.unsorted.is_empty() {
            std::mem::swap(&mut self.unsorted, &mut self.next_level);
            self.piece = FIRST_PIECE;
        }
        while tickets.len() < most && !(self.sorted.is_empty() && self.unsorted.is_empty()) {
            if self.sorted.is_empty() {
                let start = self.unsorted.len().saturating_sub(self.piece);
                self.unsorted.select_nth_unstable(start);
                self.sorted.extend(self.unsorted.drain(start..));
                match self.sorted.len() < SHARED_PIECE {
                    true => self.sorted.sort_unstable(),
                    false => self.sorted.par_sort_unstable(),
                }
                self.piece = self.piece.saturating_mul(PIECE_GROWTH);
            }
            tickets.extend(self.sorted.pop().map(flip));
        }
    }
}

impl Queue {
    pub fn new(order: Order) -> Self {
        Queue { order, keys: Keys::Heap(BinaryHeap::new()) }
    }

    /// A quicker queue in [`Order::Bf`], for a search that pushes only the children of what it last
    /// took, each costing one more, and has no beam.
    pub fn by_levels() -> Self {
        Queue { order: Order::Bf, keys: Keys::Levels(Levels::default()) }
    }

    /// `ticket` must be below 2^48.
    #[inline]
    pub fn push(&mut self, length: usize, cost: usize, score: f64, ticket: u64) {
        let longest = (1 << LENGTH_BITS) - 1;
        let long = (if self.order == Order::Df { length } else { cost } as u128).min(longest);
        let priority = match self.order {
            Order::Bf => (longest - long) << u64::BITS | rank(score),
            Order::Df => long << u64::BITS | rank(score),
            Order::Heuristic => rank(score) << LENGTH_BITS | (longest - long),
        };
        let key = priority << TICKET_BITS | u128::from(flip(ticket.into()));
        match &mut self.keys {
            Keys::Heap(heap) => heap.push(key),
            Keys::Levels(levels) => levels.next_level.push(key),
        }
    }

    /// Replaces `tickets` with up to `most` from the front. They are all of one level unless the
    /// order is best-first.
    pub fn take(&mut self, most: usize, tickets: &mut Vec<u64>) {
        tickets.clear();
        let heap = match &mut self.keys {
            Keys::Levels(levels) => return levels.take(most, tickets),
            Keys::Heap(heap) => heap,
        };
        let length = |key: &u128| key >> (u128::BITS - LENGTH_BITS);
        let first = heap.peek().map(length);
        while tickets.len() < most
            && (self.order == Order::Heuristic || heap.peek().map(length) == first)
        {
            let Some(key) = heap.pop() else { break };
            tickets.push(flip(key));
        }
    }

    /// Keeps only the first `width` tickets.
    pub fn narrow_to(&mut self, width: Option<usize>) {
        if let (Keys::Heap(heap), Some(width)) = (&mut self.keys, width)
            && heap.len() > width
        {
            *heap = std::iter::from_fn(|| heap.pop()).take(width).collect();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drained(mut queue: Queue, items: impl IntoIterator<Item = (usize, f64)>) -> Vec<u64> {
        (0..)
            .zip(items)
            .for_each(|(ticket, (length, score))| queue.push(length, length, score, ticket));
        let (mut all, mut batch) = (Vec::new(), vec![0]);
        while !batch.is_empty() {
            queue.take(7, &mut batch);
            all.extend(&batch);
        }
        all
    }

    #[test]
    fn each_order_ranks_length_and_score_its_own_way() {
        let items = [(2, -3.0), (3, 5.0), (2, 0.5), (3, -1.0), (2, 0.5)];
        let orders = [Order::Bf, Order::Df, Order::Heuristic];
        let expected = [[2, 4, 0, 1, 3], [1, 3, 2, 4, 0], [1, 2, 4, 3, 0]];
        assert_eq!(orders.map(|order| drained(Queue::new(order), items)), expected);
    }

    #[test]
    fn a_level_comes_out_as_it_would_from_the_heap() {
        let items = (0..3000).map(|n| (2, f64::from(n * 7919 % 101)));
        assert_eq!(
            drained(Queue::by_levels(), items.clone()),
            drained(Queue::new(Order::Bf), items)
        );
    }
}
