//! Beam search for conjunctions of the pool's parts.

use ulearn_features::{NEGATION_SIZE, Pool, Rule, Stratum, Sums, Test, weigh};

/// Of the rules that a search starts from, this many are refined.
const MOST_STARTS: usize = 16;

/// What a search looks for. It sees a rule as the two weights of its cover, its size in literals
/// and its number of tests. Starts with more of the first weight are refined first.
pub(crate) trait Aim {
    /// How good the rule is.
    fn worth(&self, sums: [f32; 2], size: f32, tests: f32) -> f32;
    /// How likely it is to lead to a good one.
    fn promise(&self, sums: [f32; 2], size: f32, tests: f32) -> f32;
    /// Whether it is worth refining, when the best so far is worth `best`.
    fn may_improve(&self, sums: [f32; 2], size: f32, tests: f32, best: f32) -> bool;
}

/// A rule, with the weights of its cover and its standing in some list.
struct Ranked {
    score: f32,
    sums: [f32; 2],
    rule: Rule,
}

/// The best few rules, best first. Of equals the first stays. Rules with the same weights almost
/// always have the same cover, so only the best of them is listed.
struct Shortlist {
    rules: Vec<Ranked>,
    room: usize,
    /// What a rule must beat to enter.
    bar: f32,
}

impl Shortlist {
    fn new(room: usize, bar: f32) -> Self {
        Shortlist { rules: Vec::new(), room, bar }
    }

    fn offer(&mut self, score: f32, sums: [f32; 2], rule: impl FnOnce() -> Option<Rule>) {
        if score <= self.bar
            || self.rules.iter().any(|listed| listed.sums == sums && listed.score >= score)
        {
            return;
        }
        let Some(rule) = rule() else { return };
        self.rules.retain(|listed| listed.sums != sums);
        let at = self.rules.partition_point(|listed| listed.score >= score);
        self.rules.insert(at, Ranked { score, sums, rule });
        self.rules.truncate(self.room);
        if self.rules.len() == self.room {
            self.bar = self.rules[self.room - 1].score;
        }
    }
}

/// The extent of a search.
#[derive(Clone, Copy)]
pub(crate) struct Beam {
    /// How many rules of each length are refined.
    pub width: usize,
    /// How many tests may be added.
    pub depth: usize,
    /// How many rules are wanted.
    pub results: usize,
    /// Whether tests may be negated.
    pub negation: bool,
    /// What a result must be worth more than.
    pub floor: f32,
}

impl Beam {
    /// The best rules among `starts` and their refinements, best first.
    pub fn search(
        self,
        pool: &Pool,
        strata: &[Stratum],
        aim: &impl Aim,
        starts: impl Iterator<Item = Rule>,
    ) -> Vec<Rule> {
        let mut best = Shortlist::new(self.results, self.floor);
        let mut level = Vec::new();
        for rule in starts {
            let sums = weigh(&pool.cover(&rule), strata);
            best.offer(aim.worth(sums, pool.size(&rule), rule.tests.len() as f32), sums, || {
                Some(rule.clone())
            });
            level.push(Ranked { score: sums[0], sums, rule });
        }
        level.sort_by(|left, right| right.score.total_cmp(&left.score));
        level.truncate(MOST_STARTS);

        let (mut sums, mut scores) = (Sums::default(), Vec::new());
        for depth in 1..=self.depth {
            let mut next =
                Shortlist::new(self.width, if depth < self.depth { f32::MIN } else { f32::MAX });
            for Ranked { sums: total, rule, .. } in level {
                let (size, tests) = (pool.size(&rule), rule.tests.len() as f32);
                let leader = best.rules.first().map_or(self.floor, |leader| leader.score);
                if !aim.may_improve(total, size, tests, leader) || pool.cancel.is_requested() {
                    continue;
                }
                pool.rows.sum(&pool.cover(&rule), strata, &mut sums);
                for negated in [false, true].into_iter().take(1 + usize::from(self.negation)) {
                    let children = Children { pool, parent: &rule, sums: &sums, negated };
                    children.offer(&mut best, &mut scores, |sums, added| {
                        aim.worth(sums, size + added, tests + 1.0)
                    });
                    children.offer(&mut next, &mut scores, |sums, added| {
                        aim.promise(sums, size + added, tests + 1.0)
                    });
                }
            }
            level = next.rules;
        }
        best.rules.into_iter().map(|ranked| ranked.rule).collect()
    }
}

/// The rules that add one test, of one sign, to `parent`.
struct Children<'a> {
    pool: &'a Pool<'a>,
    parent: &'a Rule,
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
        let (range, negated, total) =
            (self.pool.parts_for(self.parent), self.negated, self.sums.total);
        let (base, sign, extra) =
            if negated { (total, -1.0, NEGATION_SIZE) } else { ([0.0; 2], 1.0, 0.0) };
        let signed = |first: f32, second: f32| [base[0] + sign * first, base[1] + sign * second];
        let [firsts, seconds] = self.sums.parts.each_ref().map(|sums| &sums[range.clone()]);
        let parts = firsts.iter().zip(seconds).zip(&self.pool.lengths[range.clone()]);
        scores.clear();
        scores.extend(
            parts.map(|((&first, &second), length)| score(signed(first, second), length + extra)),
        );

        const RUN: usize = 32;
        for (run, scores) in scores.chunks(RUN).enumerate() {
            let bar = list.bar;
            if !scores.iter().fold(false, |passes, &score| passes | (score > bar)) {
                continue;
            }
            for (at, &score) in (run * RUN..).zip(scores).filter(|(_, score)| **score > bar) {
                let sums = signed(firsts[at], seconds[at]);
                if sums != total {
                    list.offer(score, sums, || {
                        let mut rule = self.parent.clone();
                        rule.tests.push(Test { part: (range.start + at) as u32, negated });
                        rule.tests.sort_unstable();
                        self.pool.has_room_for(&rule).then_some(rule)
                    });
                }
            }
        }
    }
}
