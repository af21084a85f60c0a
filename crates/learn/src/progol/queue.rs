//! The order in which waiting clauses are refined.

use std::collections::BinaryHeap;

use ulearn_task::Search as Order;

/// Items by length and score. Of equals, the earliest comes first.
pub(super) struct Queue<T> {
    order: Order,
    /// Each key is the length and the score, arranged by the order, and then the item's position.
    keys: BinaryHeap<u128>,
    items: Vec<Option<T>>,
}

/// A number that rises with the float.
fn rank(score: f64) -> u128 {
    let bits = score.to_bits();
    u128::from(if score.is_sign_negative() { !bits } else { bits | 1 << 63 })
}

impl<T> Queue<T> {
    const POSITION_BITS: u32 = 40;
    const LENGTH_BITS: u32 = 24;

    pub fn new(order: Order) -> Self {
        Queue { order, keys: BinaryHeap::new(), items: Vec::new() }
    }

    #[inline]
    pub fn push(&mut self, length: usize, score: f64, item: T) {
        let longest = (1 << Self::LENGTH_BITS) - 1;
        let long = (length as u128).min(longest);
        let priority = match self.order {
            Order::Bf => (longest - long) << u64::BITS | rank(score),
            Order::Df => long << u64::BITS | rank(score),
            Order::Heuristic => rank(score) << Self::LENGTH_BITS | (longest - long),
        };
        self.keys.push((priority << Self::POSITION_BITS) + Self::flip(self.items.len() as u128));
        self.items.push(Some(item));
    }

    /// Between a position and its field in a key, in either direction.
    fn flip(bits: u128) -> u128 {
        !bits & ((1 << Self::POSITION_BITS) - 1)
    }

    /// The next item, if there is one and `wanted` holds of it.
    #[inline]
    pub fn pop_if(&mut self, wanted: impl FnOnce(&T) -> bool) -> Option<T> {
        let item =
            self.items[Self::flip(*self.keys.peek()?) as usize].take_if(|item| wanted(item))?;
        self.keys.pop();
        Some(item)
    }

    /// Forgets every item of which `keep` does not hold.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.keys.retain(|&key| {
            self.items[Self::flip(key) as usize].take_if(|item| !keep(item)).is_none()
        });
    }

    /// Keeps only the first `width` items.
    pub fn narrow_to(&mut self, width: Option<usize>) {
        if let Some(width) = width.filter(|&width| self.keys.len() > width) {
            self.keys = std::iter::from_fn(|| self.keys.pop()).take(width).collect();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_order_ranks_length_and_score_its_own_way() {
        let drained = |order| {
            let mut queue = Queue::new(order);
            for (length, score, name) in
                [(2, -3.0, 'a'), (3, 5.0, 'b'), (2, 0.5, 'c'), (3, -1.0, 'd'), (2, 0.5, 'e')]
            {
                queue.push(length, score, name);
            }
            std::iter::from_fn(|| queue.pop_if(|_| true)).collect::<String>()
        };
        assert_eq!(
            [Order::Bf, Order::Df, Order::Heuristic].map(drained),
            ["ceabd", "bdcea", "bceda"]
        );
    }
}
