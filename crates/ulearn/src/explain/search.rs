//! Why the search did not settle on a clause that the settings accept.

use ulearn_learner::LearnError;
use ulearn_model::Counts;
use ulearn_progol::{Found, Inspection, Progol};
use ulearn_syntax::{Atom, Clause, Term};
use ulearn_task::Mention;

use super::Reason;
use super::modes::{are_alike, embeds, written};
use super::verdict::Case;

/// How many seeds are tried for one whose bottom clause holds the clause.
const MOST_SEEDS: usize = 64;

impl Case<'_> {
    /// Looks at the search from the first of `seeds` that could lead to the clause.
    pub(super) fn search(
        &self,
        seeds: &[Term],
        names: &[Atom],
        score: Option<f64>,
    ) -> Result<Reason, LearnError> {
        let seeds = &seeds[..seeds.len().min(MOST_SEEDS)];
        // The constants of a lazy literal are not in any bottom clause.
        let is_lazy = |goal: &Term| {
            goal.predicate().is_some_and(|p| self.problem.bias.hooks.lazy.contains(&p))
        };
        let body: Vec<Term> =
            self.clause.body.iter().filter(|goal| !is_lazy(goal)).cloned().collect();
        let (mut furthest, mut merged_in) = (0, None);
        for seed in seeds.iter().take_while(|_| !self.control.cancel.is_requested()) {
            let inspection = Progol.inspect(self.problem, seed, self.control)?;
            let holds = |length: usize, distinct| {
                let start =
                    Clause { head: self.clause.head.clone(), body: body[..length].to_vec() };
                inspection
                    .bottoms
                    .iter()
                    .any(|bottom| embeds(&start, bottom, distinct) != Some(false))
            };
            let beaten = inspection
                .best
                .as_ref()
                .is_some_and(|best| score.is_none_or(|score| best.score() >= score));
            if holds(body.len(), true) {
                return Ok(self.passed_over(seed, &inspection, beaten, score));
            }
            match (furthest + 1..=body.len()).find(|length| !holds(*length, false)) {
                Some(length) => furthest = length - 1,
                None if holds(body.len(), false) => merged_in = merged_in.or(Some(seed)),
                None => {}
            }
        }

        let tried = match seeds {
            [seed] => format!("the bottom clause of {seed}"),
            _ => format!(
                "the bottom clause of any of the first {} positives that it covers",
                seeds.len()
            ),
        };
        Ok(match (merged_in, body.get(furthest)) {
            (Some(seed), _) => Reason::new(
                "splitvars",
                format!(
                    "two of its variables have one value in {seed}, and it is not beneath {tried}"
                ),
                format!(
                    "add a positive in which they differ, or {}",
                    Mention::set("splitvars", true)
                ),
            ),
            (None, literal) => Reason::new(
                "recall",
                format!(
                    "`{}` is not in {tried}",
                    written(literal.unwrap_or(&self.clause.head), names)
                ),
                format!(
                    "raise its mode's recall, or use a constant that the mode's call gives; {} shows them",
                    Mention::Bottom
                ),
            ),
        })
    }

    /// Why the search from a seed did not end with the clause, though its bottom clause holds it.
    fn passed_over(
        &self,
        seed: &Term,
        inspection: &Inspection,
        beaten: bool,
        score: Option<f64>,
    ) -> Reason {
        let settings = self.problem.settings;
        let from = format!("from the seed {seed}");
        match inspection.best.as_ref().filter(|_| beaten) {
            Some(best) if are_alike(&best.clause, self.clause) => Reason::new(
                "covered",
                format!(
                    "it is the best clause {from}, but clauses learned earlier had covered that seed or its other positives"
                ),
                Mention::set("strategy", "induce_max"),
            ),
            Some(best) => outscored(best, &from, score),
            None if inspection.cut_short => {
                let nodes = settings.nodes;
                let message = format!(
                    "it is beyond the node limit: the search {from} stopped after {nodes} candidates"
                );
                Reason::setting("nodes", message, nodes.saturating_mul(10))
            }
            None if settings.openlist.is_some() => {
                Reason::setting("openlist", format!("it fell outside the beam {from}"), "inf")
            }
            None => Reason::setting(
                "explore",
                format!("the search {from} ended without reaching it"),
                true,
            ),
        }
    }
}

fn outscored(best: &Found, from: &str, score: Option<f64>) -> Reason {
    let Counts { positives, negatives } = best.counts;
    let verb = if Some(best.score()) == score { "matched" } else { "outscored" };
    let (score, clause) = ((best.score() * 1000.0).round() / 1000.0, &best.clause);
    let message = format!(
        "it is {verb} {from} by a clause that scores {score} (positives {positives}, negatives {negatives}): {clause}"
    );
    Reason::new("score", message, "add examples that tell the two apart, or change `evalfn`")
}
