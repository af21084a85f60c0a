//! Programs and goals from text.

use std::ops::ControlFlow;

use ulearn_resolver::{ClauseError, Machine, Outcome, Program, ProgramBuilder, Proof};
use ulearn_syntax::{Cancel, Clause, Operators, Reader, Term, read_term};

pub const AMPLE: u64 = 1_000_000;

/// What a [`Run`] has in place of a value that cannot leave the machine.
pub const CYCLIC: &str = "$cyclic";

pub fn term(text: &str) -> Term {
    read_term(text, Operators::standard()).unwrap_or_else(|e| panic!("{text}: {e:?}")).term
}

pub fn terms(text: &str) -> Vec<Term> {
    let mut reader = Reader::new(text);
    std::iter::from_fn(|| reader.next(Operators::standard())).map(|r| r.unwrap().term).collect()
}

pub fn clauses(text: &str) -> Vec<Clause> {
    terms(text).iter().map(|term| Clause::from_term(term).unwrap()).collect()
}

/// Loads clauses, and runs directives, which must succeed.
pub fn program(text: &str) -> Program {
    try_program(text).unwrap()
}

pub fn try_program(text: &str) -> Result<Program, ClauseError> {
    let mut builder = ProgramBuilder::new();
    for term in terms(text) {
        match term.parts() {
            Some((":-", [goal])) if matches!(goal.parts(), Some(("table", [_]))) => {
                for spec in goal.args()[0].conjuncts() {
                    let [Term::Atom(name), Term::Int(arity)] = spec.args() else {
                        panic!("{spec}")
                    };
                    builder.table(&ulearn_syntax::Predicate::new(name.clone(), *arity as usize));
                }
            }
            Some((":-", [goal])) => {
                let proof = builder.run_directive(goal, AMPLE, &Cancel::default());
                assert_eq!(proof.outcome, Outcome::Proved, "{goal}: {proof:?}");
            }
            _ => builder.add(&term)?,
        }
    }
    Ok(builder.finish())
}

pub fn machine() -> Machine {
    Machine::new(Cancel::default())
}

pub fn prove(program: &Program, goal: &str, budget: u64) -> Proof {
    machine().prove(program, &term(goal), budget)
}

/// The values of the goal's variable `X` in all answers, then any fault.
pub fn answers(program: &Program, goal: &str) -> String {
    let read = read_term(goal, Operators::standard()).unwrap_or_else(|e| panic!("{goal}: {e:?}"));
    let x = read.names.iter().position(|name| name.as_str() == "X");
    let mut found = Vec::new();
    let proof = machine().solve(program, &read.term, AMPLE, |answer| {
        let value = x.map(|x| answer.term(ulearn_syntax::Var(x as u32)).unwrap());
        found.push(value.map_or("yes".to_owned(), |value| renumbered(&value).to_string()));
        ControlFlow::Continue(())
    });
    found.extend(proof.fault.map(|fault| fault.to_string()));
    found.join("; ")
}

/// A term with its variables numbered in order of appearance.
pub fn renumbered(term: &Term) -> Term {
    Clause { head: term.clone(), body: Vec::new() }.renumbered().head
}

/// All that can be seen of a search for every answer.
#[derive(Debug, PartialEq)]
pub struct Run {
    /// Each instance of the goal, with the steps taken by then.
    pub answers: Vec<(Term, u64)>,
    pub outcome: Outcome,
    pub steps: u64,
}

impl Run {
    /// Records a search for the answers to `goal`.
    pub fn of(goal: &Term, search: impl FnOnce(Visitor) -> Proof) -> Run {
        let mut answers = Vec::new();
        let proof = search(&mut |answer| {
            let instance = goal.substitute(|var| answer.term(var).unwrap_or(Term::atom(CYCLIC)));
            answers.push((renumbered(&instance), answer.steps()));
            ControlFlow::Continue(())
        });
        Run { answers, outcome: proof.outcome, steps: proof.steps }
    }

    pub fn solving(machine: &mut Machine, program: &Program, goal: &Term, budget: u64) -> Run {
        Run::of(goal, |visit| machine.solve(program, goal, budget, visit))
    }
}

type Visitor<'v> = &'v mut dyn FnMut(&mut ulearn_resolver::Answer) -> ControlFlow<()>;
