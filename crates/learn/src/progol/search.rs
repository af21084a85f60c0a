//! The search beneath one bottom clause.
//!
//! Open nodes are expanded in batches whose sizes depend only on how far the search has come.
//! Every node of a batch sees the best clause as it stood before the batch, and the results are
//! merged in order. So a batch may run on any number of threads with the same outcome.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use ulearn_coverage::{Counts, Cover, Session, Worker};
use ulearn_syntax::{Clause, Var};
use ulearn_task::{Diagnostic, Search as Order};

use super::bottom::Bottom;
use super::expand::{Expansion, Node, Open};
use super::judge::{Judge, Merit};
use super::run::Run;

/// A batch is this share of the nodes expanded so far, so that pruning never lags by much.
const BATCH_DIVISOR: usize = 8;
const LARGEST_BATCH: usize = 512;
/// A batch that is expected to be quicker than this is not worth waking another thread for.
const WORTH_SHARING: Duration = Duration::from_micros(300);

/// The best clause of a search.
#[derive(Clone, Debug)]
pub struct Found {
    /// The clause.
    pub clause: Clause,
    /// What it covers of the examples that the search counted.
    pub counts: Counts,
    pub(super) merit: Merit,
    /// The head variables that are bound whenever it is called.
    pub(super) inputs: Vec<Var>,
}

impl Found {
    /// Its score.
    pub fn score(&self) -> f64 {
        self.merit.score
    }
}

/// How a search ended.
#[derive(Clone, Debug, Default)]
pub(super) struct Searched {
    pub best: Option<Found>,
    /// Whether `nodes` ended it with candidates left to try.
    pub cut_short: bool,
}

/// An open node's place in the queue. The greatest is refined first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Priority(f64, f64, Reverse<u64>);

impl Priority {
    /// `arrival` breaks ties in favour of the earlier node.
    pub fn new(order: Order, length: usize, score: f64, arrival: u64) -> Self {
        let (first, second) = match order {
            Order::Bf => (-(length as f64), score),
            Order::Df => (length as f64, score),
            Order::Heuristic => (score, -(length as f64)),
        };
        Priority(first, second, Reverse(arrival))
    }
}

/// An item ordered by its priority alone.
pub(super) struct Queued<T>(pub Priority, pub T);

impl<T> Ord for Queued<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.partial_cmp(&other.0).unwrap_or(Ordering::Equal)
    }
}

impl<T> PartialOrd for Queued<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Queued<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Queued<T> {}

/// Keeps the best `width` items of a queue.
pub(super) fn narrow_to_beam<T>(queue: &mut BinaryHeap<Queued<T>>, width: Option<usize>) {
    if let Some(width) = width.filter(|&width| queue.len() > width) {
        *queue = std::iter::from_fn(|| queue.pop()).take(width).collect();
    }
}

/// What stays fixed during a search.
pub(super) struct Search<'a> {
    pub run: &'a Run<'a>,
    pub bottom: &'a Bottom,
    pub judge: Judge,
}

/// What the search has found, and has yet to refine.
#[derive(Default)]
struct Frontier {
    queue: BinaryHeap<Queued<Open>>,
    best: Option<Found>,
    tried: u64,
    expanded: usize,
}

impl Frontier {
    fn merit(&self) -> Option<Merit> {
        self.best.as_ref().map(|best| best.merit)
    }
}

impl<'a> Search<'a> {
    /// Searches for the best clause, counting the examples of `among`. It gives up early, with a
    /// meaningless result, once `abandoned` says so.
    pub fn run(
        run: &'a Run<'a>,
        session: &Session,
        bottom: &'a Bottom,
        judge: Judge,
        among: &Cover,
        abandoned: &(dyn Fn() -> bool + Sync),
    ) -> Result<Searched, Diagnostic> {
        let mut worker = session.worker();
        let (body, cover) = worker.start(&bottom.head, among);
        let judge = judge.under_head(cover.counts(), run.least_share(bottom.seed));
        let search = Search { run, bottom, judge };
        let (mut frontier, mut nodes) = (Frontier::default(), Vec::new());
        let root = search.expand_root(&mut worker, body, cover, among)?;
        search.merge(root, &mut frontier, &mut nodes);

        let mut time_each = Duration::ZERO;
        while frontier.tried < run.settings.nodes
            && !abandoned()
            && !run.control.cancel.is_requested()
        {
            narrow_to_beam(&mut frontier.queue, run.settings.openlist);
            let batch = search.next_batch(&mut frontier);
            let (best, size, started) = (frontier.merit(), batch.len() as u32, Instant::now());
            if size == 0 {
                return Ok(Searched { best: frontier.best, cut_short: false });
            } else if size > 1 && time_each * size > WORTH_SHARING && run.may_share() {
                drop(worker);
                let expand = |worker: &mut Worker, open| search.expand(worker, &nodes, open, best);
                let expansions: Vec<_> =
                    batch.into_par_iter().map_init(|| session.worker(), expand).collect();
                worker = session.worker();
                for expansion in expansions {
                    if frontier.tried < run.settings.nodes {
                        search.merge(expansion?, &mut frontier, &mut nodes);
                    }
                }
                time_each = started.elapsed() * rayon::current_num_threads() as u32 / size;
            } else {
                for open in batch {
                    if frontier.tried < run.settings.nodes {
                        let expansion = search.expand(&mut worker, &nodes, open, best)?;
                        search.merge(expansion, &mut frontier, &mut nodes);
                    }
                }
                time_each = started.elapsed() / size;
            }
        }
        Ok(Searched { best: frontier.best, cut_short: true })
    }

    /// The next open nodes that could still lead to a better clause. They are all of one length
    /// unless the order is best-first.
    fn next_batch(&self, frontier: &mut Frontier) -> Vec<Open> {
        let settings = self.run.settings;
        let size = match settings.openlist {
            Some(_) => 1,
            None => (frontier.expanded / BATCH_DIVISOR).clamp(1, LARGEST_BATCH),
        };
        let mut batch: Vec<Open> = Vec::with_capacity(size);
        let mut least = (0, 0);
        while batch.len() < size
            && let Some(Queued(_, next)) = frontier.queue.peek()
            && (settings.search == Order::Heuristic
                || batch.first().is_none_or(|first| first.length == next.length))
            && let Some(Queued(_, open)) = frontier.queue.pop()
        {
            if least.0 != open.length {
                least =
                    (open.length, self.judge.least_positives(frontier.merit(), open.length + 1));
            }
            if open.positives >= least.1 {
                batch.push(open);
            }
        }
        batch
    }

    fn merge(&self, expansion: Expansion, frontier: &mut Frontier, nodes: &mut Vec<Node>) {
        let allowed = self.run.settings.nodes.saturating_sub(frontier.tried);
        for (number, found) in expansion.improvements {
            if number <= allowed && Some(found.merit) > frontier.merit() {
                frontier.best = Some(found);
            }
        }
        let (order, first) = (self.run.settings.search, frontier.tried);
        frontier.tried += expansion.tried;
        frontier.expanded += 1;
        if !expansion.open.is_empty() {
            for (arrival, (score, mut open)) in (first..).zip(expansion.open) {
                let priority = Priority::new(order, open.length, score, arrival);
                open.parent = nodes.len() as u32;
                frontier.queue.push(Queued(priority, open));
            }
            nodes.push(expansion.node);
        }
    }
}
