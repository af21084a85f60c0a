//! What a program does with a goal, and what it takes for another to do the same.

use std::ops::ControlFlow;

use indexmap::IndexSet;
use rayon::prelude::*;
use ulearn_resolver::{Bound, Machine, Outcome, Program};
use ulearn_syntax::{Cancel, Term, Var};

/// A run is left unfinished once its answers hold this many symbols.
const MOST_SYMBOLS: u64 = 1 << 20;

/// How closely two programs' answers to a goal must match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sameness {
    /// The same answers, in any order and however often each is given.
    Set,
    /// The same answers, as often and in the same order.
    Sequence,
}

/// How the search for all of a goal's answers ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Finished,
    /// With this exception, less the context of an `error/2`.
    Raised(Term),
    Unfinished,
}

/// All that can be seen of one run.
#[derive(Clone, Debug)]
pub(crate) struct Behaviour {
    /// Each has the values of the goal's variables as its arguments. A set is held sorted.
    pub answers: Vec<Term>,
    pub end: End,
    /// The steps to settle the goal: to its first answer if that is all there is to know.
    pub cost: u64,
    /// The steps of the whole run, and the symbols of its answers.
    pub work: u64,
}

/// Why a goal is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It is like the samples. Only these count towards a program's cost.
    Sampled,
    /// It has other arguments unbound than any sample.
    Turned,
    /// It holds a term of the wrong kind, for which an error is as good as a failure.
    Foreign,
}

/// A goal that the teacher has answered.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    /// Its variables are numbered from zero.
    pub goal: Term,
    pub role: Role,
    pub budget: u64,
    pub expected: Behaviour,
    /// Whether one answer settles the goal.
    pub is_closed: bool,
    /// Whether a faster program answered in the teacher's place, so that the cost is not its own.
    pub is_second_hand: bool,
}

impl Case {
    /// Whether the teacher's whole verdict is known.
    pub fn is_decided(&self) -> bool {
        self.settles(&self.expected)
    }

    fn settles(&self, run: &Behaviour) -> bool {
        run.end != End::Unfinished || (self.is_closed && !run.answers.is_empty())
    }

    /// The goal with an answer filled in.
    pub fn instance(&self, answer: &Term) -> Term {
        self.goal.substitute(|var| answer.args()[var.index()].clone())
    }

    /// The ground atoms that the teacher proved.
    pub fn truths(&self) -> impl Iterator<Item = Term> {
        self.expected.answers.iter().filter(|a| a.is_ground()).map(|a| self.instance(a))
    }
}

/// A program, and how it is run.
#[derive(Clone)]
pub(crate) struct Runner {
    pub program: Program,
    pub sameness: Sameness,
    pub bound: Bound,
    pub cancel: Cancel,
}

impl Runner {
    pub fn with(&self, program: Program) -> Runner {
        Runner { program, ..self.clone() }
    }

    pub fn machine(&self) -> Machine {
        let mut machine = Machine::new(self.cancel.clone());
        machine.set_repeat_detection(true);
        machine
    }

    /// Runs a goal to its end, or only to its first answer.
    pub fn run(&self, machine: &mut Machine, goal: &Term, budget: u64, first: bool) -> Behaviour {
        let vars = goal.var_limit();
        let is_closed = vars == 0 && self.sameness == Sameness::Set;
        let (mut set, mut answers) = (IndexSet::new(), Vec::new());
        let (mut symbols, mut settled) = (0, None);
        let proof = machine.solve(&self.program, goal, budget, |answer| {
            if is_closed && settled.is_some() {
                return ControlFlow::Continue(());
            }
            settled = is_closed.then(|| answer.steps());
            let values: Option<Vec<Term>> = (0..vars).map(|var| answer.term(Var(var))).collect();
            let Some(values) = values else { return ControlFlow::Break(()) };
            let values = Term::compound("answer", values).renumbered();
            symbols += values.size();
            match self.sameness {
                Sameness::Set => drop(set.insert(values)),
                Sameness::Sequence => answers.push(values),
            }
            if first || symbols > MOST_SYMBOLS {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        set.sort_unstable();
        answers.extend(set);
        let end = match (proof.outcome, proof.fault.and_then(|fault| fault.ball)) {
            (Outcome::Failed, _) => End::Finished,
            (Outcome::Error, Some(ball)) => End::Raised(Term::renumbered(match ball.parts() {
                Some(("error", [formal, _])) => formal,
                _ => &ball,
            })),
            _ => End::Unfinished,
        };
        let work = proof.steps + symbols;
        Behaviour { answers, end, cost: settled.unwrap_or(proof.steps), work }
    }

    /// Answers each goal within the bound, or within `most` steps if that is less.
    pub fn label(&self, goals: Vec<(Term, Role)>, most: u64) -> Vec<Case> {
        let label = |machine: &mut Machine, (goal, role): (Term, Role)| {
            let budget = self.bound.budget(goal.size()).min(most);
            self.case(machine, goal, role, budget)
        };
        goals.into_par_iter().map_init(|| self.machine(), label).collect()
    }

    pub fn case(&self, machine: &mut Machine, goal: Term, role: Role, budget: u64) -> Case {
        let goal = goal.renumbered();
        let is_closed = goal.is_ground() && self.sameness == Sameness::Set;
        let expected = self.run(machine, &goal, budget, false);
        Case { goal, role, budget, expected, is_closed, is_second_hand: false }
    }
}

/// A program that is held to the teacher's answers.
pub(crate) struct Pupil<'a> {
    pub runner: Runner,
    /// Who must confirm an answer to a goal that the teacher left unfinished. Nobody need, if the
    /// pupil follows from the teacher by logic.
    pub referee: Option<&'a Runner>,
}

impl Pupil<'_> {
    /// The steps that it takes to settle the case, if it does all that the teacher did.
    pub fn check(&self, machine: &mut Machine, case: &Case) -> Option<u64> {
        let expected = &case.expected;
        let first = case.is_closed && expected.end == End::Unfinished;
        let got = self.runner.run(machine, &case.goal, case.budget, first);
        let agrees = match (&expected.end, &got.end) {
            (End::Unfinished, End::Raised(_)) => false,
            (End::Unfinished, _) => self.extends(machine, case, &got),
            (_, End::Raised(_)) if case.role == Role::Foreign => got.answers == expected.answers,
            _ => got.end == expected.end && got.answers == expected.answers,
        };
        agrees.then_some(got.cost)
    }

    /// Whether it gave each answer that the teacher got to, and no doubtful one besides.
    fn extends(&self, machine: &mut Machine, case: &Case, got: &Behaviour) -> bool {
        let known = &case.expected.answers;
        let (keeps, mut further): (bool, Vec<&Term>) = match self.runner.sameness {
            Sameness::Sequence => {
                (got.answers.starts_with(known), got.answers.iter().skip(known.len()).collect())
            }
            Sameness::Set => (
                known.iter().all(|answer| got.answers.binary_search(answer).is_ok()),
                got.answers.iter().filter(|answer| known.binary_search(answer).is_err()).collect(),
            ),
        };
        let Some(referee) = self.referee.filter(|_| keeps) else { return keeps };
        // There may be no end to them, so the smallest stand for all.
        further.sort_by_cached_key(|answer| answer.size());
        further.into_iter().take(32).all(|answer| {
            let instance = case.instance(answer);
            let budget = referee.bound.budget(instance.size());
            machine.prove(&referee.program, &instance, budget).outcome == Outcome::Proved
        })
    }

    /// The position of the first case on which it differs.
    pub fn first_difference(&self, cases: &[Case]) -> Option<usize> {
        let differs = |machine: &mut Machine, case| self.check(machine, case).is_none();
        cases.par_iter().map_init(|| self.runner.machine(), differs).position_first(|it| it)
    }

    /// Its cost on each case, or the position of the first on which it differs.
    pub fn costs(&self, cases: &[Case]) -> Result<Vec<u64>, usize> {
        let mut costs = Vec::with_capacity(cases.len());
        for batch in cases.chunks(32) {
            let check = |machine: &mut Machine, case| self.check(machine, case);
            let checked: Vec<_> =
                batch.par_iter().map_init(|| self.runner.machine(), check).collect();
            for cost in checked {
                costs.push(cost.ok_or(costs.len())?);
            }
        }
        Ok(costs)
    }

    /// Its total cost on the cases, with the work done to find that out. This is a quick screen,
    /// which stops at `most` steps and does not look past an answer that settles a goal.
    pub fn measure(&self, machine: &mut Machine, cases: &[Case], most: u64) -> (Measure, u64) {
        let (mut total, mut work) = (0, 0);
        for case in cases {
            let budget = case.budget.min(most.saturating_sub(total));
            let got = self.runner.run(machine, &case.goal, budget, case.is_closed);
            total += got.cost;
            work += got.work + case.goal.size();
            if !case.settles(&got) && budget < case.budget {
                return (Measure::Over, work);
            }
            if case.is_decided() && !(case.settles(&got) && got.answers == case.expected.answers) {
                return (Measure::Wrong, work);
            }
        }
        (Measure::Cost(total), work)
    }
}

/// The result of [`Pupil::measure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    Cost(u64),
    Over,
    Wrong,
}
