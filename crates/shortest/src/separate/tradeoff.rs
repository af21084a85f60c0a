//! Choosing clauses so that literals, missed positives and covered negatives are fewest together.

use rayon::prelude::*;

use super::cover::Offer;
use super::relaxation::{Column, Estimate, Prices};
use crate::bits::{self, Bits};
use crate::effort::Effort;

/// Local search has as many rounds as scan about this many words of covers, within these limits.
const SCANNED_WORDS: usize = 1 << 26;
const ROUNDS: (usize, usize) = (8, 300);
const OFFERS_PER_JOB: usize = 2_048;

/// Some offers, and what they cost.
#[derive(Clone)]
struct Selection {
    chosen: Vec<usize>,
    missed: Bits,
    wrong: Bits,
    cost: usize,
}

impl Selection {
    fn of(
        offers: &[Offer],
        examples: (usize, usize),
        chosen: impl Iterator<Item = usize>,
    ) -> Selection {
        let (missed, wrong) = (bits::of(examples.0, 0..examples.0), bits::empty(examples.1));
        let none = Selection { chosen: Vec::new(), missed, wrong, cost: examples.0 };
        chosen.fold(none, |selection, at| selection.with(offers, at))
    }

    #[inline]
    fn cost_with(&self, offer: &Offer) -> usize {
        self.cost + offer.length + bits::count_minus(offer.negatives, &self.wrong)
            - bits::count_and(offer.positives, &self.missed)
    }

    /// The first of the offers that lower the cost most, if any does.
    fn best_addition(&self, offers: &[Offer], banned: &[usize]) -> Option<usize> {
        let missed = Vec::from_iter(self.missed.iter().copied().enumerate().filter(|it| it.1 != 0));
        let best_of = |(chunk, some): (usize, &[Offer])| {
            let mut best = (self.cost, usize::MAX);
            for (at, offer) in (chunk * OFFERS_PER_JOB..).zip(some) {
                let mended =
                    missed.iter().map(|&(at, word)| (offer.positives[at] & word).count_ones());
                let at_least = self.cost + offer.length - mended.sum::<u32>() as usize;
                if at_least < best.0 && !banned.contains(&at) {
                    best =
                        best.min((at_least + bits::count_minus(offer.negatives, &self.wrong), at));
                }
            }
            best
        };
        let best = offers.par_chunks(OFFERS_PER_JOB).enumerate().map(best_of).min();
        best.filter(|best| best.0 < self.cost).map(|best| best.1)
    }

    fn with(&self, offers: &[Offer], at: usize) -> Selection {
        Selection {
            chosen: self.chosen.iter().copied().chain([at]).collect(),
            missed: bits::minus(&self.missed, offers[at].positives),
            wrong: bits::or(&self.wrong, offers[at].negatives),
            cost: self.cost_with(&offers[at]),
        }
    }
}

/// A selection of at most `most` offers that costs less than `ceiling`, found by local search.
pub(super) fn good(
    offers: &[Offer],
    examples: (usize, usize),
    (ceiling, most): (usize, usize),
    effort: &mut Effort,
) -> Option<(Vec<usize>, usize)> {
    let mut best = Selection::of(offers, examples, [].into_iter());
    let (mut current, mut state) = (best.clone(), 1u64);
    let mut random = |below: usize| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % below
    };
    let words = offers.len() * examples.0.div_ceil(64);
    let rounds = (SCANNED_WORDS / words.max(1)).clamp(ROUNDS.0, ROUNDS.1);
    for _ in 0..offers.len().min(rounds) {
        let dropped: Vec<usize> = (0..=random(3))
            .filter_map(|_| current.chosen.get(random(current.chosen.len().max(1))).copied())
            .collect();
        let mut next = Selection::of(
            offers,
            examples,
            current.chosen.iter().copied().filter(|at| !dropped.contains(at)),
        );
        let mut banned = &dropped[..];
        while next.chosen.len() < most && effort.spend(1 + offers.len() as u64 / 64) {
            let Some(at) = next.best_addition(offers, banned) else { break };
            next = next.with(offers, at);
            banned = &dropped[..banned.len().min(1)];
        }
        if next.cost < best.cost {
            best = next.clone();
        }
        if next.cost <= current.cost + random(3) && next.cost <= best.cost + 4 {
            current = next;
        }
    }
    (best.cost < ceiling).then_some((best.chosen, best.cost))
}

/// The cheapest selection of at most `most` offers, if it costs less than `ceiling`.
pub(super) fn best(
    offers: &[Offer],
    examples: (usize, usize),
    (ceiling, most): (usize, usize),
    effort: &mut Effort,
) -> Option<(Vec<usize>, usize)> {
    let none = Selection::of(offers, examples, [].into_iter());
    let mut solver = Solver { offers, ceiling, most, best: None, effort };
    let live = solver.undominated();
    solver.solve(&none, live, None);
    Some((solver.best?, solver.ceiling))
}

/// The rounds of tuning for the first bound, and for each later one.
const FIRST_ROUNDS: usize = 600;
const LATER_ROUNDS: usize = 40;
/// The most tolls. Negatives beyond that are left out of the bound, which only weakens it.
const MOST_TOLLS: usize = 1 << 22;
/// A margin far above the rounding error in a bound.
const ROUNDING: f64 = 0.05;
/// How many offers each one is compared with, for dominance.
const RIVALS: usize = 2_048;

/// Prices, and the examples that they are for.
struct Priced {
    positives: Vec<usize>,
    negatives: Vec<usize>,
    prices: Prices,
}

struct Solver<'a> {
    offers: &'a [Offer<'a>],
    ceiling: usize,
    most: usize,
    best: Option<Vec<usize>>,
    effort: &'a mut Effort,
}

impl Solver<'_> {
    /// The offers that cannot be swapped, at no loss, for one that is better by itself.
    fn undominated(&mut self) -> Vec<usize> {
        let worth = |o: &Offer| {
            bits::count(o.positives) as i64 - (o.length + bits::count(o.negatives)) as i64
        };
        let mut order: Vec<usize> = (0..self.offers.len()).collect();
        order.sort_by_cached_key(|&at| -worth(&self.offers[at]));
        let mut kept: Vec<usize> = Vec::new();
        for at in order {
            let offer = &self.offers[at];
            let dominates = |&other: &usize| {
                let other = &self.offers[other];
                let lost = other.length + bits::count_minus(offer.positives, other.positives);
                lost <= offer.length
                    && lost + bits::count_minus(other.negatives, offer.negatives) <= offer.length
            };
            if !self.effort.spend(1) || !kept.iter().take(RIVALS).any(dominates) {
                kept.push(at);
            }
        }
        kept
    }

    /// Finds the best way to add some of `live` to the selection.
    fn solve(&mut self, selection: &Selection, mut live: Vec<usize>, inherited: Option<&Priced>) {
        if selection.cost < self.ceiling {
            (self.ceiling, self.best) = (selection.cost, Some(selection.chosen.clone()));
        }
        let certain = selection.cost - bits::count(&selection.missed);
        let mut own: Option<Priced> = None;
        while selection.chosen.len() < self.most && self.effort.spend(1) {
            live.retain(|&at| {
                let Offer { length, positives, negatives } = self.offers[at];
                bits::count_and(positives, &selection.missed) > length
                    && certain + length + bits::count_minus(negatives, &selection.wrong)
                        < self.ceiling
            });
            if live.is_empty() {
                return;
            }
            let earlier = own.as_ref().or(inherited);
            let rounds = if earlier.is_some() { LATER_ROUNDS } else { FIRST_ROUNDS };
            let (columns, mut priced) = self.relax(selection, &live, earlier);
            let fixed = selection.cost - priced.positives.len();
            let goal = self.ceiling as f64 - 1.0 - fixed as f64 + ROUNDING;
            let Estimate { floor, slack, usage } =
                priced.prices.tune(&columns, goal, rounds, self.effort);
            let mut hopeful: Vec<usize> = (0..live.len())
                .filter(|&at| floor + f64::from(slack[at].max(0.0)) <= goal)
                .collect();
            hopeful.sort_by(|&a, &b| {
                usage[a].total_cmp(&usage[b]).then(slack[b].total_cmp(&slack[a]))
            });
            live = hopeful.into_iter().map(|at| live[at]).collect();
            let Some(likeliest) = live.pop() else { return };
            self.solve(&selection.with(self.offers, likeliest), live.clone(), Some(&priced));
            own = Some(priced);
        }
    }

    /// The offers, cut down to the examples that are still at stake, and starting prices for those.
    fn relax(
        &self,
        selection: &Selection,
        live: &[usize],
        earlier: Option<&Priced>,
    ) -> (Vec<Column>, Priced) {
        let offers = || live.iter().map(|&at| &self.offers[at]);
        let reached = offers().fold(bits::minus(&selection.missed, &selection.missed), |all, o| {
            bits::or(&all, o.positives)
        });
        let risked = offers().fold(selection.wrong.clone(), |all, o| bits::or(&all, o.negatives));
        let positives: Vec<usize> =
            bits::members(&bits::and(&reached, &selection.missed)).collect();
        let mut negatives: Vec<usize> =
            bits::members(&bits::minus(&risked, &selection.wrong)).collect();
        negatives
            .retain(|n| earlier.is_none_or(|earlier| earlier.negatives.binary_search(n).is_ok()));
        negatives.truncate(MOST_TOLLS / positives.len());
        let within = |set: &[u64], all: &[usize]| {
            bits::members(set).flat_map(|e| all.binary_search(&e)).map(|at| at as u32).collect()
        };
        let column = |o: &Offer| Column {
            length: o.length as f32,
            positives: within(o.positives, &positives),
            negatives: within(o.negatives, &negatives),
        };
        let columns: Vec<Column> = offers().map(column).collect();
        let among = |some: &[usize], all: &[usize]| {
            some.iter().flat_map(|e| all.binary_search(e)).collect::<Vec<_>>()
        };
        let prices = match earlier {
            Some(old) => old
                .prices
                .restricted(&among(&positives, &old.positives), &among(&negatives, &old.negatives)),
            None => Prices::new(&columns, positives.len(), negatives.len()),
        };
        (columns, Priced { positives, negatives, prices })
    }
}
