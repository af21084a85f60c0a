//! The note that says why a positive was left uncovered.

use ulearn_task::{Diagnostic, EvalFn, Refine, counted};

use super::inspect::Scoring;
use super::run::Run;
use super::search::UNWATCHED;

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

        let bottoms = self.bottoms(&self.assumptions()?, seed)?;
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
        let nearest = self.attempt_beneath(
            &bottoms,
            seed,
            self.judge.for_nearest_miss(),
            &self.remaining,
            UNWATCHED,
        )?;
        let mut limits = Vec::new();
        if self.cut_short.contains(&seed) {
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
        let objections =
            Scoring(judge).objections(miss.counts, self.bias.prior.clause_cost(&miss.clause));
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
