//! The built-ins and the library, on the cases in `builtins.pl`.

use std::ops::ControlFlow;

use ulearn_resolver::Program;
use ulearn_syntax::{Operators, Reader, Term};

use crate::support::*;
use crate::swi::{self, RESULT};

const GRAMMAR: &str = r#"
    greeting --> [hello], name. name --> [world]. name --> "ab".
    digits([D|T]) --> [D], { integer(D) }, !, digits(T). digits([]) --> [].
    peek(X), [X] --> [X]. either --> ( [a] -> [b] ; \+ [c], call(name) ).
"#;

/// Each case's call of `result/3`, and the result that it should have.
fn cases() -> Vec<(Term, Term)> {
    let mut reader = Reader::new(include_str!("builtins.pl"));
    let reads = std::iter::from_fn(|| reader.next(Operators::standard())).map(Result::unwrap);
    let case = |read: ulearn_syntax::Read| {
        let x = read.names.iter().position(|name| name.as_str() == "X");
        let template = x.map_or(Term::atom("yes"), |x| Term::var(x as u32));
        let [goal, expected] = read.term.args() else { panic!("{} is no case", read.term) };
        (Term::compound("result", [template, goal.clone()]), renumbered(expected))
    };
    reads.map(case).collect()
}

/// The last argument of `call(closure, Result)` in its first answer.
pub fn result_of(program: &Program, closure: &Term) -> Option<Term> {
    let result = ulearn_syntax::Var(closure.vars().map(|var| var.0 + 1).max().unwrap_or(0));
    let (goal, mut found) = (Term::compound("call", [closure.clone(), Term::Var(result)]), None);
    machine().solve(program, &goal, AMPLE, |answer| {
        found = answer.term(result).as_ref().map(renumbered);
        ControlFlow::Break(())
    });
    found
}

fn assert_results(results: Vec<Option<Term>>) {
    let cases = cases();
    assert_eq!(results.len(), cases.len());
    let wrong =
        cases.iter().zip(results).filter(|((_, expected), got)| got.as_ref() != Some(expected));
    let lines = wrong.map(|((call, expected), got)| {
        format!("{call} gave {}, not {expected}\n", got.unwrap_or(Term::atom("nothing")))
    });
    let report: String = lines.collect();
    assert!(report.is_empty(), "{report}");
}

#[test]
fn each_case_has_its_result() {
    let program = program(&format!("{RESULT}{GRAMMAR}"));
    assert_results(cases().iter().map(|(call, _)| result_of(&program, call)).collect());
}

#[test]
#[ignore = "needs SWI-Prolog"]
fn each_case_has_the_same_result_in_swi_prolog() {
    let calls: String = cases().iter().map(|(call, _)| format!("case({call}).\n")).collect();
    let main = "main :- forall(case(C), (call(C, R), report(R))).";
    assert_results(swi::reports(&format!("{GRAMMAR}{calls}{main}")));
}

#[test]
fn progols_types_are_tests() {
    let goal = "member(X, [-1, 2, 0.5, a]), any(X), constant(X), (nat(X) ; \\+ int(X), real(X))";
    assert_eq!(answers(&Program::default(), goal), "2; 0.5");
}

#[test]
fn random_numbers_depend_on_the_goal_alone() {
    let draw = |tag| answers(&Program::default(), &format!("_ = {tag}, X is random(1 << 60)"));
    assert_eq!(draw("a"), draw("a"));
    assert_ne!(draw("a"), draw("b"));
}

#[test]
fn output_reaches_the_sink_and_costs_the_same_without_one() {
    let (file, mut machine) = (tempfile::NamedTempFile::new().unwrap(), machine());
    let goal = term("write(f('A', _)), format(user_error, '~t~2f~8|~n', [pi])");
    let unheard = machine.prove(&Program::default(), &goal, AMPLE);
    machine.set_output(Box::new(file.reopen().unwrap()));
    assert_eq!(machine.prove(&Program::default(), &goal, AMPLE), unheard);
    assert_eq!(std::fs::read_to_string(file).unwrap(), "f(A,_G0)    3.14\n");
}
