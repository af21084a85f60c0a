//! Beam search for conjunctions of the candidates.

use std::ops::Range;

use ulearn_features::{Conjunction, NEGATION_SIZE, Stratum, Sums, Test, weigh};

use crate::Training;

/// Of the conjunctions that a search starts from, this many are refined.
const MOST_STARTS: usize = 16;
/// Sums that differ by less than this share differ only by rounding.
const ROUNDING: f32 = 1e-6;

/// What a search looks for. It sees a conjunction as the two weights of its cover, its size in
/// literals and its number of tests. Starts with more of the first weight are refined first.
pub(crate) trait Aim {
    /// How good the conjunction is.
    fn worth(&self, sums: [f32; 2], size: f32, tests: f32) -> f32;
    /// How likely it is to lead to a good one.
    fn promise(&self, sums: [f32; 2], size: f32, tests: f32) -> f32;
    /// Whether it is worth refining, when the best so far is worth `best`.
    fn may_improve(&self, sums: [f32; 2], size: f32, tests: f32, best: f32) -> bool;
}

/// A conjunction, with the weights of its cover and its standing in some list.
struct Ranked {
    score: f32,
    sums: [f32; 2],
    conjunction: Conjunction,
}

/// The best few conjunctions, best first. Of equals the first stays. Those with the same weights
/// almost always have the same cover, so only the best of them is listed.
struct Shortlist {
    listed: Vec<Ranked>,
    room: usize,
    /// What must be beaten to enter.
    bar: f32,
}

impl Shortlist {
    fn new(room: usize, bar: f32) -> Self {
        Shortlist { listed: Vec::new(), room, bar }
    }

    fn offer(&mut self, score: f32, sums: [f32; 2], make: impl FnOnce() -> Option<Conjunction>) {
        if score <= self.bar || self.listed.iter().any(|it| it.sums == sums && it.score >= score) {
            return;
        }
        let Some(conjunction) = make() else { return };
        self.listed.retain(|it| it.sums != sums && it.conjunction != conjunction);
        let at = self.listed.partition_point(|it| it.score >= score);
        self.listed.insert(at, Ranked { score, sums, conjunction });
        self.listed.truncate(self.room);
        if self.listed.len() == self.room {
            self.bar = self.listed[self.room - 1].score;
        }
    }
}

/// The extent of a search.
#[derive(Clone, Copy)]
pub(crate) struct Beam {
    /// How many conjunctions of each length are refined.
    pub width: usize,
    /// How many tests may be added.
    pub depth: usize,
    /// How many conjunctions are wanted.
    pub results: usize,
    /// Whether tests may be negated.
    pub negation: bool,
    /// What a result must be worth more than.
    pub floor: f32,
}

impl Beam {
    /// The best among `starts` and their refinements, best first.
    pub fn search(
        self,
        training: &Training,
        strata: &[Stratum],
        aim: &impl Aim,
        starts: impl Iterator<Item = Conjunction>,
    ) -> Vec<Conjunction> {
        let candidates = training.candidates;
        let mut best = Shortlist::new(self.results, self.floor);
        let mut level = Vec::new();
        for conjunction in starts {
            let sums = weigh(&candidates.cover(&conjunction), strata);
            let (size, tests) = (candidates.size(&conjunction), conjunction.tests.len() as f32);
            best.offer(aim.worth(sums, size, tests), sums, || Some(conjunction.clone()));
            level.push(Ranked { score: sums[0], sums, conjunction });
        }
        level.sort_by(|left, right| right.score.total_cmp(&left.score));
        level.truncate(MOST_STARTS);

        let (mut sums, mut scores) = (Sums::default(), Vec::new());
        for depth in 1..=self.depth {
            let mut next =
                Shortlist::new(self.width, if depth < self.depth { f32::MIN } else { f32::MAX });
            for Ranked { sums: total, conjunction: parent, .. } in level {
                let (size, tests) = (candidates.size(&parent), parent.tests.len() as f32);
                let leader = best.listed.first().map_or(self.floor, |leader| leader.score);
                if !aim.may_improve(total, size, tests, leader) || training.cancel.is_requested() {
                    continue;
                }
                candidates.sum(&candidates.cover(&parent), strata, &mut sums);
                for negated in [false, true].into_iter().take(1 + usize::from(self.negation)) {
                    let children = Children { training, parent: &parent, sums: &sums, negated };
                    children.offer(&mut best, &mut scores, |sums, added| {
                        aim.worth(sums, size + added, tests + 1.0)
                    });
                    children.offer(&mut next, &mut scores, |sums, added| {
                        aim.promise(sums, size + added, tests + 1.0)
                    });
                }
            }
            level = next.listed;
        }
        best.listed.into_iter().map(|ranked| ranked.conjunction).collect()
    }
}

/// The conjunctions that add one test, of one sign, to `parent`.
struct Children<'a> {
    training: &'a Training<'a>,
    parent: &'a Conjunction,
    sums: &'a Sums,
    negated: bool,
}

impl Children<'_> {
    /// Scores them all in one loop without branches, and then offers the few that pass the bar.
    #[inline]
    fn offer(
        &self,
        list: &mut Shortlist,
        scores: &mut Vec<f32>,
        score: impl Fn([f32; 2], f32) -> f32,
    ) {
        if list.bar == f32::MAX {
            return;
        }
        let (candidates, negated, total) =
            (self.training.candidates, self.negated, self.sums.total);
        let Range { start, mut end } = candidates.heads()[self.parent.head].parts;
        if negated {
            end = end.min(candidates.negatable());
        }
        let (base, sign, extra) =
            if negated { (total, -1.0, NEGATION_SIZE) } else { ([0.0; 2], 1.0, 0.0) };
        let signed = |first: f32, second: f32| [base[0] + sign * first, base[1] + sign * second];
        let [firsts, seconds] = self.sums.parts.each_ref().map(|sums| &sums[start..end]);
        let parts = firsts.iter().zip(seconds).zip(&candidates.lengths()[start..end]);
        scores.clear();
        scores.extend(
            parts.map(|((&first, &second), length)| score(signed(first, second), length + extra)),
        );
        // Neighbouring thresholds would crowd everything else out of the list.
        for series in candidates.series().iter().filter(|series| series.end <= end) {
            let scores = &mut scores[series.start - start..series.end - start];
            let best = scores.iter().fold(f32::MIN, |best, &it| if it > best { it } else { best });
            let at =
                if best > list.bar { scores.iter().position(|it| *it == best) } else { continue };
            scores.fill(f32::MIN);
            at.into_iter().for_each(|at| scores[at] = best);
        }

        const RUN: usize = 32;
        let rounding = ROUNDING * (total[0].abs() + total[1].abs());
        for (run, scores) in scores.chunks(RUN).enumerate() {
            let bar = list.bar;
            if !scores.iter().fold(false, |passes, &score| passes | (score > bar)) {
                continue;
            }
            for (at, &score) in (run * RUN..).zip(scores).filter(|(_, score)| **score > bar) {
                let sums = signed(firsts[at], seconds[at]);
                if (sums[0] - total[0]).abs() + (sums[1] - total[1]).abs() > rounding {
                    list.offer(score, sums, || {
                        let mut child = self.parent.clone();
                        child.tests.push(Test { part: (start + at) as u32, negated });
                        child.tests.sort_unstable();
                        self.training.offer.admits(&child).then_some(child)
                    });
                }
            }
        }
    }
}
