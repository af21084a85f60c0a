//! Looking into one search, to say why it gave what it gave.

use ulearn_coverage::{Counts, Coverage};
use ulearn_syntax::{Clause, Term};
use ulearn_task::{Diagnostic, EvalFn, Example, Refine, Settings, counted};

use super::Progol;
use super::judge::Judge;
use super::run::{Run, Shared};
use super::search::{Found, UNWATCHED};
use crate::{Control, LearnError, Problem};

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
pub struct Scoring(Judge);

impl Scoring {
    /// For a training set of this size, of which the clause's bare head covers `head`.
    pub fn new(settings: &Settings, training: Counts, head: Counts) -> Self {
        Scoring(Judge::new(settings, training).under_head(head, 0))
    }

    /// The score of a clause with this cover and this many literals.
    pub fn score(&self, counts: Counts, length: usize) -> f64 {
        self.0.score(counts, length)
    }

    /// Each setting that rules such a clause out, with the reason.
    pub fn objections(&self, counts: Counts, length: usize) -> Vec<(&'static str, String)> {
        let (judge, score) = (&self.0, self.score(counts, length));
        let Counts { positives, negatives } = counts;
        let accuracy = positives as f64 / (positives + negatives).max(1) as f64;
        let mut objections = Vec::new();
        if negatives > judge.noise {
            objections.push((
                "noise",
                format!("it covers more negatives than `noise` = {} allows", judge.noise),
            ));
        }
        if positives < judge.minpos {
            objections.push((
                "minpos",
                format!("it covers fewer positives than the {} that are required", judge.minpos),
            ));
        }
        if accuracy < judge.minacc {
            objections.push((
                "minacc",
                format!("its accuracy, {accuracy:.2}, is below `minacc` = {}", judge.minacc),
            ));
        }
        match judge.minscore {
            _ if judge.evalfn == EvalFn::User || judge.is_worthwhile(score, counts) => {}
            Some(least) if score < least => {
                objections.push((
                    "minscore",
                    format!("its score, {score:.2}, is below `minscore` = {least}"),
                ));
            }
            _ if objections.is_empty() => {
                objections.push((
                    "evalfn",
                    format!(
                        "under `evalfn` = {} it is no better than having no clause",
                        judge.evalfn
                    ),
                ));
            }
            _ => {}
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
        let coverage =
            Coverage::new(problem.program, &examples, problem.settings.bound, &control.cancel);
        let shared = Shared::new(&coverage, true);
        let run = Run::new(&shared, problem, &training, control)?;
        let assumed = run.assumptions()?;
        let bottoms = run.bottoms(&mut coverage.session().worker(), &assumed, seed)?;
        let attempt = run.attempt(&assumed, seed, run.judge, &run.remaining, UNWATCHED)?;
        Ok(Inspection {
            bottoms: bottoms.iter().map(|bottom| bottom.to_clause(&coverage)).collect(),
            best: attempt.best,
            cut_short: attempt.cut_short,
            saturation_fault: attempt.fault,
        })
    }
}

impl Run<'_> {
    /// Why the first uncovered positive has no clause: the nearest miss, and the limits it ran into.
    pub(super) fn diagnose(&self) -> Result<Option<Diagnostic>, Diagnostic> {
        let first = self.remaining.positives.iter().next();
        let Some(seed) = first.filter(|_| !self.control.cancel.is_requested()) else {
            return Ok(None);
        };
        let (settings, atom) = (self.settings, &self.coverage().examples()[seed].atom);
        let opening = match self.remaining.positives.len() {
            1 => format!("no clause covers the positive {atom}"),
            count => format!("no clause covers {count} positives; the first is {atom}"),
        };
        let note = |why: &str, help: &str| {
            let note = Diagnostic::note(format!("{opening}{why}")).help(help.to_owned());
            Ok((!self.control.cancel.is_requested()).then_some(note))
        };

        let assumed = self.assumptions()?;
        let bottoms = self.bottoms(&mut self.coverage().session().worker(), &assumed, seed)?;
        if !atom.is_ground() {
            return note(
                ", which has a variable in it",
                "examples must be ground; quote a constant that starts with a capital",
            );
        } else if bottoms.is_empty() {
            return note(", which fits no head mode", "add a `modeh` declaration for it");
        } else if settings.refine != Refine::User
            && bottoms.iter().all(|bottom| bottom.literals.is_empty())
        {
            return note(
                ", whose bottom clause is empty: no body mode gives a literal that is true of it",
                "check that the background describes it, and that the modes' input types are the head's",
            );
        }
        if settings.evalfn == EvalFn::PosOnly {
            return note(
                ", for which no clause that is allowed saves more than it costs",
                "more positives like it would pay for a clause",
            );
        }
        let nearest = self.attempt(
            &assumed,
            seed,
            self.judge.for_nearest_miss(),
            &self.remaining,
            UNWATCHED,
        )?;
        let cut_short =
            self.attempt(&assumed, seed, self.judge, &self.remaining, UNWATCHED)?.cut_short;
        let mut limits = Vec::new();
        if cut_short {
            limits
                .push(format!("`nodes` (the search stopped after {} candidates)", settings.nodes));
        }
        let Some(miss) = nearest.best else {
            limits.push(format!(
                "`clauselength` (now {}) or `i` (now {})",
                settings.clauselength, settings.i
            ));
            let why = match bottoms.iter().all(|bottom| bottom.head_outputs.is_empty()) {
                true => {
                    ", for which every candidate was ruled out by the task's hooks or did not finish"
                }
                false => ", for which no candidate produces the head's outputs",
            };
            return note(why, &format!("try raising {}", limits.join(", or ")));
        };

        let judge = self.judge.under_head(self.remaining.counts(), self.least_share(seed));
        let objections = Scoring(judge).objections(miss.counts, miss.clause.length());
        if miss.counts.negatives > 0 {
            limits.push(match miss.clause.length() >= settings.clauselength {
                true => format!("`clauselength` (now {})", settings.clauselength),
                false => format!(
                    "`i` (now {}) or `clauselength` (now {})",
                    settings.i, settings.clauselength
                ),
            });
        }
        let mut why = format!(
            ". Its nearest miss covers {} and {}:\n    {}",
            counted(miss.counts.positives as u64, "uncovered positive"),
            counted(miss.counts.negatives as u64, "negative"),
            miss.clause
        );
        objections.iter().for_each(|(_, reason)| why += &format!("\n  {reason}"));
        let mut advice: Vec<String> =
            objections.iter().map(|(setting, _)| format!("relaxing `{setting}`")).collect();
        advice.extend(limits.iter().map(|limit| format!("raising {limit}")));
        advice.push("adding background that tells it from the negatives".to_owned());
        note(&why, &format!("try {}", advice.join(", or ")))
    }
}
