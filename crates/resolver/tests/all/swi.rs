//! Comparisons with SWI-Prolog.

use std::process::Command;

use ulearn_resolver::Outcome;
use ulearn_syntax::{Operators, Term, read_term};

use crate::generator::{case, seeds};
use crate::oracle;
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

#[test]
#[ignore = "needs SWI-Prolog"]
fn generated_programs_have_the_same_answers() {
    let (mut script, mut expected) = (String::new(), Vec::new());
    for seed in seeds(5000) {
        let case = case(seed);
        let goal = term(&case.goal);
        // SWI-Prolog has no bound, and has cyclic terms.
        let verdict = oracle::run(&clauses(&case.program), &goal, 200);
        if verdict.is_none_or(|run| run.outcome != Outcome::Failed) {
            continue;
        }
        let run = Run::solving(&mut machine(), &program(&case.program), &goal, AMPLE);
        let instances = run.answers.into_iter().map(|(instance, _)| Some(instance));
        expected.push((seed, instances.chain([Some(Term::atom("end"))]).collect::<Vec<_>>()));
        script.extend(terms(&case.program).iter().map(|clause| format!("m{seed}:({clause}).\n")));
        script += &format!("goal(m{seed}, ({})).\n", case.goal);
    }
    script += "main :- forall(goal(M, G), (catch(forall(M:G, report(G)), _, true), report(end))).";
    let reports = reports(&script);
    let groups: Vec<_> =
        reports.split_inclusive(|report| *report == Some(Term::atom("end"))).collect();
    assert!(expected.len() > 2000 && groups.len() == expected.len());
    let differing = expected.iter().zip(groups).filter(|((_, ours), theirs)| ours != theirs);
    assert_eq!(differing.map(|((seed, _), _)| *seed).collect::<Vec<_>>(), []);
}
