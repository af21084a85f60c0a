//! What a finished search can claim.

use ulearn_coverage::relational::Flaw;
use ulearn_task::{Diagnostic, Theory};

use super::search::{Search, UNBOUNDED};
use crate::unread::{Reader, unread};
use crate::{Learned, Problem};

/// The costs below which every program has been ruled out.
#[derive(Clone, Copy)]
pub(super) struct Floors {
    pub without_calls: usize,
    pub with_calls: usize,
    /// Whether some program was run only under a budget smaller than the bound.
    pub undecided: bool,
}

/// The ways in which calls of the background may have hidden programs from the search.
fn note_flaws(search: &mut Search) {
    let language = search.language;
    for (number, flaw) in search.database.flaws().collect::<Vec<_>>() {
        if number >= language.background() {
            search.doubts.insert("the background's own clauses for a target misbehave".into());
            continue;
        }
        let relation = &language.relations[number];
        // Each way of calling a sensitive relation is tried in its own right, so what goes wrong in
        // one says nothing of the others.
        let sensitive = language.vocabulary.shapes[number].sensitive;
        let what = match flaw {
            Flaw::Exhausted | Flaw::Error if sensitive => continue,
            Flaw::Unbound if !relation.directed => continue,
            Flaw::Exhausted => "ran out of steps",
            Flaw::Error => "raised an error",
            Flaw::Unbound => "left an output unbound",
            Flaw::Curtailed => "had too many answers, or too slowly, to take them all",
        };
        let name = relation.goal.predicate().map(|p| p.to_string()).unwrap_or_default();
        search.doubts.insert(format!("a call of `{name}` {what}"));
    }
}

pub(super) fn conclude(mut search: Search, floors: Floors, problem: &Problem) -> Learned {
    note_flaws(&mut search);
    let (language, ceiling) = (search.language, search.ceiling());
    let is_recursive = |clause: &ulearn_syntax::Clause| {
        let reach =
            problem.program.reach(&ulearn_syntax::Term::conjunction(clause.body.iter().cloned()));
        language.predicates.iter().any(|predicate| reach.predicates.contains(predicate))
    };
    if search.prover.given.iter().any(is_recursive) {
        search.doubts.insert("the background's own clauses for a target call a target".into());
    }
    if language.curtailed {
        search.doubts.insert("some literals were left out".into());
    }
    let floor = floors.without_calls.min(floors.with_calls);
    let is_sure = search.doubts.is_empty();
    let fits = search.noisy || search.best.score.mistakes == 0;
    let optimal = is_sure && fits && floor >= ceiling && !search.best.clauses.is_empty();
    let mut notes = language.notes.clone();
    notes.extend(unread(problem, Reader::Shortest));
    notes.extend(mistakes(&search, is_sure && floor == UNBOUNDED));
    if ceiling > 0 && !optimal && (floor < ceiling || !is_sure) {
        notes.push(unproved(&search, floors));
    }
    let clauses = match search.best.clauses.is_empty() {
        true => Vec::new(),
        false => search.prover.theory(&search.best.clauses),
    };
    let theory = Theory {
        clauses,
        bound: problem.settings.bound,
        relies_on_bound: search.best.score.unfinished,
    };
    Learned { optimal, notes, ..Learned::new(theory, search.effort.cancel.stop()) }
}

/// Why examples are left wrong, where none should be.
fn mistakes(search: &Search, impossible: bool) -> Vec<Diagnostic> {
    let mut notes = Vec::new();
    if let Some(&example) = search.data.contradicted.first() {
        let (atom, count) = (&search.data.examples[example].atom, search.data.contradicted.len());
        let message = format!(
            "positives that are negatives too are left uncovered: `{atom}` is the first of {count}"
        );
        notes.push(Diagnostic::warning(message));
    }
    if search.language.forms.is_empty() {
        let help = "declare the target, and allow at least as many variables as it has places";
        notes.push(Diagnostic::warning("the language has no head").help(help.to_owned()));
    } else if impossible && search.ceiling() == UNBOUNDED {
        let message = "no program in the language covers every positive and no negative";
        let help = "if some labels may be wrong, use `--noisy`; otherwise raise `max_vars`, `max_body` or \
                    `max_clauses`, or set `enable_recursion`";
        notes.push(Diagnostic::warning(message).help(help.to_owned()));
    }
    notes
}

/// What has been ruled out, and what stands in the way of a proof.
fn unproved(search: &Search, floors: Floors) -> Diagnostic {
    let floor = floors.without_calls.min(floors.with_calls).min(search.ceiling());
    let ruled_out = |floor: usize| match floor {
        UNBOUNDED => "every length is ruled out".to_owned(),
        _ if search.noisy || !search.prior.is_uniform() => {
            format!("costs below {floor} are ruled out")
        }
        _ => format!("lengths below {floor} are ruled out"),
    };
    let mut message = String::from("not proved shortest");
    if search.doubts.is_empty() {
        if floor > 2 {
            message += &format!(": {}", ruled_out(floor));
        }
        let flat = floors.without_calls.min(search.ceiling());
        if flat > floor.max(2) {
            message += &format!("; without recursion or invention, {}", ruled_out(flat));
        }
    } else {
        message += &format!(": {}", search.doubts.iter().cloned().collect::<Vec<_>>().join("; "));
    }
    let help = if search.effort.cancel.is_requested() {
        None
    } else if search.effort.is_over() {
        Some("the search reached the setting `effort`")
    } else if search.language.recursion_unasked && floors.with_calls < search.ceiling() {
        Some(
            "set `enable_recursion` to `true` to search recursive programs to the end, or to `false` to leave them out",
        )
    } else if floors.undecided {
        Some(
            "too many shorter programs seem to loop to run each under the whole bound; a smaller `--bound` makes that cheaper",
        )
    } else {
        None
    };
    Diagnostic::note(message).help(help.map(str::to_owned))
}
