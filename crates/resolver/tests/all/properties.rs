//! Laws that hold of every program, tried on generated ones. `ULEARN_CASES` makes a fuzzer of them.

use ulearn_resolver::{Outcome, Program, Query, Values};
use ulearn_syntax::{Term, Var};

use crate::generator::{Case, case, seeds};
use crate::oracle;
use crate::support::*;

const BUDGET: u64 = 120;

/// Checks a law on each generated case that makes no cyclic or large term, given the oracle's run.
fn for_cases(count: u64, mut law: impl FnMut(&Case, &Term, &Run) -> bool) {
    let mut outcomes = Vec::new();
    for seed in seeds(count) {
        let case = case(seed);
        let goal = term(&case.goal);
        let Some(run) = oracle::run(&clauses(&case.program), &goal, BUDGET) else { continue };
        assert!(
            law(&case, &goal, &run),
            "seed {seed}:\n{}?- {}.\n{run:?}",
            case.program,
            case.goal
        );
        outcomes.push(run.outcome);
    }
    for outcome in [Outcome::Failed, Outcome::Exhausted, Outcome::Error] {
        assert!(outcomes.contains(&outcome), "no case ended as {outcome:?}");
    }
}

fn solving(program: &Program, goal: &Term) -> Run {
    Run::solving(&mut machine(), program, goal, BUDGET)
}

#[test]
fn the_machine_agrees_with_the_oracle_in_answers_and_steps() {
    let mut reused = machine();
    for_cases(1500, |case, goal, run| {
        Run::solving(&mut reused, &program(&case.program), goal, BUDGET) == *run
    });
}

#[test]
fn indexing_never_changes_a_count() {
    // These never match, but they turn the table into rules and make every index worth building.
    let padding = |n| format!("e(h({n}), X) :- X = 1. p(h({n})). q(h({n}), _). r(_, _, h({n})).\n");
    let padding: String = (0..10).map(padding).collect();
    for_cases(400, |case, goal, _| {
        let text = format!("{padding}{}", case.program);
        let expected = oracle::run(&clauses(&text), goal, BUDGET);
        expected.is_none_or(|run| solving(&program(&text), goal) == run)
    });
}

#[test]
fn overlays_queries_and_changed_predicates_run_as_plain_clauses_do() {
    for_cases(500, |case, goal, run| {
        let laid = program("p(hidden). e(0, 0).").with_theory(&clauses(&case.program)).unwrap();
        let (values, query) = (Values::new(&laid), Query::new(&laid, goal, 0));
        let queried =
            Run::of(goal, |visit| machine().run(&laid, &values, &query, &[], BUDGET, visit));

        let changing =
            Term::conjunction([term("dynamic([e/2, p/1, q/2, r/3, s/0])"), goal.clone()]);
        let mut changed =
            Run::of(goal, |v| machine().solve(&program(&case.program), &changing, BUDGET + 1, v));
        changed.steps -= 1;
        changed.answers.iter_mut().for_each(|answer| answer.1 -= 1);
        solving(&laid, goal) == *run && queried == *run && changed == *run
    });
}

#[test]
fn inputs_cost_what_the_instantiated_goal_does() {
    let input = term("g(a_new_long_atom, [1|f(2)])");
    for_cases(300, |case, goal, _| {
        let filled =
            goal.substitute(|var| if var == Var(0) { input.clone() } else { Term::Var(var) });
        let program = program(&case.program);
        let (values, query) = (Values::new(&program), Query::new(&program, goal, 1));
        let inputs = [values.intern(&input).unwrap()];
        let run =
            || Run::of(goal, |v| machine().run(&program, &values, &query, &inputs, BUDGET, v));
        oracle::run(&clauses(&case.program), &filled, BUDGET)
            .is_none_or(|expected| run() == expected)
    });
}

#[test]
fn a_larger_bound_never_loses_a_proof() {
    let (mut machine, mut proved) = (machine(), 0);
    for seed in seeds(1500) {
        let case = case(seed);
        let (program, goal) = (program(&case.program), term(&case.goal));
        let proof = machine.prove(&program, &goal, 3000);
        if proof.outcome == Outcome::Exhausted {
            continue;
        }
        proved += usize::from(proof.outcome == Outcome::Proved);
        for budget in [proof.steps, proof.steps + 1, 1 << 20, u64::MAX] {
            assert_eq!(machine.prove(&program, &goal, budget), proof, "seed {seed}");
        }
        if let Some(less) = proof.steps.checked_sub(1) {
            assert_eq!(
                machine.prove(&program, &goal, less).outcome,
                Outcome::Exhausted,
                "seed {seed}"
            );
        }
    }
    assert!(proved > 100);
}

#[test]
fn repeat_detection_changes_no_result() {
    let (mut plain, mut watching, mut noticed) = (machine(), machine(), 0);
    watching.set_repeat_detection(true);
    for seed in seeds(2500) {
        let case = case(seed);
        let program = program(&case.program);
        // Refusing the first answers sends the proof back into calls that have already succeeded.
        for goal in
            [case.goal.clone(), format!("{}, A == 2", case.goal), format!("{}, fail", case.goal)]
        {
            let goal = term(&goal);
            let (a, b) =
                (plain.prove(&program, &goal, 1500), watching.prove(&program, &goal, 1500));
            assert_eq!((a.outcome, a.steps), (b.outcome, b.steps), "seed {seed}");
            noticed += usize::from(b.fault.is_some_and(|fault| fault.repeats));
        }
    }
    assert!(noticed > 100);
}
