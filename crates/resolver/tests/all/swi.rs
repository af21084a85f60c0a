//! Comparisons with SWI-Prolog.

use std::process::Command;

use ulearn_resolver::Outcome;
use ulearn_syntax::{Operators, Term, read_term};

use crate::generator::{Breadth, Case, seeded, seeds};
use crate::support::*;

/// `result(Template, Goal, Result)` gives all the answers, or the kind of error, in either system.
pub const RESULT: &str = "
    result(T, G, R) :- catch(findall(T, G, R), Ball, thrown(Ball, R)).
    thrown(error(Formal, _), R) :- !, R = error(Formal).
    thrown(Ball, thrown(Ball)).
";

/// Loads a program in SWI-Prolog, and gives the terms that its `main/0` passes to `report/1`.
pub fn reports(program: &str) -> Vec<Option<Term>> {
    let file = tempfile::Builder::new().suffix(".pl").tempfile().unwrap();
    let preamble = "
        :- encoding(utf8). :- set_stream(user_output, encoding(utf8)).
        :- set_prolog_flag(optimise_unify, false).
        :- style_check(-singleton). :- style_check(-discontiguous). :- style_check(-no_effect).
        report(T) :- format('~nreport ~k~n', [T]).";
    std::fs::write(&file, format!("{preamble}\n{RESULT}\n{program}")).unwrap();
    let mut swipl = Command::new("swipl");
    let output = swipl.args(["-q", "-g", "main", "-t", "halt"]).arg(file.path()).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    let lines = text.lines().filter_map(|line| line.strip_prefix("report "));
    lines.map(|line| Some(renumbered(&read_term(line, Operators::standard()).ok()?.term))).collect()
}

/// Reports each answer to a goal, then the exception if one ends it. Errors are not told apart,
/// since a goal may have two faults and Prologs differ in which they meet first.
const DRIVER: &str = "
    ending(error(_, _), error) :- !.
    ending(Ball, Ball).
    answers(M:G) :- catch(forall(M:G, report(G)), Ball, (ending(Ball, End), report(End))).
    main :- forall(goal(M, G), (call_with_inference_limit(answers(M:G), 100000, _), report(end))).
";

/// What [`DRIVER`] should report, unless the goal runs long, or the two are known to differ.
fn expected_reports(case: &Case) -> Option<Vec<Option<Term>>> {
    let (program, goal) = (program(&case.program), term(&case.goal));
    let mut ball = None;
    let run = Run::of(&goal, |visit| {
        let proof = machine().solve(&program, &goal, 300, visit);
        ball = proof.fault.as_ref().and_then(|fault| fault.ball.clone());
        proof
    });
    // As the standard asks, `findall/3` and its kin refuse a result that is no list. SWI-Prolog fails.
    let is_strict = |part: &Term| {
        part.parts()
            .is_some_and(|(name, args)| name == "type_error" && args[0] == Term::atom("list"))
    };
    let is_cyclic = ball == Some(Term::atom("too large to show"));
    if is_cyclic || ball.iter().flat_map(Term::subterms).any(is_strict) {
        return None;
    }
    let ending = ball.map(|ball| match ball.parts() {
        Some(("error", [_, _])) => Term::atom("error"),
        _ => renumbered(&ball),
    });
    let answers = run.answers.into_iter().map(|(instance, _)| instance);
    let reports: Vec<Term> = answers.chain(ending).chain([Term::atom("end")]).collect();
    let is_cyclic = reports.iter().flat_map(Term::subterms).any(|it| *it == Term::atom(CYCLIC));
    (run.outcome != Outcome::Exhausted && !is_cyclic)
        .then(|| reports.into_iter().map(Some).collect())
}

fn compare(breadth: Breadth, count: u64) {
    let (mut script, mut expected) = (DRIVER.to_owned(), Vec::new());
    for seed in seeds(count) {
        let case = seeded(seed, breadth);
        let Some(reports) = expected_reports(&case) else { continue };
        script.extend(terms(&case.program).iter().map(|clause| match clause.parts() {
            Some((":-", [directive])) => format!(":- m{seed}:({directive}).\n"),
            _ => format!("m{seed}:({clause}).\n"),
        }));
        script += &format!("goal(m{seed}, ({})).\n", case.goal);
        expected.push((seed, case, reports));
    }
    let reports = reports(&script);
    let groups: Vec<_> =
        reports.split_inclusive(|report| *report == Some(Term::atom("end"))).collect();
    assert!(expected.len() as u64 > count / 2 && groups.len() == expected.len());
    let shown = |reports: &[Option<Term>]| Term::list(reports.iter().flatten().cloned());
    let differing = expected.iter().zip(groups).filter(|((.., ours), theirs)| ours != theirs);
    let differences = differing.map(|((seed, Case { program, goal }, ours), theirs)| {
        format!(
            "seed {seed}:{program}?- {goal}.\nhere {}\nthere {}\n\n",
            shown(ours),
            shown(theirs)
        )
    });
    let differences: Vec<String> = differences.collect();
    assert!(differences.is_empty(), "of {}:\n{}", expected.len(), differences.concat());
    let answered = expected.iter().filter(|(.., reports)| reports.len() > 1).count();
    assert!(answered as u64 > count / 4, "only {answered} have an answer or an exception");
}

#[test]
#[ignore = "needs SWI-Prolog"]
fn generated_programs_have_the_same_answers() {
    compare(Breadth::Core, 5000);
}

#[test]
#[ignore = "needs SWI-Prolog"]
fn so_do_those_with_exceptions_arithmetic_lists_and_a_database() {
    compare(Breadth::Portable, 4000);
}
