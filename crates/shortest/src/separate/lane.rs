//! One thread's share of a pass.
//!
//! Every thread walks the short bodies, and the first to reach a longer one searches the *branch*
//! beneath it. What a branch finds and spends counts only from the branch [`LAG`] places later. So
//! all threads walk alike, and the result does not depend on how many there are.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use hashbrown::HashMap;

use super::pool::Found;
use crate::bits::Bits;
use crate::bodies::Draft;
use crate::effort::Effort;

/// Threads can run this many branches ahead of a slow one.
const LAG: usize = 96;

/// Says which clauses are wanted, and takes them. Its answers must depend only on what it has kept.
pub(super) trait Collector {
    /// Whether the clauses that it keeps lower its limits.
    const PRUNES: bool = true;
    /// The most bytes of clauses that one branch holds for it.
    const BRANCH_BYTES: usize = usize::MAX;

    /// Whether a clause that it wants rules out all that are as long and cover no other positive.
    fn uses_dominance(&self) -> bool {
        false
    }

    /// Hears that a clause that it wanted was dropped for lack of room.
    fn overflow(&mut self) {}

    /// The greatest length at which a clause that covers these positives, or only some of them,
    /// could be wanted.
    fn longest_useful(&mut self, positives: &[u64]) -> usize;

    /// Whether a clause of this length and cover is wanted.
    fn wants(&mut self, length: usize, positives: &[u64], negatives: &[u64]) -> bool;

    /// Takes a clause that is wanted.
    fn keep(&mut self, clause: Found);
}

/// What came of a branch.
#[derive(Default)]
struct Searched {
    effort: u64,
    /// Each clause, with the effort that the branch had taken by then.
    clauses: Mutex<Vec<(u64, Found)>>,
    /// The effort that it had taken when it first had no room for a clause.
    full: Option<u64>,
}

type Branch = Arc<OnceLock<Searched>>;

/// The branches of a pass that some thread has reached.
#[derive(Default)]
pub(super) struct Branches(Mutex<Vec<Branch>>);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no panic can happen under this lock")
}

/// The branch that a thread is searching.
struct Own {
    branch: Branch,
    /// The effort of the walk before it, and that with the branches that are known to be done.
    before: u64,
    start: u64,
    clauses: Vec<(u64, Found)>,
    full: Option<u64>,
    /// The shortest of them with each cover.
    lengths: HashMap<(Bits, Bits), usize>,
}

impl Drop for Own {
    /// After a panic, the other threads must not wait for ever.
    fn drop(&mut self) {
        self.branch.get_or_init(Searched::default);
    }
}

/// What a thread does with the extensions of a body.
pub(super) enum Turn {
    /// They are no branch, or part of the one that it is in.
    Walk,
    /// They are its branch, which it must then [leave](Lane::leave).
    Search,
    Skip,
}

pub(super) struct Lane<'a, C> {
    collector: &'a mut C,
    form: usize,
    /// The length at which branches start.
    pub split: usize,
    branches: &'a Branches,
    /// Whether its collector is the one that outlasts the pass.
    pub is_first: bool,
    passed: usize,
    /// The branches that do not count yet, each with the effort of the walk up to it.
    pending: VecDeque<(Branch, u64)>,
    /// The effort of those that do.
    counted: u64,
    own: Option<Own>,
}

impl<'a, C: Collector> Lane<'a, C> {
    pub fn new(collector: &'a mut C, form: usize, split: usize, branches: &'a Branches) -> Self {
        let (passed, pending, counted, own) = Default::default();
        Lane { collector, form, split, branches, is_first: true, passed, pending, counted, own }
    }

    /// As [`Collector::longest_useful`], with what its own branch has found.
    #[inline]
    pub fn longest_useful(&mut self, positives: &[u64]) -> usize {
        let limit = self.collector.longest_useful(positives);
        let own = self.own.iter().filter(|_| self.collector.uses_dominance());
        Found::undercut(own.flat_map(|own| &own.clauses).map(|it| &it.1), positives, limit)
    }

    /// Takes a clause of the language.
    pub fn take(&mut self, draft: &Draft, positives: &[u64], negatives: &[u64], effort: &Effort) {
        if !self.collector.wants(draft.length(), positives, negatives) {
            return;
        }
        let clause = Found::new(self.form, draft, positives, negatives);
        let Some(own) = &mut self.own else { return self.collector.keep(clause) };
        if own.clauses.len() * clause.bytes() > C::BRANCH_BYTES {
            own.full.get_or_insert(effort.spent - own.start);
            return;
        }
        let shortest =
            own.lengths.entry((positives.into(), negatives.into())).or_insert(usize::MAX);
        if clause.length < *shortest {
            *shortest = clause.length;
            own.clauses.push((effort.spent - own.start, clause));
        }
    }

    /// Says what to do beneath a body of this length.
    #[inline]
    pub fn enter(&mut self, length: usize, effort: &mut Effort) -> Turn {
        if length < self.split || self.own.is_some() { Turn::Walk } else { self.reach(effort) }
    }

    fn reach(&mut self, effort: &mut Effort) -> Turn {
        if self.pending.len() == LAG {
            self.count_oldest(effort);
        }
        if effort.is_over() {
            return Turn::Skip;
        }
        let mut branches = lock(&self.branches.0);
        let is_new = branches.len() == self.passed;
        branches.extend(is_new.then(Branch::default));
        let branch = Arc::clone(&branches[self.passed]);
        drop(branches);
        self.passed += 1;
        self.pending.push_back((Arc::clone(&branch), effort.spent - self.counted));
        if !is_new {
            return Turn::Skip;
        }
        // This only stops the branch sooner where its finds could not count.
        let (before, done) = (effort.spent, self.pending.iter().filter_map(|it| it.0.get()));
        effort.spent += done.map(|searched| searched.effort).sum::<u64>();
        let (clauses, full, lengths) = Default::default();
        self.own = Some(Own { branch, before, start: effort.spent, clauses, full, lengths });
        Turn::Search
    }

    pub fn leave(&mut self, effort: &mut Effort) {
        let mut own = self.own.take().expect("a branch was entered");
        let clauses = Mutex::new(std::mem::take(&mut own.clauses));
        own.branch.get_or_init(|| Searched {
            effort: effort.spent - own.start,
            clauses,
            full: own.full,
        });
        effort.spent = own.before;
    }

    /// Keeps what one thread would have found in that branch before its effort ran out.
    fn count_oldest(&mut self, effort: &mut Effort) {
        let Some((branch, walked)) = self.pending.pop_front() else { return };
        let searched = branch.wait();
        let clauses = match (C::PRUNES, self.is_first) {
            (true, _) => lock(&searched.clauses).clone(),
            (false, true) => std::mem::take(&mut *lock(&searched.clauses)),
            (false, false) => Vec::new(),
        };
        let is_in_time = |spent: u64| walked + self.counted + spent <= effort.limit;
        if searched.full.is_some_and(is_in_time) {
            self.collector.overflow();
        }
        for (spent, clause) in clauses {
            if is_in_time(spent)
                && self.collector.wants(clause.length, &clause.positives, &clause.negatives)
            {
                self.collector.keep(clause);
            }
        }
        self.counted += searched.effort;
        effort.spent += searched.effort;
    }

    /// Waits for the other threads' branches, and counts them.
    pub fn finish(&mut self, effort: &mut Effort) {
        while self.is_first && !self.pending.is_empty() {
            self.count_oldest(effort);
        }
        // How far past the limit the branches ran depends on the threads.
        if self.passed > 0 {
            effort.spent = effort.spent.min(effort.limit.saturating_add(1));
        }
    }
}
