//! The program being rewritten: the target's clauses, and private copies of the rules that it calls.
//!
//! Other code may call those rules in ways that no test of the target would try, so the originals
//! are never changed.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use ulearn_resolver::Program;
use ulearn_syntax::{Clause, Predicate, Term};

use super::order::guard_length;

/// A predicate with more clauses than this is data, and is not copied.
const MOST_COPIED: usize = 64;

/// One kind of change to a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rewrite {
    /// A call was replaced by the clauses that it calls.
    Unfold,
    /// The goals of a body were put in another order.
    ReorderGoals,
    /// Clauses were put in another order.
    ReorderClauses,
    /// Goals that bind nothing of use were wrapped in `once/1`.
    Once,
    /// A goal or a clause that others subsume was dropped.
    DropSubsumed,
    /// A goal that made no difference in the tests was dropped.
    DropGoal,
    /// A clause that made no difference in the tests was dropped.
    DropClause,
    /// A call went to another predicate, which answered alike in the tests.
    Substitute,
    /// The definition was learned afresh from the teacher's answers.
    Learn,
}

impl Rewrite {
    /// Whether it rests on the tests alone. The others keep a program's logical meaning.
    pub fn is_guess(self) -> bool {
        matches!(self, Self::DropGoal | Self::DropClause | Self::Substitute | Self::Learn)
    }
}

/// A change that was made.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Change {
    /// What was done.
    pub rewrite: Rewrite,
    /// To whose clauses, by its name in the background.
    pub predicate: Predicate,
}

/// A change that might be made: other clauses in place of some of a predicate's.
#[derive(Clone)]
pub(crate) struct Edit {
    pub predicate: Predicate,
    pub replaced: Range<usize>,
    pub clauses: Vec<Clause>,
    pub rewrites: Vec<Rewrite>,
}

impl Edit {
    pub fn is_guess(&self) -> bool {
        self.rewrites.iter().any(|rewrite| rewrite.is_guess())
    }
}

/// Definitions, the target's first, and how they came about.
#[derive(Clone)]
pub(crate) struct Draft {
    pub definitions: IndexMap<Predicate, Vec<Clause>>,
    pub changes: IndexSet<Change>,
}

fn mentioned(clauses: &[Clause]) -> impl Iterator<Item = Predicate> {
    let goals = clauses.iter().flat_map(|clause| &clause.body);
    goals.flat_map(Term::subterms).filter_map(Term::predicate)
}

impl Draft {
    pub fn clauses(&self) -> Vec<Clause> {
        self.definitions.values().flatten().cloned().collect()
    }

    pub fn is_guess(&self) -> bool {
        self.changes.iter().any(|change| change.rewrite.is_guess())
    }

    /// The predicates that these clauses lead to through the draft's own.
    pub fn reached_from(&self, clauses: &[Clause]) -> IndexSet<Predicate> {
        let mut reached: IndexSet<Predicate> = mentioned(clauses).collect();
        let mut next = 0;
        while let Some(predicate) = reached.get_index(next) {
            reached.extend(mentioned(self.definitions.get(predicate).map_or(&[], Vec::as_slice)));
            next += 1;
        }
        reached
    }

    fn drop_unreached(&mut self) {
        let mut reached = self.reached_from(&self.definitions[0]);
        reached.extend(self.definitions.keys().next().cloned());
        self.definitions.retain(|predicate, _| reached.contains(predicate));
    }
}

/// The background, and the names that copies of its rules take.
pub(crate) struct Copies<'a> {
    pub program: &'a Program,
    pub target: &'a Predicate,
    copies: IndexMap<Predicate, Predicate>,
    originals: IndexMap<Predicate, Predicate>,
}

fn renamed(goal: &Term, names: &IndexMap<Predicate, Predicate>) -> Term {
    match goal.predicate().and_then(|predicate| names.get(&predicate)) {
        Some(other) => Term::compound(other.name.clone(), goal.args().iter().cloned()),
        None => goal.clone(),
    }
}

/// The goal with its calls renamed, wherever the order of their answers cannot matter.
fn redirected(goal: &Term, names: &IndexMap<Predicate, Predicate>) -> Term {
    let inner = |goal| redirected(goal, names);
    match goal.parts() {
        Some((name @ ("\\+" | "not"), [negated])) => Term::compound(name, [inner(negated)]),
        Some((",", [_, _])) => {
            Term::conjunction(goal.conjuncts().into_iter().map(inner).collect::<Vec<_>>())
        }
        Some((";", [_, _])) => goal.map_branches(|branch| redirected(branch, names)),
        Some(("->", [test, then])) => Term::compound("->", [test.clone(), inner(then)]),
        _ => renamed(goal, names),
    }
}

impl<'a> Copies<'a> {
    pub fn new(program: &'a Program, target: &'a Predicate) -> Self {
        let (mut copies, mut originals) = (IndexMap::new(), IndexMap::new());
        for predicate in program.predicates() {
            let is_rule = program.facts(&predicate).is_none()
                && program.clause_count(&predicate) <= MOST_COPIED
                && !program.is_dynamic(&predicate)
                && !program.is_tabled(&predicate);
            if is_rule && predicate != *target {
                let name = format!("{}_fast", predicate.name.as_str());
                let copy = ulearn_model::helper(&name, predicate.arity, |it| {
                    program.is_defined(it) || originals.contains_key(it)
                });
                originals.insert(copy.clone(), predicate.clone());
                copies.insert(predicate, copy);
            }
        }
        Copies { program, target, copies, originals }
    }

    pub fn original<'p>(&'p self, predicate: &'p Predicate) -> &'p Predicate {
        self.originals.get(predicate).unwrap_or(predicate)
    }

    fn copy(&self, clause: &Clause) -> Clause {
        let guard = guard_length(clause);
        let body = clause.body.iter().enumerate().map(|(at, goal)| match at < guard {
            true => goal.clone(),
            false => redirected(goal, &self.copies),
        });
        Clause { head: renamed(&clause.head, &self.copies), body: body.collect() }.renumbered()
    }

    fn copy_of(&self, original: &Predicate) -> Vec<Clause> {
        self.program.clauses(original).map(|clause| self.copy(&clause)).collect()
    }

    /// The draft that has these clauses for the target, and for any new predicates.
    pub fn draft(&self, clauses: impl IntoIterator<Item = Clause>) -> Draft {
        let mut definitions = IndexMap::from([(self.target.clone(), Vec::new())]);
        for clause in clauses.into_iter().map(|clause| self.copy(&clause)) {
            definitions.entry(clause.predicate()).or_default().push(clause);
        }
        let mut next = 0;
        while let Some((_, clauses)) = definitions.get_index(next) {
            for copy in mentioned(clauses).collect::<Vec<_>>() {
                if let Some(original) = self.originals.get(&copy) {
                    definitions.entry(copy).or_insert_with(|| self.copy_of(original));
                }
            }
            next += 1;
        }
        Draft { definitions, changes: IndexSet::new() }
    }

    pub fn apply(&self, draft: &Draft, edit: &Edit) -> Draft {
        let mut draft = draft.clone();
        let clauses = edit.clauses.iter().map(Clause::renumbered);
        draft.definitions[&edit.predicate].splice(edit.replaced.clone(), clauses);
        draft.drop_unreached();
        let is_one_call = matches!(&draft.definitions[0][..], [only] if only.body.len() == 1);
        if edit.rewrites == [Rewrite::Substitute] && draft.definitions.len() == 1 && is_one_call {
            // Nothing that was done before is left to see.
            draft.changes.clear();
        }
        let predicate = self.original(&edit.predicate);
        let change = |&rewrite: &Rewrite| Change { rewrite, predicate: predicate.clone() };
        draft.changes.extend(edit.rewrites.iter().map(change));
        draft
    }

    /// The draft's clauses, with calls going back to the original of each copy that is still alike.
    pub fn finish(&self, draft: &Draft) -> Vec<Clause> {
        let is_unchanged = |copy: &Predicate| match self.originals.get(copy) {
            Some(original) => {
                draft.definitions.get(copy).is_none_or(|it| *it == self.copy_of(original))
            }
            None => true,
        };
        let mut restored = self.originals.clone();
        restored.retain(|copy, _| {
            draft.definitions.get(copy).is_some_and(|clauses| {
                is_unchanged(copy) && draft.reached_from(clauses).iter().all(is_unchanged)
            })
        });
        // A goal may have been wrapped in `once/1` since it was redirected.
        let restore = |goal: &Term| match goal.parts() {
            Some(("once", [inner])) => Term::compound("once", [redirected(inner, &restored)]),
            _ => redirected(goal, &restored),
        };
        let mut draft = draft.clone();
        for clause in draft.definitions.values_mut().flatten() {
            clause.body = clause.body.iter().map(restore).collect();
        }
        draft.drop_unreached();
        draft.clauses()
    }
}
