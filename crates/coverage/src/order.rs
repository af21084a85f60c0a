//! Calls that can only tell how their two numbers compare, such as most definitions of `gteq/2`.
//!
//! Every pair of numbers that compare alike gets the same answers in the same steps. So the resolver
//! runs on one pair of each kind, where a memo would run it on every value and threshold.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use smallvec::SmallVec;
use ulearn_resolver::{Machine, Outcome, Program, Query, Value};
use ulearn_syntax::{Cancel, Term};

use crate::engine::Coverage;
use crate::part::Verdict;

/// How far the user's predicates are followed, and the most clauses in each.
const DEEPEST: usize = 3;
const MOST_CLAUSES: usize = 8;
/// A call that takes more steps than this is left to the memo.
const MOST_STEPS: u64 = 200;

/// All that a call does.
pub(crate) struct Course {
    /// The steps to each answer from the one before.
    pub answers: SmallVec<[u64; 2]>,
    /// The steps from the last answer to failure.
    pub rest: u64,
}

/// The course of a call in each [`case`] in which it ends.
pub(crate) struct Courses([Option<Course>; 12]);

/// A number for how two numbers compare, and which of them are integers.
#[inline]
fn case(order: Ordering, are_integers: [bool; 2]) -> usize {
    4 * (order as i8 + 1) as usize + usize::from(are_integers[0]) + 2 * usize::from(are_integers[1])
}

/// Nothing unless both are small numbers, which are the same if they are equal.
#[inline]
fn case_of(left: Value, right: Value) -> Option<usize> {
    let (one, other) = (left.small_number()?, right.small_number()?);
    let order = (one.0 > other.0).cmp(&(one.0 < other.0));
    (order.is_ne() | (left == right)).then(|| case(order, [one.1, other.1]))
}

/// Whether the goal does nothing with its variables but test their types, compare and unify them.
fn only_compares(program: &Program, goal: &Term, depth: usize) -> bool {
    let (Some((name, args)), Some(predicate)) = (goal.parts(), goal.predicate()) else {
        return false;
    };
    let is_flat = |term: &Term| term.args().iter().all(|arg| matches!(arg, Term::Var(_)));
    match (program.clause_count(&predicate), name, args.len()) {
        (0, "," | ";" | "->" | "*->", 2) | (0, "\\+" | "not" | "once", 1) => {
            args.iter().all(|goal| only_compares(program, goal, depth))
        }
        (0, "!" | "true" | "fail" | "false", 0)
        | (
            0,
            "var" | "nonvar" | "ground" | "atom" | "atomic" | "number" | "integer" | "float",
            1,
        )
        | (0, "<" | ">" | "=<" | ">=" | "=:=" | "=\\=" | "@<" | "@>" | "@=<" | "@>=", 2)
        | (0, "=" | "\\=" | "==" | "\\==", 2) => is_flat(goal),
        (1..=MOST_CLAUSES, ..) if depth > 0 && is_flat(goal) => {
            program.clauses(&predicate).all(|clause| {
                is_flat(&clause.head)
                    && clause.body.iter().all(|goal| only_compares(program, goal, depth - 1))
            })
        }
        _ => false,
    }
}

impl Courses {
    /// Nothing unless the goal only compares. `query` runs it with both of its variables bound.
    pub fn new(coverage: &Coverage, goal: &Term, query: &Query) -> Option<Box<Courses>> {
        if !only_compares(coverage.program, goal, DEEPEST) {
            return None;
        }
        let (mut courses, mut machine) =
            (Courses(Default::default()), Machine::new(Cancel::default()));
        let samples = [Term::Int(1), Term::Int(3), Term::Float(0.5), Term::Float(2.0)];
        let samples = samples.map(|it| coverage.values.intern(&it).expect("a number is ground"));
        for pair in samples.iter().flat_map(|&left| samples.map(|right| [left, right])) {
            let (mut answers, mut spent) = (SmallVec::<[u64; 2]>::new(), 0);
            let (program, values) = (coverage.program, &coverage.values);
            let proof = machine.run(program, values, query, &pair, MOST_STEPS, |answer| {
                answers.push(answer.steps() - std::mem::replace(&mut spent, answer.steps()));
                ControlFlow::Continue(())
            });
            if let (Outcome::Failed, Some(case)) = (proof.outcome, case_of(pair[0], pair[1])) {
                courses.0[case] = Some(Course { answers, rest: proof.steps - spent });
            }
        }
        Some(Box::new(courses))
    }

    /// The course of the call on these values, if it is known.
    #[inline]
    pub fn of(&self, left: Value, right: Value) -> Option<&Course> {
        self.0[case_of(left, right)?].as_ref()
    }

    /// The verdict on the call by itself in this case, if it comes within `budget`.
    pub fn verdict(
        &self,
        order: Ordering,
        are_integers: [bool; 2],
        budget: u64,
    ) -> Option<Verdict> {
        let Course { answers, rest } = self.0[case(order, are_integers)].as_ref()?;
        let (verdict, steps) =
            answers.first().map_or((Verdict::Failed, rest), |it| (Verdict::Proved, it));
        (*steps <= budget).then_some(verdict)
    }
}
