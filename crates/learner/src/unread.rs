//! Naming the settings that a task states and the running learner does not read.

use ulearn_task::{Diagnostic, EvalFn};

use crate::{Form, Problem};

/// A way of learning, as far as it decides which settings count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Covering,
    /// One form, or either.
    Pool(Option<Form>),
    Shortest,
}

/// The settings by which covering accepts and ranks a clause.
const JUDGING: &[&str] =
    &["noise", "minpos", "minposfrac", "minacc", "minright", "minscore", "evalfn", "m", "strategy"];
const SEARCH: &[&str] =
    &["search", "sweeps", "samplesize", "newvars", "language", "openlist", "explore", "refine"];
const SATURATION: &[&str] = &["i", "nodes", "splitvars"];
const RULES: &[&str] = &["literalcost", "exceptions"];
const SCORECARD: &[&str] = &["items", "shrinkage"];
const PROGRAMS: &[&str] = &[
    "noisy",
    "max_vars",
    "max_clauses",
    "max_literals",
    "enable_recursion",
    "enable_pi",
    "max_invented",
    "allow_singletons",
    "non_datalog",
    "effort",
];

impl Reader {
    /// The groups of settings that it passes over, and what to call it.
    fn passes_over(self) -> (&'static [&'static [&'static str]], &'static str) {
        match self {
            Reader::Covering => {
                (&[RULES, SCORECARD, PROGRAMS, &["negation", "max_body"]], "greedy covering")
            }
            Reader::Pool(None) => (&[JUDGING, SEARCH, PROGRAMS], "`--tune`"),
            Reader::Pool(Some(Form::Rules)) => {
                (&[JUDGING, SEARCH, PROGRAMS, SCORECARD], "`--form rules`")
            }
            Reader::Pool(Some(Form::Scorecard)) => {
                (&[JUDGING, SEARCH, PROGRAMS, RULES], "`--form scorecard`")
            }
            Reader::Shortest => (
                &[JUDGING, SEARCH, SATURATION, RULES, SCORECARD, &["negation", "objective"]],
                "the shortest learner",
            ),
        }
    }
}

/// A warning that lists them, if there are any.
pub fn unread(problem: &Problem, reader: Reader) -> Option<Diagnostic> {
    let (groups, learner) = reader.passes_over();
    let reads_score = reader == Reader::Shortest && problem.settings.evalfn == EvalFn::PosOnly;
    let is_unread = |name: &str| {
        groups.iter().any(|group| group.contains(&name)) && !(reads_score && name == "evalfn")
    };
    let unread: Vec<_> = problem.bias.stated.iter().filter(|(name, _)| is_unread(name)).collect();
    let names: Vec<String> = unread.iter().map(|(name, _)| format!("`{name}`")).collect();
    let message = match names.split_last()? {
        (only, []) => format!("{learner} does not read the setting {only}"),
        (last, rest) => {
            format!("{learner} does not read the settings {} and {last}", rest.join(", "))
        }
    };
    let help = unread.iter().any(|(name, _)| JUDGING.contains(name)).then_some(match reader {
        Reader::Shortest => "`--learner progol` judges each clause by such settings; here `--noisy` allows for wrong labels",
        _ => "it weighs a whole theory's length against its mistakes; without `--form` and `--tune`, such settings judge each clause",
    });
    let place = unread.iter().find_map(|(_, place)| (*place).clone());
    Some(Diagnostic::warning(message).at(place).help(help.map(str::to_owned)))
}

/// Whether the task has decided for itself what makes a clause good enough.
pub fn is_judged(Problem { bias, settings, .. }: &Problem) -> bool {
    JUDGING.iter().any(|name| bias.stated.contains_key(name))
        || matches!(settings.evalfn, EvalFn::PosOnly | EvalFn::User)
}
