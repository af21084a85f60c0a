//! Looking into one search, to say why it gave what it gave.

use ulearn_coverage::Counts;
use ulearn_learner::{Control, LearnError, Problem};
use ulearn_syntax::{Clause, Term};
use ulearn_task::{Diagnostic, EvalFn, Example, Settings};

use super::Progol;
use super::judge::Judge;
use super::run::{Run, Shared};
use super::search::{Found, UNWATCHED};

/// The search from one seed, with no clause learned yet.
#[derive(Clone, Debug)]
pub struct Inspection {
    /// The seed's bottom clause under each head mode that it fits.
    pub bottoms: Vec<Clause>,
    /// The clause that the search returns.
    pub best: Option<Found>,
    /// Whether `nodes` ended the search with candidates left to try.
    pub cut_short: bool,
    /// The first saturation call that did not finish.
    pub saturation_fault: Option<Diagnostic>,
}

/// The task's scoring function, for any `evalfn` but `user`.
#[derive(Clone, Copy, Debug)]
pub struct Scoring(pub(super) Judge);

impl Scoring {
    /// For a training set of this size, of which the clause's bare head covers `head`.
    pub fn new(settings: &Settings, training: Counts, head: Counts) -> Self {
        Scoring(Judge::new(settings, training).under_head(head, 0))
    }

    /// The score of a clause with this cover and this cost under the prior.
    pub fn score(&self, counts: Counts, cost: usize) -> f64 {
        self.0.score(counts, cost)
    }

    /// Each setting that rules such a clause out, with the reason.
    pub fn objections(&self, counts: Counts, cost: usize) -> Vec<(&'static str, String)> {
        let (judge, score) = (&self.0, self.score(counts, cost));
        let Counts { positives, negatives } = counts;
        let accuracy = positives as f64 / (positives + negatives).max(1) as f64;
        let Judge { noise, minpos, minacc, minright, .. } = *judge;
        let mut objections = Vec::new();
        let mut object =
            |holds: bool, setting, why| objections.extend(holds.then_some((setting, why)));
        let why = format!("it covers more negatives than `noise` = {noise} allows");
        object(negatives > noise, "noise", why);
        let why = format!("it covers fewer positives than the {minpos} that are required");
        object(positives < minpos, "minpos", why);
        let why = format!("its accuracy, {accuracy:.2}, is below `minacc` = {minacc}");
        object(accuracy < minacc, "minacc", why);
        let why = format!("it labels fewer examples rightly than `minright` = {minright} asks");
        object(judge.share_right(counts) < minright, "minright", why);
        let evalfn = judge.evalfn;
        if evalfn == EvalFn::User || judge.is_worthwhile(score, counts) {
            return objections;
        }
        if let Some(least) = judge.minscore.filter(|&least| score < least) {
            let why = format!("its score, {score:.2}, is below `minscore` = {least}");
            objections.push(("minscore", why));
        } else if objections.is_empty() {
            let why = format!("under `evalfn` = {evalfn} it is no better than having no clause");
            objections.push(("evalfn", why));
        }
        objections
    }
}

impl Progol {
    /// Saturates `atom` and searches beneath it. It need not be one of the examples, and counts as
    /// one only if it is.
    pub fn inspect(
        &self,
        problem: &Problem,
        atom: &Term,
        control: &Control,
    ) -> Result<Inspection, LearnError> {
        let mut examples = super::examples_for(problem, control)?;
        let training: Vec<usize> = (0..examples.len()).collect();
        let seed = examples.iter().position(|example| example.positive && example.atom == *atom);
        let seed = seed.unwrap_or_else(|| {
            examples.push(Example { atom: atom.clone(), positive: true });
            examples.len() - 1
        });
        let coverage = problem.coverage(&examples, control);
        let shared = Shared::new(&coverage, false);
        let run = Run::new(&shared, problem, &training, control)?;
        let bottoms = run.bottoms(&run.assumptions()?, seed)?;
        let attempt = run.attempt_beneath(&bottoms, seed, run.judge, &run.remaining, UNWATCHED)?;
        Ok(Inspection {
            bottoms: bottoms.iter().map(|bottom| bottom.to_clause(&coverage)).collect(),
            best: attempt.best,
            cut_short: attempt.cut_short,
            saturation_fault: attempt.fault,
        })
    }
}
