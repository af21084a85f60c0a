//! How a proof ends.

use std::fmt;

use ulearn_syntax::{Predicate, Term};

/// The four ends of a proof. Only [`Outcome::Proved`] classifies an example as positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The goal follows from the program.
    Proved,
    /// It has no answer, or no more of them.
    Failed,
    /// The steps or the memory ran out, or the proof was cancelled.
    Exhausted,
    /// An exception was not caught.
    Error,
}

/// The result of running a goal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    /// How it ended.
    pub outcome: Outcome,
    /// The steps taken. A proof that runs out of steps reports its whole budget.
    pub steps: u64,
    /// What went wrong, if the proof is exhausted or in error.
    pub fault: Option<Box<Fault>>,
}

/// Where and why a proof was exhausted or raised an error.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault {
    /// The unknown procedure, or else the user's predicate whose clause was running.
    pub predicate: Option<Predicate>,
    /// The exception. An exhausted proof has none, unless it reached the memory cap, for which it
    /// has `error(resource_error(memory), _)`.
    pub ball: Option<Term>,
    /// Whether the proof was seen to repeat itself, so that it would exhaust every budget. Only a
    /// machine with [`Machine::set_repeat_detection`](crate::Machine::set_repeat_detection) looks.
    pub repeats: bool,
}

/// A culprit, cut short if it would swamp the message.
fn brief(term: &Term) -> String {
    let text = term.to_string();
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

fn words(term: &Term) -> String {
    term.name().map_or_else(|| brief(term), |name| name.as_str().replace('_', " "))
}

fn describe(formal: &Term) -> Option<String> {
    Some(match formal.parts()? {
        ("instantiation_error", []) => "an argument is not sufficiently instantiated".to_owned(),
        ("type_error", [kind, culprit]) if kind.parts() == Some(("evaluable", &[])) => {
            format!("{} is not a number or an arithmetic function", brief(culprit))
        }
        ("type_error" | "domain_error", [kind, culprit]) => {
            format!("expected {}, found {}", words(kind), brief(culprit))
        }
        ("existence_error", [kind, culprit]) => {
            format!("unknown {} {}", words(kind), brief(culprit))
        }
        ("permission_error", [_, kind, goal])
            if kind.parts() == Some(("unfinished_table", &[])) =>
        {
            format!("the tabled goal {} depends on its own failure", brief(goal))
        }
        ("permission_error", [action, kind, culprit]) => {
            format!("no permission to {} {} {}", words(action), words(kind), brief(culprit))
        }
        ("evaluation_error", [cause]) => format!("arithmetic error: {}", words(cause)),
        ("representation_error", [limit]) => format!("cannot represent: {}", words(limit)),
        ("resource_error", [resource]) => format!("ran out of {}", words(resource)),
        ("format", [Term::Atom(cause), ..]) => format!("bad format: {}", cause.as_str()),
        ("assertion_failed", [goal]) => format!("the assertion {} failed", brief(goal)),
        ("syntax_error", [cause]) => format!("syntax error: {}", words(cause)),
        _ => return None,
    })
}

impl Fault {
    /// Whether the proof called [`Fault::predicate`], which does not exist.
    pub fn is_unknown_procedure(&self) -> bool {
        matches!(
            self.formal().and_then(Term::parts),
            Some(("existence_error", [kind, _])) if kind.parts() == Some(("procedure", &[]))
        )
    }

    fn formal(&self) -> Option<&Term> {
        match self.ball.as_ref()?.parts()? {
            ("error", [formal, _]) => Some(formal),
            _ => None,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.formal().and_then(describe), &self.ball) {
            (Some(text), _) => f.write_str(&text)?,
            (None, Some(ball)) => write!(f, "uncaught exception {}", brief(ball))?,
            (None, None) => f.write_str("ran out of steps")?,
        }
        match &self.predicate {
            Some(predicate) if !self.is_unknown_procedure() => write!(f, " in {predicate}"),
            _ => Ok(()),
        }
    }
}
