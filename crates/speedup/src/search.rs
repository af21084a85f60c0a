//! Hill climbing on measured cost.

use rayon::prelude::*;
use ulearn_resolver::{Machine, Program};

use super::draft::{Copies, Draft, Edit, Rewrite};
use super::goals::Direction;
use super::rewrite::{Licence, Rewriter};
use super::teacher::{Case, Measure, Pupil, Role, Runner};

/// Cost is measured on at most this many goals, and on fewer if the teacher takes more than
/// [`MEASURED_WORK`] steps over them.
const MEASURED: std::ops::RangeInclusive<usize> = 16..=160;
const MEASURED_WORK: u64 = 600_000;
/// The steps after which one climb tries no more edits.
const CLIMB_WORK: u64 = 150_000_000;
/// Edits are measured this many at a time.
const BATCH: usize = 32;

/// A draft that agrees with the teacher on every training goal.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub draft: Draft,
    pub cost: u64,
}

/// The most that a program may cost after a rewrite, in hundredths of its cost before. A rewrite
/// must gain the more, the more it disfigures the program or rests on the tests.
pub(crate) fn price(rewrite: Rewrite) -> u64 {
    match rewrite {
        Rewrite::ReorderGoals | Rewrite::DropSubsumed => 97,
        Rewrite::ReorderClauses | Rewrite::Once => 90,
        Rewrite::Unfold | Rewrite::DropGoal | Rewrite::DropClause => 80,
        Rewrite::Substitute | Rewrite::Learn => 67,
    }
}

pub(crate) struct Search<'a> {
    pub copies: Copies<'a>,
    /// The teacher, or a quicker program that follows from it by logic.
    pub referee: Runner,
    /// The training goals. Those that have refuted a candidate come first.
    pub cases: Vec<Case>,
    measured: Vec<Case>,
    directions: Vec<Direction>,
    /// Whether some climb ran out of work.
    pub curtailed: bool,
}

impl<'a> Search<'a> {
    pub fn new(
        copies: Copies<'a>,
        teacher: &Runner,
        cases: Vec<Case>,
        directions: Vec<Direction>,
    ) -> Self {
        let sampled: Vec<&Case> = cases.iter().filter(|case| case.role == Role::Sampled).collect();
        let total: u64 = sampled.iter().map(|case| case.expected.cost).sum();
        let affordable = (MEASURED_WORK * sampled.len() as u64 / total.max(1)) as usize;
        let wanted = affordable.clamp(*MEASURED.start(), *MEASURED.end());
        // Goals at even ranks of cost stand for all, and the cheap ones refute most quickly.
        let mut measured: Vec<Case> = sampled.into_iter().cloned().collect();
        measured.sort_by_key(|case| case.expected.cost);
        let stride = measured.len().div_ceil(wanted).max(1);
        measured = measured.into_iter().rev().step_by(stride).rev().collect();
        Search { copies, referee: teacher.clone(), cases, measured, directions, curtailed: false }
    }

    pub fn program(&self, draft: &Draft) -> Option<Program> {
        self.copies.program.with_theory(&draft.clauses()).ok()
    }

    pub fn pupil(&self, draft: &Draft) -> Option<Pupil<'_>> {
        let referee = draft.is_guess().then_some(&self.referee);
        Some(Pupil { runner: self.referee.with(self.program(draft)?), referee })
    }

    /// The definition as it was given.
    pub fn start(&self) -> Candidate {
        Candidate {
            draft: self.copies.draft(self.copies.program.clauses(self.copies.target)),
            cost: self.measured.iter().map(|case| case.expected.cost).sum(),
        }
    }

    pub fn measure(&self, machine: &mut Machine, draft: &Draft, most: u64) -> (Measure, u64) {
        let Some(pupil) = self.pupil(draft) else { return (Measure::Wrong, 0) };
        let (measure, work) = pupil.measure(machine, &self.measured, most);
        (measure, work + 100 * draft.definitions.values().map(Vec::len).sum::<usize>() as u64)
    }

    /// Whether the draft agrees on every training goal. If not, the first case is now one on which
    /// it differs.
    pub fn agrees(&mut self, draft: &Draft) -> bool {
        let Some(pupil) = self.pupil(draft) else { return false };
        let difference = pupil.first_difference(&self.cases);
        if let Some(position) = difference {
            self.cases[..=position].rotate_right(1);
        }
        difference.is_none() && !self.referee.cancel.is_requested()
    }

    /// Takes the best edit again and again, until none gains enough.
    pub fn climb(&mut self, mut best: Candidate, licence: Licence) -> Candidate {
        let mut work = 0;
        while let Some(better) = self.step(&best, licence, &mut work) {
            best = better;
        }
        self.curtailed |= work >= CLIMB_WORK;
        best
    }

    fn step(&mut self, from: &Candidate, licence: Licence, work: &mut u64) -> Option<Candidate> {
        let program = self.program(&from.draft)?;
        let mut edits = Rewriter::new(
            &from.draft,
            &self.copies,
            &program,
            &self.directions,
            licence,
            self.referee.sameness,
        )
        .edits();
        let most = |edit: &Edit| {
            let price = edit.rewrites.iter().map(|&rewrite| price(rewrite)).min().unwrap_or(0);
            (u128::from(from.cost) * u128::from(price) / 100) as u64
        };
        // A race: a great gain is found without waiting for the slow edits to finish.
        for share in [512, 64, 8, 1] {
            let (mut finished, mut running) = (Vec::new(), Vec::new());
            for batch in edits.chunks(BATCH) {
                if *work >= CLIMB_WORK || self.referee.cancel.is_requested() {
                    break;
                }
                let measure = |machine: &mut Machine, edit: &Edit| {
                    self.measure(machine, &self.copies.apply(&from.draft, edit), most(edit) / share)
                };
                let measures: Vec<_> =
                    batch.par_iter().map_init(|| self.referee.machine(), measure).collect();
                for (edit, (measure, spent)) in batch.iter().zip(measures) {
                    *work += spent;
                    match measure {
                        Measure::Cost(cost) if cost < from.cost => finished.push((cost, edit)),
                        Measure::Over => running.push(edit.clone()),
                        _ => {}
                    }
                }
            }
            // An edit is ranked by its gain beyond its price, so a plainer one wins a near tie.
            finished.sort_by_key(|&(cost, edit)| {
                let ratio =
                    u128::from(cost) * u128::from(from.cost) / u128::from(most(edit).max(1));
                (ratio, edit.is_guess(), edit.rewrites.len())
            });
            for (cost, edit) in finished {
                let draft = self.copies.apply(&from.draft, edit);
                if self.agrees(&draft) {
                    return Some(Candidate { draft, cost });
                }
            }
            edits = running;
        }
        None
    }
}
