//! Weighted set cover, by branch and bound.

use indexmap::IndexSet;

use crate::bits::{self, Bits};
use crate::effort::Effort;

/// A clause as the combiners see it.
#[derive(Clone, Copy)]
pub(super) struct Offer<'a> {
    pub length: usize,
    pub positives: &'a [u64],
    pub negatives: &'a [u64],
}

/// The offers of least total length, under `ceiling` and at most `most` in number, that cover
/// `wanted`. If the effort runs out, the best found by then.
pub(super) fn cheapest(
    offers: &[Offer],
    wanted: &[u64],
    (ceiling, most): (usize, usize),
    effort: &mut Effort,
) -> Option<Vec<usize>> {
    let mut solver = Solver { offers, ceiling, most, chosen: Vec::new(), best: None, effort };
    solver.solve(wanted, 0, (0..offers.len()).collect());
    solver.best
}

struct Solver<'a> {
    offers: &'a [Offer<'a>],
    ceiling: usize,
    most: usize,
    chosen: Vec<usize>,
    best: Option<Vec<usize>>,
    effort: &'a mut Effort,
}

/// An offer, cut down to the examples still to be covered.
struct Live {
    offer: usize,
    length: usize,
    covers: Bits,
}

impl Solver<'_> {
    fn solve(&mut self, wanted: &[u64], cost: usize, offers: Vec<usize>) {
        if bits::is_empty(wanted) {
            if cost < self.ceiling {
                (self.ceiling, self.best) = (cost, Some(self.chosen.clone()));
            }
            return;
        }
        if self.chosen.len() == self.most || !self.effort.spend(1 + offers.len() as u64 / 8) {
            return;
        }
        let (live, holders) = self.undominated(wanted, cost, &offers);
        let mut examples: Vec<usize> = bits::members(wanted).collect();
        examples.sort_by_key(|&example| holders[example].len());
        // Each example is given a price, and no offer's examples are worth more than its length.
        // A cover then costs the sum of the prices, plus the slack of the offers in it.
        let mut slack: Vec<usize> = live.iter().map(|offer| offer.length).collect();
        let mut floor = cost;
        for &example in &examples {
            let Some(price) = holders[example].iter().map(|&at| slack[at]).min() else { return };
            holders[example].iter().for_each(|&at| slack[at] -= price);
            floor += price;
        }
        let sole = examples.iter().filter(|&&it| holders[it].len() == 1).map(|&it| holders[it][0]);
        let forced = IndexSet::<usize>::from_iter(sole);
        if forced.len() > 1 && floor < self.ceiling {
            return self.take_all(wanted, cost, &live, &forced);
        }
        let affordable = |example: &&usize| {
            holders[**example].iter().filter(|&&at| floor + slack[at] < self.ceiling).count()
        };
        let Some(&rarest) = examples.iter().min_by_key(affordable) else { return };
        let mut branches = holders[rarest].clone();
        branches.sort_by_key(|&at| (slack[at], usize::MAX - bits::count(&live[at].covers)));
        for at in branches {
            if floor + slack[at] >= self.ceiling {
                break;
            }
            // Later branches do without this offer.
            slack[at] = usize::MAX / 2;
            let others = (0..live.len()).filter(|&other| floor + slack[other] < self.ceiling);
            let others = others.map(|other| live[other].offer).collect();
            self.chosen.push(live[at].offer);
            self.solve(&bits::minus(wanted, &live[at].covers), cost + live[at].length, others);
            self.chosen.pop();
        }
    }

    /// Goes on with offers that any cover must have.
    fn take_all(&mut self, wanted: &[u64], cost: usize, live: &[Live], forced: &IndexSet<usize>) {
        let (before, forced) = (self.chosen.len(), forced.iter().map(|&at| &live[at]));
        if before + forced.len() <= self.most {
            self.chosen.extend(forced.clone().map(|it| it.offer));
            let rest =
                forced.clone().fold(Bits::from(wanted), |rest, it| bits::minus(&rest, &it.covers));
            let cost = cost + forced.map(|it| it.length).sum::<usize>();
            self.solve(&rest, cost, live.iter().map(|it| it.offer).collect());
            self.chosen.truncate(before);
        }
    }

    /// The offers that no other does the work of, and for each example those of them that cover it.
    fn undominated(
        &self,
        wanted: &[u64],
        cost: usize,
        offers: &[usize],
    ) -> (Vec<Live>, Vec<Vec<usize>>) {
        let cut = |&offer: &usize| {
            let Offer { length, positives, .. } = self.offers[offer];
            Live { offer, length, covers: bits::and(positives, wanted) }
        };
        let useful =
            |live: &Live| cost + live.length < self.ceiling && !bits::is_empty(&live.covers);
        let mut all: Vec<Live> = offers.iter().map(cut).filter(useful).collect();
        all.sort_by_cached_key(|live| (live.length, usize::MAX - bits::count(&live.covers)));
        let (mut kept, mut holders) = (Vec::<Live>::new(), vec![Vec::new(); wanted.len() * 64]);
        for live in all {
            let rivals: &[usize] =
                bits::members(&live.covers).next().map_or(&[], |it| &holders[it]);
            if !rivals.iter().any(|&better| bits::is_subset(&live.covers, &kept[better].covers)) {
                bits::members(&live.covers).for_each(|example| holders[example].push(kept.len()));
                kept.push(live);
            }
        }
        (kept, holders)
    }
}
