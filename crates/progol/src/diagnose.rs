//! The note that says why a positive was left uncovered.

use std::num::NonZeroUsize;

use ulearn_coverage::saturation::{Bottom, BottomLiteral, Nature};
use ulearn_coverage::{Counts, Doubt};
use ulearn_learner::unread::is_judged;
use ulearn_learner::{Problem, Suggestion};
use ulearn_syntax::{Clause, Term};
use ulearn_task::{Bias, Diagnostic, EvalFn, Recall, Refine, counted, unknown};

use super::inspect::Scoring;
use super::run::{Run, Shared};
use super::search::{Found, UNWATCHED};

/// Where no setting judges clauses, wider searches are also tried if one positive in this many is
/// uncovered, or the examples are so few that it costs nothing.
const POOR_SHARE: usize = 4;
const FEW_EXAMPLES: usize = 100;
/// A wider search is tried with at least this many candidates.
const TRIAL_NODES: u64 = 50_000;
/// A bottom clause is put to the negatives only if it has no more literals than this.
const LONGEST_PROVED: usize = 300;
/// The recall that is tried in place of a lower one.
const TRIAL_RECALL: NonZeroUsize = NonZeroUsize::new(100).expect("it is not zero");

impl Run<'_> {
    /// Why the first uncovered positive has no clause: the nearest miss and what rules it out. If
    /// nothing was learned, wider searches are tried as well.
    pub(super) fn diagnose(&self, problem: &Problem) -> Result<Option<Diagnostic>, Diagnostic> {
        let Some(seed) = self.first_uncovered() else { return Ok(None) };
        let atom = unknown::reopened(&self.coverage().examples()[seed].atom);
        let opening = match self.remaining.positives.len() {
            1 => format!("no clause covers the positive {atom}"),
            count => format!("no clause covers {count} positives; the first is {atom}"),
        };
        let (why, help) = self.cause(problem, seed)?;
        let note = Diagnostic::note(opening + &why).help(help);
        Ok((!self.control.cancel.is_requested()).then_some(note))
    }

    /// The rest of the note, and its help.
    fn cause(
        &self,
        problem: &Problem,
        seed: usize,
    ) -> Result<(String, Option<String>), Diagnostic> {
        let plain = |why: &str, help: &str| Ok((why.to_owned(), Some(help.to_owned())));
        let is_refined = self.settings.refine == Refine::User;
        let bottoms = self.bottoms(&self.assumptions()?, seed)?;
        if unknown::occurs_in(&self.coverage().examples()[seed].atom) && bottoms.is_empty() {
            return plain(
                ", which has a variable where its mode needs a constant",
                "quote a constant that starts with a capital",
            );
        } else if !is_refined && bottoms.is_empty() {
            return plain(", which fits no head mode", "add a `modeh` declaration for it");
        } else if !is_refined && bottoms.iter().all(|bottom| bottom.literals.is_empty()) {
            let help = match bottoms.iter().any(|bottom| bottom.fault.is_some()) {
                true => "mend the call that did not finish",
                false => {
                    "check that the background describes it, and that the modes' input types are the head's"
                }
            };
            return plain(
                ", whose bottom clause is empty: no body mode gives a literal that is true of it",
                help,
            );
        }

        let mut advice = Vec::new();
        let mut why = match self.nearest_miss.as_ref().filter(|(its, _)| *its == seed) {
            Some((_, miss)) => self.objections(miss, &mut advice),
            None if self.settings.evalfn == EvalFn::PosOnly => {
                ", for which no clause that is allowed saves more than it costs".to_owned()
            }
            None if is_refined => {
                ", for which `refine/2` gives no clause that covers it".to_owned()
            }
            None if bottoms.iter().all(|bottom| bottom.head_outputs.is_empty()) => {
                ", for which every candidate was ruled out by the task's hooks or did not finish"
                    .to_owned()
            }
            None => ", for which no candidate produces the head's outputs".to_owned(),
        };
        if self.cut_short.contains(&seed) {
            why += &format!("\n  the search stopped at `nodes` = {}", self.settings.nodes);
        }
        let Counts { positives, negatives } = self.training.counts();
        let is_worth_it = POOR_SHARE * self.remaining.positives.len() > positives
            || positives + negatives < FEW_EXAMPLES;
        let is_untuned = !is_judged(problem) || self.settings.evalfn == EvalFn::PosOnly;
        if !is_refined && (self.rules.is_empty() || is_worth_it && is_untuned) {
            for (veto, bias) in self.bias.without_each_veto() {
                if let Some(clause) = self.trial(&Problem { bias: &bias, ..*problem }, seed) {
                    return Ok((why, Some(format!("without {veto}, it is covered by {clause}"))));
                }
            }
            if let Some((change, clause)) = self.remedy(problem, seed)? {
                return Ok((why, Some(format!("with {change}, it is covered by {clause}"))));
            }
            why += "\n  a search with more `nodes`, `clauselength`, `i` and recall found no clause either";
            if let Some(twin) = self.twin(&bottoms) {
                why += &format!(
                    "\n  every literal that is true of it is true of the negative {twin} too"
                );
                advice.push("adding background or modes that tell the two apart".to_owned());
            }
        }
        Ok((why, (!advice.is_empty()).then(|| format!("try {}", advice.join(", or ")))))
    }

    /// The nearest miss, and each setting that rules it out.
    fn objections(&self, miss: &Found, advice: &mut Vec<String>) -> String {
        let mut why = format!(
            ". Its nearest miss covers {} and {}:\n    {}",
            counted(miss.counts.positives as u64, "uncovered positive"),
            counted(miss.counts.negatives as u64, "negative"),
            miss.clause
        );
        let cost = self.bias.prior.clause_cost(&miss.clause);
        for (setting, reason) in Scoring(self.judge_of(&miss.clause)).objections(miss.counts, cost)
        {
            why += &format!("\n  {reason}");
            advice.push(format!("relaxing `{setting}`"));
        }
        why
    }

    /// The first of some wider searches to give a clause for the seed, and that clause.
    fn remedy(
        &self,
        problem: &Problem,
        seed: usize,
    ) -> Result<Option<(String, Clause)>, Diagnostic> {
        let (length, layers) = (self.settings.clauselength, self.settings.i);
        let longer =
            |by: usize| Suggestion::default().with("clauselength", length.saturating_add(by));
        let deeper = |choice: Suggestion, by: usize| choice.with("i", layers.saturating_add(by));
        let nodes = self.settings.nodes.saturating_mul(2).max(TRIAL_NODES);
        let mut choices = vec![
            longer(1),
            deeper(Suggestion::default(), 1),
            deeper(longer(1), 1),
            longer(2),
            deeper(longer(2), 2),
        ];
        // A recursive candidate costs whole proofs.
        if !self.is_recursive {
            let wider = |choice: Suggestion| {
                choice.with("nodes", nodes).with("sweeps", self.settings.sweeps.saturating_mul(10))
            };
            choices.insert(0, wider(Suggestion::default()));
            choices.push(wider(deeper(longer(2), 1)));
        }
        for choice in choices {
            let settings = &choice.applied_to(self.settings)?;
            if let Some(clause) = self.trial(&Problem { settings, ..*problem }, seed) {
                return Ok(Some((format!("`{choice}`"), clause)));
            }
        }
        let mut bias: Bias = self.bias.clone();
        for mode in bias.bodies.iter_mut().filter(|mode| mode.recall.limit() < TRIAL_RECALL.get()) {
            mode.recall = Recall::AtMost(TRIAL_RECALL);
        }
        let clause = self.trial(&Problem { bias: &bias, ..*problem }, seed);
        Ok(clause.map(|clause| ("a higher recall in the body modes".to_owned(), clause)))
    }

    /// The clause that the seed gives for another problem, after the theory so far. One that grows too large gives none.
    fn trial(&self, problem: &Problem, seed: usize) -> Option<Clause> {
        let (shared, all) = (Shared::new(self.coverage(), false), self.coverage().examples());
        let mut run =
            Run::new(&shared, problem, &Vec::from_iter(0..all.len()), self.control).ok()?;
        run.rules = self.rules.clone();
        run.reassess().ok()?;
        let searched =
            run.attempt(&run.assumptions().ok()?, seed, run.judge, &run.remaining, UNWATCHED);
        Some(searched.ok()?.best?.clause)
    }

    /// A negative that every whole bottom clause covers, so that no part of one can rule it out.
    fn twin(&self, bottoms: &[Bottom]) -> Option<&Term> {
        let (coverage, mut among) = (self.coverage(), self.remaining.clone());
        let session = coverage.session();
        for bottom in bottoms {
            let is_strict =
                |literal: &BottomLiteral| literal.comparison.is_some_and(|it| it.strict);
            if bottom.literals.len() > LONGEST_PROVED
                || bottom.literals.iter().any(|it| it.nature != Nature::Pure || is_strict(it))
            {
                return None;
            }
            among = session.worker().cover(&bottom.to_clause(coverage), &among, Doubt::Uncovered);
        }
        let twin = among.negatives.iter().next()?;
        Some(&coverage.examples()[twin].atom)
    }
}
