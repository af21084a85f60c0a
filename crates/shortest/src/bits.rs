//! Dense bitsets as slices of words. Both operands of an operation have the same length.
//!
//! A `FixedBitSet` owns its words, but here a level's many small sets lie in one table. With
//! fixedbitset 0.5, callgrind counted 15% more instructions on Popper's `iggp-rps-next-score`, 12% more
//! on `noisy-zendo2-10` and 4% fewer on `zendo2`, each at `effort` = 300000.

use smallvec::SmallVec;
use ulearn_coverage::ones;

/// An owned bitset.
pub(super) type Bits = SmallVec<[u64; 4]>;

/// The empty set, with room for `len` members.
pub(super) fn empty(len: usize) -> Bits {
    SmallVec::from_elem(0, len.div_ceil(64))
}

/// The set of these members, with room for `len`.
pub(super) fn of(len: usize, members: impl IntoIterator<Item = usize>) -> Bits {
    let mut set = empty(len);
    members.into_iter().for_each(|member| insert(&mut set, member));
    set
}

/// The members, in rising order.
#[inline]
pub(super) fn members(set: &[u64]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().flat_map(|(index, &word)| ones(word).map(move |bit| index * 64 + bit))
}

#[inline]
pub(super) fn insert(set: &mut [u64], member: usize) {
    set[member / 64] |= 1 << (member % 64);
}

#[inline]
pub(super) fn remove(set: &mut [u64], member: usize) {
    set[member / 64] &= !(1 << (member % 64));
}

#[inline]
pub(super) fn contains(set: &[u64], member: usize) -> bool {
    set[member / 64] >> (member % 64) & 1 != 0
}

#[inline]
pub(super) fn is_empty(set: &[u64]) -> bool {
    set.iter().all(|&word| word == 0)
}

#[inline]
pub(super) fn count(set: &[u64]) -> usize {
    set.iter().map(|word| word.count_ones() as usize).sum()
}

#[inline]
pub(super) fn meet(left: &[u64], right: &[u64]) -> bool {
    left.iter().zip(right).any(|(l, r)| l & r != 0)
}

#[inline]
pub(super) fn is_subset(left: &[u64], right: &[u64]) -> bool {
    left.iter().zip(right).all(|(l, r)| l & !r == 0)
}

#[inline]
pub(super) fn and(left: &[u64], right: &[u64]) -> Bits {
    left.iter().zip(right).map(|(l, r)| l & r).collect()
}

#[inline]
pub(super) fn or(left: &[u64], right: &[u64]) -> Bits {
    left.iter().zip(right).map(|(l, r)| l | r).collect()
}

#[inline]
pub(super) fn minus(left: &[u64], right: &[u64]) -> Bits {
    left.iter().zip(right).map(|(l, r)| l & !r).collect()
}

#[inline]
pub(super) fn count_and(left: &[u64], right: &[u64]) -> usize {
    left.iter().zip(right).map(|(l, r)| (l & r).count_ones() as usize).sum()
}

#[inline]
pub(super) fn count_minus(left: &[u64], right: &[u64]) -> usize {
    left.iter().zip(right).map(|(l, r)| (l & !r).count_ones() as usize).sum()
}

/// Whether `left` and `right` have the same members of `within`.
#[inline]
pub(super) fn agree(within: &[u64], left: &[u64], right: &[u64]) -> bool {
    within.iter().zip(left).zip(right).all(|((w, l), r)| w & (l ^ r) == 0)
}
