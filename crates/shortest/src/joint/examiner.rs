//! Running the programs that screening could not rule out.

use std::rc::Rc;

use ulearn_syntax::Clause;

use super::assemble::{Allowance, Receiver};
use super::backwards;
use super::screen::Tally;
use super::space::{Member, Space};
use crate::language::product;
use crate::prover::{MOST_ORDERS, Ration, Verdict, orders};
use crate::search::{Best, Search, UNBOUNDED};

/// What a program gets at first. One that needs more waits for its turn, and is then tried briefly on
/// every example, forwards and backwards, in case one rules it out, before it gets the whole bound.
const FIRST: Ration = Ration { cap: 2_000, patience: 2 };
const BRIEF: Ration = Ration { cap: 5_000, patience: usize::MAX };
/// The most programs that can wait.
const MOST_WAITING: usize = 10_000;
/// The most steps spent on waiting programs after one length, and at the end.
const STEPS_AFTER_LENGTH: u64 = 50_000_000;
const STEPS_AT_END: u64 = 400_000_000;
/// Once a program is found, its rivals of the same length get this much effort, and a quarter of
/// all that went before.
const TIE_EFFORT: u64 = 20_000;

/// A program that ran out of a budget smaller than the bound.
struct Waiting {
    clauses: Vec<Clause>,
    length: usize,
    /// Whether it is known to entail enough positives.
    entails: bool,
}

/// Takes the programs that could be better than the best, or as good and faster.
#[derive(Default)]
pub(super) struct Examiner {
    waiting: Vec<Waiting>,
    /// The length of the shortest program for which there was no room to wait.
    dropped: Option<usize>,
    /// The effort up to which programs that only equal the best are wanted.
    pub ties_until: u64,
}

impl Examiner {
    fn run(
        &mut self,
        search: &mut Search,
        clauses: &[Clause],
        length: usize,
        ration: Ration,
    ) -> Verdict {
        let Some(allowance) = self.allowance(search, length) else { return Verdict::Failed };
        let (steps, ceiling) = (search.prover.steps, search.ceiling());
        let verdict = search.prover.trial(clauses, allowance.in_all + search.unavoidable, ration);
        search.effort.spend(4 + (search.prover.steps - steps) / 32);
        if let Verdict::Passed(score) = verdict {
            search.propose(clauses.to_vec(), score);
            if search.ceiling() < ceiling {
                self.ties_until = search.effort.spent * 5 / 4 + TIE_EFFORT;
            }
        }
        verdict
    }

    /// Tries ever more costly ways to pass or fail a waiting program.
    fn stays_undecided(
        &mut self,
        search: &mut Search,
        Waiting { clauses, length, .. }: &Waiting,
    ) -> bool {
        let Some(allowance) = self.allowance(search, *length) else { return false };
        let allowed = allowance.in_all + search.unavoidable;
        self.run(search, clauses, *length, BRIEF) == Verdict::Undecided
            && !backwards::refutes(search, clauses, allowed, BRIEF.cap)
            && self.run(search, clauses, *length, Ration::WHOLE) == Verdict::Undecided
    }

    /// Runs waiting programs under the whole bound: all of them if this is the end, and otherwise
    /// those that are likely to pass.
    pub fn settle(&mut self, search: &mut Search, at_end: bool) {
        let limit = search.prover.steps + if at_end { STEPS_AT_END } else { STEPS_AFTER_LENGTH };
        if at_end && self.dropped.is_some_and(|length| length < search.ceiling()) {
            return;
        }
        for program in std::mem::take(&mut self.waiting) {
            let is_due = (at_end || program.entails) && search.prover.steps < limit;
            if program.length < search.ceiling()
                && (!is_due || search.effort.is_over() || self.stays_undecided(search, &program))
            {
                self.waiting.push(program);
            }
        }
    }

    /// The length of the shortest program that has not been run under the whole bound.
    pub fn floor(&self) -> usize {
        self.waiting
            .iter()
            .map(|program| program.length)
            .chain(self.dropped)
            .min()
            .unwrap_or(UNBOUNDED)
    }
}

impl Receiver for Examiner {
    fn allowance(&self, search: &Search, length: usize) -> Option<Allowance> {
        let ties = usize::from(search.effort.spent < self.ties_until);
        let spare = (search.ceiling() + ties).checked_sub(length + 1)?;
        let mistakes = if search.noisy { spare } else { 0 };
        Some(Allowance { missed: mistakes, in_all: mistakes, negatives: search.noisy })
    }

    /// Clauses without calls come before those with calls, and each sort is tried in every order.
    fn take(&mut self, search: &mut Search, space: &Space, program: &[Rc<Member>], tally: Tally) {
        let mut members: Vec<&Member> = program.iter().map(|member| &**member).collect();
        members.sort_by_key(|member| (member.rule.predicate, member.calls != 0));
        let length = members.iter().map(|member| member.length).sum();
        let variants: Vec<_> = members.iter().map(|member| space.runnable(member)).collect();
        let group = |member: &Member| (member.rule.predicate, member.calls != 0);
        let is_fair = |order: &Vec<usize>| {
            order.iter().zip(&members).all(|(&from, to)| group(members[from]) == group(to))
        };
        let arranged = |clauses: Vec<Clause>| {
            let fair = orders(members.len()).take(5040).filter(&is_fair).take(MOST_ORDERS);
            fair.map(move |order| Vec::from_iter(order.iter().map(|&at| clauses[at].clone())))
        };
        let is_first = search.if_tabled.as_ref().is_none_or(|known| length < known.length);
        if tally.wrong + tally.unknown == 0 && is_first {
            let clauses = variants.iter().map(|variants| variants[0].clone()).collect();
            search.if_tabled = Some(Best { clauses, length, ..Best::default() });
        }
        for clauses in product(&variants).take(MOST_ORDERS).flat_map(arranged) {
            if self.run(search, &clauses, length, FIRST) != Verdict::Undecided {
                continue;
            }
            if self.waiting.len() < MOST_WAITING {
                self.waiting.push(Waiting { clauses, length, entails: tally.unknown == 0 });
            } else {
                self.dropped = Some(self.dropped.map_or(length, |shortest| shortest.min(length)));
            }
        }
    }
}
