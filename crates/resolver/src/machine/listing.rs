//! The index of the clauses that a proof has asserted. A clause that does not match costs no step,
//! so it must cost next to no time.

use std::collections::BTreeSet;

use smallvec::{SmallVec, smallvec};

use super::heap::Heap;
use crate::store::{Cell, mix};

/// The most symbols of a head that are indexed, and how deep they may lie.
const MOST_PLACES: usize = 24;
const DEEPEST: u8 = 3;

/// The path of the head itself.
const ROOT: u64 = 0;
/// The keys under which every clause is listed at the root, and under which a clause is listed at
/// a place whose arguments are not.
const EVERY: Cell = Cell::NIL;
const UNLISTED: Cell = Cell::NONE;

#[derive(Clone, Copy)]
struct Place {
    /// A hash of the argument positions that lead here. A collision only adds candidates.
    path: u64,
    key: Cell,
    parent: u8,
    depth: u8,
    has_unlisted: bool,
}

/// The outermost symbols of a head or a goal, in order of depth.
pub(super) struct Outline(SmallVec<[Place; 4]>);

impl Outline {
    /// Unless it `is_deep`, it stops at the arguments.
    pub fn new(heap: &Heap, head: Cell, is_deep: bool) -> Outline {
        let root = Place { path: ROOT, key: EVERY, parent: 0, depth: 0, has_unlisted: false };
        let mut places: SmallVec<[Place; 4]> = smallvec![root];
        let mut terms: SmallVec<[Cell; 8]> = smallvec![head];
        let mut at = 0;
        while let Some(&term) = terms.get(at) {
            let (Place { path, depth, .. }, parent) = (places[at], at as u8);
            let arity = if term.is_compound() { term.arity() } else { 0 };
            let is_opened = depth < if is_deep { DEEPEST } else { 1 };
            let listed = if is_opened { arity.min(MOST_PLACES - places.len()) } else { 0 };
            places[at].has_unlisted = listed < arity;
            for position in 0..listed {
                let (arg, path) = (heap.arg(term, position), mix(path, position as u64 + 1));
                places.push(Place {
                    path,
                    key: heap.key(arg),
                    parent,
                    depth: depth + 1,
                    has_unlisted: false,
                });
                terms.push(arg);
            }
            at += 1;
        }
        Outline(places)
    }

    /// The memory that it and its entries take, beyond what every clause is charged.
    pub fn extra_bytes(&self) -> usize {
        64 * self.0.len().saturating_sub(4)
    }

    fn entries(&self) -> impl Iterator<Item = (u64, Cell)> {
        let unlisted =
            self.0.iter().filter(|place| place.has_unlisted).map(|it| (it.path, UNLISTED));
        self.0.iter().map(|place| (place.path, place.key)).chain(unlisted)
    }
}

/// Clause numbers, under the path and the key of each place in their heads.
#[derive(Default)]
pub(super) struct Listing(BTreeSet<(u64, Cell, i64)>);

impl Listing {
    pub fn insert(&mut self, head: &Outline, number: i64) {
        self.0.extend(head.entries().map(|(path, key)| (path, key, number)));
    }

    pub fn remove(&mut self, head: &Outline, number: i64) {
        for (path, key) in head.entries() {
            self.0.remove(&(path, key, number));
        }
    }

    fn under(&self, path: u64, key: Cell, from: i64) -> impl Iterator<Item = &i64> {
        self.0.range((path, key, from)..=(path, key, i64::MAX)).map(|entry| &entry.2)
    }

    pub fn all(&self) -> impl Iterator<Item = &i64> {
        self.under(ROOT, EVERY, i64::MIN)
    }

    /// The first clause from `from` on that might match the goal. Each bound place leaps to the
    /// next clause that it allows, until they all agree.
    pub fn next(&self, goal: &Outline, from: i64) -> Option<i64> {
        let mut from = *self.under(ROOT, EVERY, from).next()?;
        loop {
            let start = from;
            for place in goal.0.iter().skip(1).filter(|place| place.key != Cell::ANY) {
                let parent = |it: &Place| (it.depth > 0).then(|| &goal.0[usize::from(it.parent)]);
                let above = std::iter::successors(parent(place), |it| parent(it));
                let open = above.flat_map(|it| [(it.path, Cell::ANY), (it.path, UNLISTED)]);
                let mut least = None;
                for (path, key) in
                    [(place.path, place.key), (place.path, Cell::ANY)].into_iter().chain(open)
                {
                    least =
                        least.into_iter().chain(self.under(path, key, from).next().copied()).min();
                    if least == Some(from) {
                        break;
                    }
                }
                from = least?;
            }
            if from == start {
                return Some(from);
            }
        }
    }
}
