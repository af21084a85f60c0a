//! What the `resolver` target in `fuzz/` checks of the program that some bytes stand for.

use std::io::Write;
use std::ops::ControlFlow;

use ulearn_resolver::{Outcome, Query, Values};

use crate::generator::{Breadth, Case, chosen};
use crate::oracle;
use crate::support::*;

const BUDGET: u64 = 120;
const LARGEST_ANSWER: u64 = 2000;

/// With `ULEARN_SHOW` set, it first prints the program.
pub fn check(bytes: &[u8]) {
    let mut bytes = bytes.iter().copied().map(u32::from);
    let mut below = |limit: u32| {
        let mut byte = || bytes.next().unwrap_or(0);
        (if limit > 256 { byte() << 8 | byte() } else { byte() }) % limit
    };
    let breadth = [Breadth::Core, Breadth::Portable, Breadth::Everything][below(3) as usize];
    let Case { program: text, goal: goal_text } = chosen(&mut below, breadth);
    if std::env::var_os("ULEARN_SHOW").is_some() {
        writeln!(std::io::stderr(), "{text}?- {goal_text}.").expect("standard error is open");
    }
    // A built-in may have been given a string or a number for a goal.
    let Ok(program) = try_program(&text) else { return };
    let goal = term(&goal_text);
    let shown = format_args!("{text}?- {goal_text}.");

    let mut reused = machine();
    // The checks copy each answer several times, and an answer can double with each step.
    let huge = reused.solve(&program, &goal, BUDGET, |answer| {
        let mut values = goal.vars().filter_map(|var| answer.term(var));
        let is_huge = values.any(|value| value.size() > LARGEST_ANSWER);
        if is_huge { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    if huge.outcome == Outcome::Proved {
        return;
    }
    let run = Run::solving(&mut reused, &program, &goal, BUDGET);
    if breadth == Breadth::Core {
        let expected = oracle::run(&clauses(&text), &goal, BUDGET);
        assert!(expected.is_none_or(|expected| expected == run), "the oracle differs:\n{shown}");
    }

    let (values, query) = (Values::new(&program), Query::new(&program, &goal, 0));
    let compiled =
        Run::of(&goal, |visit| reused.run(&program, &values, &query, &[], BUDGET, visit));
    assert!(compiled == run, "the compiled goal differs:\n{shown}");

    let proof = reused.solve(&program, &goal, 20 * BUDGET, |_| ControlFlow::Continue(()));
    if run.outcome != Outcome::Exhausted {
        assert!(
            (proof.outcome, proof.steps) == (run.outcome, run.steps),
            "a bound matters:\n{shown}"
        );
    }

    let first = reused.prove(&program, &goal, 10 * BUDGET);
    reused.set_repeat_detection(true);
    let watched = reused.prove(&program, &goal, 10 * BUDGET);
    assert!(
        (watched.outcome, watched.steps) == (first.outcome, first.steps),
        "repeat detection matters:\n{shown}"
    );
}

#[test]
fn random_bytes_pass_the_fuzzers_checks() {
    use rand::{RngExt, SeedableRng};

    for seed in crate::generator::seeds(500) {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed);
        check(&Vec::from_iter((0..600).map(|_| random.random())));
    }
}
