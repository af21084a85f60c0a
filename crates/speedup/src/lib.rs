//! Speed-up learning, after section 5.2 of Muggleton and Page: the logic is known, and what is
//! sought is a form of it that runs within a smaller bound.
//!
//! The slow definition is the *teacher*. It answers small *training* goals, on which candidates are
//! measured and refuted, and larger *fresh* ones, which only the winner sees.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod draft;
mod draw;
mod fit;
pub(crate) mod goals;
mod induce;
mod language;
mod logic;
pub(crate) mod order;
mod report;
mod revise;
mod rewrite;
mod search;
mod session;
pub(crate) mod sorts;
pub(crate) mod teacher;

pub use draft::{Change, Rewrite};
pub use fit::{Curve, Fit};
use indexmap::IndexSet;
pub use report::{Census, Cost, Faster, Report};
pub use revise::Revise;
pub use teacher::Sameness;
use ulearn_learner::{Control, LearnError, Learner, Problem};
use ulearn_resolver::{Program, Reach};
use ulearn_syntax::{Cancel, Predicate, Term};
use ulearn_task::{Diagnostic, Example, advice};

use self::session::Session;
use self::teacher::{Case, End, Role, Runner};

/// The most samples that are used. They are taken evenly from all that are given.
const MOST_SAMPLES: usize = 2000;

/// The search for a faster definition of one predicate.
pub struct Speedup<'a> {
    /// The predicate, which the background defines.
    pub target: Predicate,
    /// Sample goals, besides the problem's examples of the target. They may have variables.
    pub goals: Vec<Term>,
    /// What counts as the same answers. It becomes stricter if the background can tell more.
    pub sameness: Sameness,
    /// Who learns the target afresh. Without one, only rewrites that keep the logical meaning are
    /// tried.
    pub learner: Option<&'a dyn Learner>,
    /// How many fresh goals are wanted.
    pub fresh: usize,
    /// Stops the checking of the best program so far, once the search has been cancelled.
    pub grace: Cancel,
}

/// What a goal may do besides giving answers.
fn effect(program: &Program, reach: &Reach) -> Option<String> {
    let writes = |predicate: &&Predicate| {
        let name = predicate.name.as_str();
        let is_output = ["write", "print", "portray", "put_"].iter().any(|it| name.starts_with(it))
            || matches!(name, "nl" | "tab" | "display" | "format");
        is_output && program.is_builtin(predicate)
    };
    match reach.predicates.iter().find(writes) {
        Some(predicate) => Some(format!("writes output with {predicate}")),
        None => reach.stateful.then(|| "changes the database or draws random numbers".to_owned()),
    }
}

impl Speedup<'_> {
    /// Searches, and checks the result. Gives nothing if it is cancelled before the teacher has
    /// answered the goals.
    pub fn run(&self, problem: &Problem, control: &Control) -> Result<Option<Report>, LearnError> {
        let (program, target) = (problem.background, &self.target);
        self.check_target(program)?;
        let mut notes = Vec::new();
        let watcher =
            order::order_watcher(program, target).filter(|_| self.sameness == Sameness::Set);
        notes.extend(watcher.as_ref().map(|watcher| {
            Diagnostic::note(format!(
                "{watcher} may depend on the order or the number of the answers of {target}, so both are kept"
            ))
        }));
        let teacher = Runner {
            program: Program::clone(program),
            sameness: if watcher.is_some() { Sameness::Sequence } else { self.sameness },
            bound: problem.settings.bound,
            cancel: control.cancel.clone(),
        };
        let samples = self.samples(problem, &teacher, &mut notes)?;
        Session::new(self, problem, control, teacher, samples, notes).run()
    }

    fn check_target(&self, program: &Program) -> Result<(), Diagnostic> {
        let target = &self.target;
        if program.clause_count(target) == 0 {
            let alike = program.predicates().find(|other| other.name == target.name);
            return Err(Diagnostic::error(format!("the files have no clauses for {target}"))
                .help(alike.map(|other| format!("they define {other}"))));
        }
        let reach = program.reach(&target.open_goal());
        if let Some(unknown) = reach.predicates.iter().find(|it| !program.is_defined(it)) {
            return Err(Diagnostic::error(format!(
                "{target} calls {unknown}, which is not defined"
            )));
        }
        effect(program, &reach).map_or(Ok(()), |effect| {
            Err(Diagnostic::error(format!("{target} {effect}")).help(
                "only answers are compared, so a rewrite could lose that unnoticed".to_owned(),
            ))
        })
    }

    /// The goals that were given, with the teacher's answers.
    fn samples(
        &self,
        problem: &Problem,
        teacher: &Runner,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Case>, LearnError> {
        let target = &self.target;
        let is_targets = |goal: &Term| goal.predicate().as_ref() == Some(target);
        if let Some(other) = self.goals.iter().find(|goal| !is_targets(goal)) {
            return Err(Diagnostic::error(format!("{other} is not a goal for {target}")).into());
        }
        let mut examples = problem.examples.to_vec()?;
        examples.retain(|example| is_targets(&example.atom));
        let given =
            examples.iter().map(|example| &example.atom).step_by(examples.len() / MOST_SAMPLES + 1);
        let goals: IndexSet<Term> = self.goals.iter().chain(given).map(Term::renumbered).collect();
        if goals.is_empty() {
            let help = advice!("give some with `", Goals, "`, or as `pos(..)` and `neg(..)` facts");
            let error = Diagnostic::error(format!("there are no sample goals for {target}"));
            return Err(error.help(help.to_owned()).into());
        }
        let cases =
            teacher.label(goals.iter().map(|it| (it.clone(), Role::Sampled)).collect(), u64::MAX);
        let contradicts = |example: &&Example| {
            let case = goals.get_index_of(&example.atom.renumbered()).map(|at| &cases[at]);
            case.is_some_and(|it| {
                it.is_decided() && it.expected.answers.is_empty() == example.positive
            })
        };
        let mut note = |goals: Vec<&Term>, what: &str, help: &str| {
            if let Some(first) = goals.first().filter(|_| !teacher.cancel.is_requested()) {
                let count = goals.len();
                let message = format!("{target} {what} {count} of the samples, such as {first}");
                notes.push(Diagnostic::warning(message).help(help.to_owned()));
            }
        };
        let those =
            |has: fn(&Case) -> bool| cases.iter().filter(|it| has(it)).map(|it| &it.goal).collect();
        note(
            examples.iter().filter(contradicts).map(|example| &example.atom).collect(),
            "contradicts the labels of",
            advice!(
                "its answers are kept, not the labels; `learn ",
                Revise,
                "` corrects a definition"
            ),
        );
        note(
            those(|case| !case.is_decided()),
            "runs out of steps on",
            advice!("a larger `", Bound, "` may let it teach from them"),
        );
        note(
            those(|case| matches!(case.expected.end, End::Raised(_))),
            "raises an error on",
            "a new definition must raise the same",
        );
        Ok(cases)
    }
}
