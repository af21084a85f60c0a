//! The search beneath one bottom clause.
//!
//! Open nodes are expanded in batches whose sizes depend only on how far the search has come.
//! Every node of a batch sees the best clause as it stood before the batch, and the results are
//! merged in order. So a batch may run on any number of threads with the same outcome.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use ulearn_coverage::{Counts, Cover, Session, Worker};
use ulearn_syntax::{Clause, Var};
use ulearn_task::{Diagnostic, Search as Order};

use super::bottom::Bottom;
use super::judge::{Judge, Merit};
use super::node::{Bar, Expansion, Node, Open};
use super::queue::Queue;
use super::run::Run;

/// A batch is this share of the nodes expanded so far, so that pruning never lags by much.
const BATCH_DIVISOR: usize = 8;
const LARGEST_BATCH: usize = 4096;
const PIECES_PER_THREAD: usize = 8;
const SWEEP_AFTER: usize = 32;
/// A batch that is expected to be quicker than this is not worth waking another thread for.
const WORTH_SHARING: Duration = Duration::from_micros(300);

/// Past this many candidates, a search has enough work for other threads to share.
const LONG_SEARCH: u64 = 25_000;

/// Is asked between batches whether to go on. It is told whether the search is a long one that is
/// already sure to give a clause.
pub(super) type Watch<'a> = &'a (dyn Fn(bool) -> ControlFlow<()> + Sync);

/// Lets a search run to its end.
pub(super) const UNWATCHED: Watch = &|_| ControlFlow::Continue(());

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
    /// The first call of the user's that did not finish, in saturation or in the search.
    pub fault: Option<Diagnostic>,
}

/// What stays fixed during a search.
pub(super) struct Search<'a> {
    pub run: &'a Run<'a>,
    pub bottom: &'a Bottom,
    pub judge: Judge,
    /// Whether a child must pass a hook or a limit before its cover is looked at.
    pub screens_children: bool,
}

/// What the search has found, and has yet to refine.
struct Frontier {
    queue: Queue<Open>,
    best: Option<Found>,
    /// The bar that was last worked out, which most nodes share with the one before.
    bar: Bar,
    tried: u64,
    expanded: usize,
    fault: Option<Diagnostic>,
}

impl Frontier {
    fn count(&mut self, tried: u64) {
        self.tried += tried;
        self.expanded += 1;
    }

    fn merit(&self) -> Option<Merit> {
        self.best.as_ref().map(|best| best.merit)
    }
}

impl<'a> Search<'a> {
    /// Searches for the best clause, counting the examples of `among`. It gives up early, with a
    /// meaningless result, once `watch` says so.
    pub fn run(
        run: &'a Run<'a>,
        session: &Session,
        bottom: &'a Bottom,
        judge: Judge,
        among: &Cover,
        watch: Watch,
    ) -> Result<Searched, Diagnostic> {
        let (settings, mut worker) = (run.settings, session.worker());
        let (body, cover) = worker.start(&bottom.head, among);
        let judge = judge.under_head(cover.counts(), run.least_share(bottom.seed));
        let screens_children =
            run.bias.hooks.prune || settings.newvars.is_some() || settings.language.is_some();
        let search = Search { run, bottom, judge, screens_children };
        let queue = Queue::new(settings.search);
        let mut frontier = Frontier {
            queue,
            best: None,
            bar: search.bar(None, 2),
            tried: 0,
            expanded: 0,
            fault: bottom.fault.clone(),
        };
        let (mut nodes, mut batch) = (Vec::new(), Vec::new());
        let mut expansion = search.expand_root(&mut worker, body, cover, among)?;
        search.merge(&mut expansion, &mut frontier, &mut nodes);

        let (mut time_each, mut started) = (Duration::ZERO, Instant::now());
        while frontier.tried < settings.nodes && !run.control.cancel.is_requested() {
            if watch(frontier.best.is_some() && frontier.tried > LONG_SEARCH).is_break() {
                break;
            }
            search.next_batch(&mut frontier, &mut batch);
            let (size, mut threads) = (batch.len() as u32, 1);
            if size == 0 {
                return Ok(Searched {
                    best: frontier.best,
                    cut_short: false,
                    fault: frontier.fault,
                });
            } else if size > 1 && time_each * size > WORTH_SHARING && run.may_share() {
                drop(worker);
                let expansions = search.expand_in_parallel(session, &nodes, &mut batch);
                (worker, threads) = (session.worker(), rayon::current_num_threads() as u32);
                for expansion in expansions {
                    if frontier.tried < settings.nodes {
                        match expansion {
                            Expanded::Barren { tried } => frontier.count(tried),
                            Expanded::Fruitful(expansion) => {
                                search.merge(&mut (*expansion)?, &mut frontier, &mut nodes)
                            }
                        }
                    }
                }
            } else {
                for (open, bar) in batch.drain(..) {
                    if frontier.tried < settings.nodes {
                        search.expand(&mut worker, &nodes, open, bar, &mut expansion)?;
                        search.merge(&mut expansion, &mut frontier, &mut nodes);
                    }
                }
            }
            let now = Instant::now();
            time_each = (now - std::mem::replace(&mut started, now)) * threads / size;
        }
        Ok(Searched { best: frontier.best, cut_short: true, fault: frontier.fault })
    }

    fn expand_in_parallel(
        &self,
        session: &Session,
        nodes: &[Node],
        batch: &mut Vec<(Open, Bar)>,
    ) -> Vec<Expanded> {
        let expand = |(worker, expansion): &mut (Worker, Expansion), (open, bar)| match self
            .expand(worker, nodes, open, bar, expansion)
        {
            Ok(())
                if expansion.open.is_empty()
                    && expansion.improvements.is_empty()
                    && expansion.fault.is_none() =>
            {
                Expanded::Barren { tried: expansion.tried }
            }
            result => Expanded::Fruitful(Box::new(result.map(|()| std::mem::take(expansion)))),
        };
        let piece = batch.len().div_ceil(PIECES_PER_THREAD * rayon::current_num_threads());
        let tools = || (session.worker(), Expansion::default());
        batch.par_drain(..).with_max_len(piece).map_init(tools, expand).collect()
    }

    /// Takes the next open nodes that could still lead to a better clause. They are all of one
    /// length unless the order is best-first.
    fn next_batch(&self, frontier: &mut Frontier, batch: &mut Vec<(Open, Bar)>) {
        let (settings, best) = (self.run.settings, frontier.merit());
        frontier.queue.narrow_to(settings.openlist);
        let size = match settings.openlist {
            Some(_) => 1,
            None => (frontier.expanded / BATCH_DIVISOR).clamp(1, LARGEST_BATCH),
        };
        let any_length = settings.search == Order::Heuristic;
        let mut passed_over = 0;
        while batch.len() < size
            && let Some(open) = frontier.queue.pop_if(|next| {
                any_length || batch.first().is_none_or(|(first, _)| first.length == next.length)
            })
        {
            if frontier.bar.length != open.length + 1 || frontier.bar.best != best {
                frontier.bar = self.bar(best, open.length + 1);
            }
            let bar = Bar { sweeps: frontier.expanded < settings.sweeps, ..frontier.bar };
            if open.counts.positives >= bar.to_win {
                batch.push((open, bar));
                continue;
            }
            passed_over += 1;
            // Many hopeless nodes in a row are quicker to sweep out than to pop.
            if passed_over == SWEEP_AFTER {
                frontier.queue.retain(|other| {
                    other.length < open.length || other.counts.positives >= bar.to_win
                });
            }
        }
    }

    /// Takes in what an expansion found, and leaves it ready to be used again.
    #[inline]
    fn merge(&self, expansion: &mut Expansion, frontier: &mut Frontier, nodes: &mut Vec<Node>) {
        let allowed = self.run.settings.nodes.saturating_sub(frontier.tried);
        frontier.count(expansion.tried);
        if let Some(fault) = expansion.fault.take() {
            frontier.fault.get_or_insert(fault);
        }
        if !expansion.improvements.is_empty() {
            for (number, found) in expansion.improvements.drain(..) {
                if number <= allowed && Some(found.merit) > frontier.merit() {
                    frontier.best = Some(found);
                }
            }
        }
        if !expansion.open.is_empty() {
            for open in expansion.open.drain(..) {
                frontier.queue.push(
                    open.length,
                    open.score,
                    Open { parent: nodes.len() as u32, ..open },
                );
            }
            nodes.push(expansion.node.clone());
        }
    }
}

/// An expansion on its way from another thread.
enum Expanded {
    Barren { tried: u64 },
    Fruitful(Box<Result<Expansion, Diagnostic>>),
}
