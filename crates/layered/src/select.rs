//! Choosing among candidate rules, on examples that their learner was not given.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use ulearn_task::Diagnostics;

use super::deck::Deck;
use super::probe::{Probe, Trace};
use super::rules::Candidate;

/// A rule is refused if one that matched at random would do as well this often.
const MOST_CHANCE: f64 = 0.01;

/// What a set of rules does to some examples.
#[derive(Clone, Copy, Default)]
struct Effect {
    mended: u64,
    broken: u64,
}

impl Effect {
    fn gain(self) -> i64 {
        self.mended as i64 - self.broken as i64
    }

    /// Whether it mends more than it breaks, and more than luck would when a share `error` of the
    /// examples is wrong. Chernoff's bound stands in for the binomial tail.
    fn is_real(self, error: f64) -> bool {
        let all = (self.mended + self.broken) as f64;
        let term = |count: u64, chance: f64| match count {
            0 => 0.0,
            _ => count as f64 * (count as f64 / all / chance).ln(),
        };
        // A theory that is mostly wrong is no reason to doubt a rule that is mostly right.
        let error = error.min(0.25);
        self.gain() > 0
            && term(self.mended, error) + term(self.broken, 1.0 - error) >= -MOST_CHANCE.ln()
    }
}

/// The outcome of a trial.
pub(super) struct Selection {
    /// The positions of the candidates that earned a place, the most useful first.
    pub chosen: Vec<usize>,
    /// The errors that the theory makes without them.
    pub errors_before: u64,
}

/// Whether an example is missed, and the candidates that would change its label.
fn affected(trace: &mut Trace, candidates: &[Candidate]) -> (bool, Vec<usize>) {
    let remedies = trace.is_missed().then(|| trace.remedies());
    let matching = candidates.iter().enumerate().filter(|&(number, rule)| {
        let bears = match &remedies {
            Some(needed) => !needed.is_empty() && needed.iter().all(|it| rule.sites.contains(it)),
            None => trace.guards(&rule.sites),
        };
        bears && trace.matches_candidate(number)
    });
    (remedies.is_some(), matching.map(|(number, _)| number).collect())
}

/// Picks greedily by the errors saved on `ranks`. Examples that the same candidates match are
/// counted together, so memory does not grow with their number.
pub(super) fn select(
    probe: &Probe,
    candidates: &[Candidate],
    deck: &Deck,
    ranks: Range<u64>,
) -> Result<Selection, Diagnostics> {
    let (mut groups, mut errors_before) = (BTreeMap::<Vec<usize>, Effect>::new(), 0);
    deck.deal(ranks.clone(), |cards| {
        let examples = cards.par_iter().map(|card| &card.example);
        for (is_missed, matching) in probe.map(examples, |trace| affected(trace, candidates)) {
            errors_before += u64::from(is_missed);
            if !matching.is_empty() {
                let effect = groups.entry(matching).or_default();
                *(if is_missed { &mut effect.mended } else { &mut effect.broken }) += 1;
            }
        }
        ranks.end
    })?;

    let error = errors_before as f64 / (ranks.end - ranks.start) as f64;
    let mut chosen = Vec::new();
    loop {
        let mut effects = vec![Effect::default(); candidates.len()];
        for (matching, group) in &groups {
            for &number in matching {
                effects[number].mended += group.mended;
                effects[number].broken += group.broken;
            }
        }
        let real = (0..candidates.len()).filter(|&number| effects[number].is_real(error));
        let cost = |&number: &usize| (-effects[number].gain(), candidates[number].clause.length());
        let Some(best) = real.min_by_key(cost) else {
            return Ok(Selection { chosen, errors_before });
        };
        chosen.push(best);
        groups.retain(|matching, _| !matching.contains(&best));
    }
}
