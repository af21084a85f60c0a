//! Finds the likely mistakes in a task that has been read.

mod background;
mod examples;
mod landmarks;
mod leaks;
mod modes;
mod popper;
mod prior;
mod probe;

use indexmap::IndexSet;
use ulearn_syntax::Predicate;

pub(crate) use landmarks::Landmarks;

use crate::suggest::{listing, nearest};
use crate::{Diagnostic, Diagnostics, Severity, Task};

/// How many mistakes of one kind are shown one by one, before the rest are folded.
const SHOWN: usize = 3;

/// How many pairs of names are compared in search of misspellings of one kind.
const CANDIDATES_COMPARED: usize = 200_000;

/// The checks of one task, and what they have found.
struct Checker<'a> {
    task: &'a Task,
    /// The predicates that have clauses in the task.
    defined: IndexSet<Predicate>,
    found: Vec<Diagnostic>,
}

impl Task {
    /// The likely mistakes that can be found at next to no cost. Of examples too many to hold, it
    /// looks at the first.
    pub fn check(&self) -> Vec<Diagnostic> {
        let mut found = Checker::new(self).run(false).expect("held examples are not read again");
        found.retain(|diagnostic| diagnostic.severity > Severity::Note);
        found
    }

    /// All that [`Task::check`] finds, from every example and more trial calls, with notes on
    /// what is odd but may be meant.
    pub fn check_thoroughly(&self) -> Result<Vec<Diagnostic>, Diagnostics> {
        Checker::new(self).run(true)
    }
}

impl<'a> Checker<'a> {
    fn new(task: &'a Task) -> Self {
        Checker { task, defined: task.background.predicates().collect(), found: Vec::new() }
    }

    fn run(mut self, thorough: bool) -> Result<Vec<Diagnostic>, Diagnostics> {
        self.modes();
        self.popper();
        self.prior();
        self.examples(thorough)?;
        self.leaks(thorough);
        self.background();
        self.probe(thorough);
        Ok(self.found)
    }

    /// Whether the task or the language gives the predicate a meaning.
    fn exists(&self, predicate: &Predicate) -> bool {
        self.defined.contains(predicate)
            || self.task.landmarks.declared.contains(predicate)
            || self.task.background.is_builtin(predicate)
            || self.task.background.is_dynamic(predicate)
    }

    /// Reports mistakes of one kind, each with the name of its subject: the first few in full, and
    /// the others in one line that starts with `rest`.
    fn fold(&mut self, mut alike: Vec<(String, Diagnostic)>, rest: &str) {
        let others = alike.split_off(if alike.len() > SHOWN { 1 } else { alike.len() });
        if let Some((_, first)) = alike.first_mut().filter(|_| !others.is_empty()) {
            first.message += &format!("; {rest} {}", listing(others.iter().map(|other| &other.0)));
        }
        self.found.extend(alike.into_iter().map(|(_, diagnostic)| diagnostic));
    }
}

/// The candidate that `wrong` was most likely meant to be: the same name with another arity, or a
/// near name with the same arity.
fn meant<'a>(
    wrong: &Predicate,
    candidates: impl Iterator<Item = &'a Predicate> + Clone,
) -> Option<&'a Predicate> {
    let renumbered = candidates.clone().filter(|c| c.name == wrong.name && c.arity != wrong.arity);
    renumbered.min_by_key(|candidate| candidate.arity.abs_diff(wrong.arity)).or_else(|| {
        let mut peers = candidates.filter(|candidate| candidate.arity == wrong.arity);
        let near = nearest(wrong.name.as_str(), peers.clone().map(|peer| peer.name.as_str()))?;
        peers.find(|peer| peer.name.as_str() == near)
    })
}

fn did_you_mean(predicate: &Predicate) -> String {
    format!("did you mean `{predicate}`?")
}

/// The advice for a predicate that has no clauses.
fn define(predicate: &Predicate) -> String {
    format!("define it, add the file that does, or declare `:- dynamic {predicate}.`")
}
