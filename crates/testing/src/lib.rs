//! Tasks from text, and theories as text.

pub mod planted;

use ulearn_learner::{Control, LearnError, Learned, Learner, Problem};
use ulearn_model::{Certificate, certify};
use ulearn_syntax::{Cancel, OpKind, Operators, Term, read_term};
use ulearn_task::{Loader, Task};

/// A term, in which `#` is a prefix operator as it is in a task.
pub fn term(text: &str) -> Term {
    let mut operators = Operators::default();
    operators.define(200, OpKind::Fy, "#").unwrap();
    read_term(text, &operators).unwrap().term
}

/// The task in this text.
pub fn task(text: &str) -> Task {
    Loader::new().text("task.pl", text).load().unwrap_or_else(|errors| panic!("{errors}"))
}

/// The task as a learner sees it.
pub fn problem(task: &Task) -> Problem<'_> {
    Problem::new(task)
}

/// Learns with nothing watching.
pub fn try_learn(learner: &dyn Learner, task: &Task) -> Result<Learned, LearnError> {
    learner.learn(&problem(task), &Control::default())
}

/// The clauses, with no spaces, so that tests do not depend on the writer's layout.
pub fn clauses(learned: &Learned) -> Vec<String> {
    learned.theory.clauses.iter().map(|clause| clause.to_string().replace(' ', "")).collect()
}

/// How the theory does on the task's examples.
pub fn certificate(task: &Task, learned: &Learned) -> Certificate {
    certify(&task.background, &learned.theory, &task.examples, &Cancel::default()).unwrap()
}

/// `pos(..)` or `neg(..)` facts for atoms separated by spaces.
pub fn labelled(label: &str, atoms: &str) -> String {
    atoms.split_whitespace().map(|atom| format!("{label}({atom}).\n")).collect()
}
