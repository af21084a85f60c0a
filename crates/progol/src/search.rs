//! The search beneath one bottom clause.
//!
//! Open nodes are expanded in batches whose sizes depend only on how far the search has come.
//! Every node of a batch sees the best clause as it stood before the batch, and the results are
//! merged in order. So a batch may run on any number of threads with the same outcome.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use ulearn_coverage::saturation::Bottom;
use ulearn_coverage::{Counts, Cover, Session, Worker};
use ulearn_syntax::{Clause, Var};
use ulearn_task::{Diagnostic, Search as Order};

use super::judge::{Judge, Merit};
use super::node::{Bar, Expansion, Family, Standing};
use super::queue::Queue;
use super::run::Run;

/// A batch is this share of the nodes expanded so far, so that pruning never lags by much.
const BATCH_DIVISOR: usize = 8;
const LARGEST_BATCH: usize = 1 << 14;
const PIECES_PER_THREAD: usize = 8;
/// A ticket is a family's number, and then this many bits for a child's place in it.
const CHILD_BITS: u32 = 20;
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
    queue: Queue,
    #[expect(clippy::vec_box, reason = "families are made on other threads, and never moved")]
    families: Vec<Box<Family>>,
    best: Option<Found>,
    tried: u64,
    expanded: usize,
    fault: Option<Diagnostic>,
}

/// What came of one open node.
struct Expanded {
    tried: u64,
    /// Nothing, for the many that have no child to keep or refine.
    family: Option<Box<Family>>,
}

impl Frontier {
    fn merit(&self) -> Option<Merit> {
        self.best.as_ref().map(|best| best.merit)
    }

    /// Takes in an expansion, as far as `nodes` candidates in all.
    #[inline]
    fn merge(&mut self, Expanded { tried, family }: Expanded, nodes: u64) {
        let allowed = nodes.saturating_sub(self.tried);
        self.tried += tried;
        self.expanded += usize::from(tried > 0);
        let Some(mut family) = family else { return };
        self.fault = self.fault.take().or(family.fault.take());
        for (number, found) in family.improvements.drain(..) {
            if number <= allowed && Some(found.merit) > self.merit() {
                self.best = Some(found);
            }
        }
        let first = (self.families.len() as u64) << CHILD_BITS;
        for (ticket, open) in (first..first + (1 << CHILD_BITS)).zip(&family.open) {
            self.queue.push(open.length, open.cost(), open.score, ticket);
        }
        self.families.push(family);
    }

    /// A share of the nodes expanded so far, but not many more than `nodes` seems to leave room for.
    fn batch_size(&self, nodes: u64) -> usize {
        let each = self.tried / self.expanded as u64;
        let room = ((nodes - self.tried) / each / 2).min(LARGEST_BATCH as u64) as usize;
        (self.expanded / BATCH_DIVISOR).min(room).max(1)
    }

    fn into_result(self, cut_short: bool) -> Searched {
        if self.families.len() > LARGEST_BATCH {
            self.families.into_par_iter().for_each(drop);
        }
        Searched { best: self.best, cut_short, fault: self.fault }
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
        let judge = judge.under_head(cover.counts(), run.least_share(cover.counts()));
        let screens_children =
            run.bias.hooks.prune || settings.newvars.is_some() || settings.language.is_some();
        let search = Search { run, bottom, judge, screens_children };
        let mut frontier = Frontier {
            queue: match (settings.search, settings.openlist) {
                (Order::Bf, None) if run.bias.prior.is_uniform() => Queue::by_levels(),
                (order, _) => Queue::new(order),
            },
            families: Vec::new(),
            best: None,
            tried: 0,
            expanded: 0,
            fault: bottom.fault.clone(),
        };
        let mut expansion = search.expand_root(&mut worker, body, cover, among)?;
        frontier
            .merge(Expanded { tried: expansion.tried, family: expansion.family() }, settings.nodes);

        let (mut batch, mut time_each, mut started) = (Vec::new(), Duration::ZERO, Instant::now());
        while frontier.tried < settings.nodes
            && !run.control.cancel.is_requested()
            && watch(frontier.best.is_some() && frontier.tried > LONG_SEARCH).is_continue()
        {
            frontier.queue.narrow_to(settings.openlist);
            let size = settings.openlist.map_or_else(|| frontier.batch_size(settings.nodes), |_| 1);
            frontier.queue.take(size, &mut batch);
            let standing =
                Standing { best: frontier.merit(), sweeps: frontier.expanded < settings.sweeps };
            let (size, mut threads) = (batch.len() as u32, 1);
            if size == 0 {
                return Ok(frontier.into_result(false));
            } else if size > 1 && time_each * size > WORTH_SHARING && run.may_share() {
                drop(worker);
                threads = rayon::current_num_threads();
                let results: Vec<_> = (batch.par_iter())
                    .with_max_len(batch.len().div_ceil(PIECES_PER_THREAD * threads))
                    .map_init(
                        || (session.worker(), Expansion::default()),
                        |(worker, expansion), &ticket| {
                            search.redeem(worker, &frontier, ticket, standing, expansion)
                        },
                    )
                    .collect();
                worker = session.worker();
                for result in results {
                    if frontier.tried < settings.nodes {
                        frontier.merge(result.map_err(|error| *error)?, settings.nodes);
                    }
                }
            } else {
                for &ticket in &batch {
                    if frontier.tried < settings.nodes {
                        let result =
                            search.redeem(&mut worker, &frontier, ticket, standing, &mut expansion);
                        frontier.merge(result.map_err(|error| *error)?, settings.nodes);
                    }
                }
            }
            let now = Instant::now();
            time_each = (now - std::mem::replace(&mut started, now)) * threads as u32 / size;
        }
        Ok(frontier.into_result(true))
    }

    /// Expands the open node that `ticket` stands for, if it can still lead to a better clause.
    #[inline]
    fn redeem(
        &self,
        worker: &mut Worker,
        frontier: &Frontier,
        ticket: u64,
        standing: Standing,
        expansion: &mut Expansion,
    ) -> Result<Expanded, Box<Diagnostic>> {
        let family = &frontier.families[(ticket >> CHILD_BITS) as usize];
        let open = &family.open[(ticket % (1 << CHILD_BITS)) as usize];
        let (best, length, surcharge) = (standing.best, open.length + 1, open.surcharge);
        let bar = match expansion.bar {
            Some(bar) if (bar.length, bar.surcharge, bar.best) == (length, surcharge, best) => bar,
            _ => *expansion.bar.insert(self.bar(best, length, surcharge)),
        };
        if open.counts.positives < bar.to_win {
            return Ok(Expanded { tried: 0, family: None });
        }
        self.expand(worker, &family.node, open, Bar { sweeps: standing.sweeps, ..bar }, expansion)?;
        Ok(Expanded { tried: expansion.tried, family: expansion.family() })
    }
}
