//! Choosing clauses so that literals, missed positives and covered negatives are fewest together.

use super::cover::Offer;
use crate::shortest::bits::{self, Bits};
use crate::shortest::effort::Effort;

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
    for _ in 0..offers.len().min(300) {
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
            let allowed = (0..offers.len()).filter(|at| !banned.contains(at));
            match allowed.map(|at| (next.cost_with(&offers[at]), at)).min() {
                Some((cost, at)) if cost < next.cost => next = next.with(offers, at),
                _ => break,
            }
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
    fn go(
        offers: &[Offer],
        s: &Selection,
        rest: &[usize],
        most: usize,
        best: &mut (Option<Vec<usize>>, usize),
        effort: &mut Effort,
    ) {
        if s.cost < best.1 {
            *best = (Some(s.chosen.clone()), s.cost);
        }
        if s.chosen.len() == most || !effort.spend(1) {
            return;
        }
        let live: Vec<usize> = rest
            .iter()
            .copied()
            .filter(|&at| bits::count_and(offers[at].positives, &s.missed) > offers[at].length)
            .collect();
        let gain: usize = live
            .iter()
            .map(|&at| bits::count_and(offers[at].positives, &s.missed) - offers[at].length)
            .sum();
        if s.cost.saturating_sub(gain.min(bits::count(&s.missed))) >= best.1 {
            return;
        }
        for i in 0..live.len() {
            go(offers, &s.with(offers, live[i]), &live[i + 1..], most, best, effort);
        }
    }
    let mut best = (None, ceiling);
    go(
        offers,
        &Selection::of(offers, examples, [].into_iter()),
        &(0..offers.len()).collect::<Vec<_>>(),
        most,
        &mut best,
        effort,
    );
    Some((best.0?, best.1))
}
