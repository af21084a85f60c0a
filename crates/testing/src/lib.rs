//! Tasks from text, and theories as text.

pub mod planted;

use ulearn_learner::{Control, LearnError, Learned, Learner, Problem};
use ulearn_model::{Certificate, certify};
use ulearn_syntax::Cancel;
use ulearn_task::{Loader, Task};

pub fn task(text: &str) -> Task {
    Loader::new().text("task.pl", text).load().unwrap_or_else(|errors| panic!("{errors}"))
}

pub fn problem(task: &Task) -> Problem<'_> {
    Problem {
        program: &task.program,
        bias: &task.bias,
        settings: &task.settings,
        examples: &task.examples,
    }
}

pub fn try_learn(learner: &dyn Learner, task: &Task) -> Result<Learned, LearnError> {
    learner.learn(&problem(task), &Control::default())
}

/// The clauses, with no spaces, so that tests do not depend on the writer's layout.
pub fn clauses(learned: &Learned) -> Vec<String> {
    learned.theory.clauses.iter().map(|clause| clause.to_string().replace(' ', "")).collect()
}

pub fn certificate(task: &Task, learned: &Learned) -> Certificate {
    certify(&task.program, &learned.theory, &task.examples, &Cancel::default()).unwrap()
}

/// `pos(..)` or `neg(..)` facts for atoms separated by spaces.
pub fn labelled(label: &str, atoms: &str) -> String {
    atoms.split_whitespace().map(|atom| format!("{label}({atom}).\n")).collect()
}
