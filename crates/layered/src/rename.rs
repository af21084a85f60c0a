//! Copying definitions under new names, so that they mean the same whatever is corrected later.

use indexmap::{IndexMap, IndexSet};
use ulearn_resolver::Program;
use ulearn_syntax::{Atom, Clause, Predicate, Term};
use ulearn_task::map_leaves;

use super::names::Names;

/// New names for some predicates.
#[derive(Default)]
pub(super) struct Renaming(pub IndexMap<Predicate, Atom>);

/// The same arguments under another name.
pub(super) fn renamed(literal: &Term, name: &Atom) -> Term {
    Term::compound(name.clone(), literal.args().iter().cloned())
}

impl Renaming {
    /// Only calls are renamed: a data term may have the same functor as a predicate.
    pub fn goal(&self, goal: &Term) -> Term {
        map_leaves(goal, |leaf| Some(renamed(leaf, self.0.get(&leaf.predicate()?)?)))
    }

    pub fn body(&self, clause: &Clause) -> Clause {
        let body = clause.body.iter().map(|goal| self.goal(goal)).collect();
        Clause { head: clause.head.clone(), body }
    }

    pub fn clause(&self, clause: &Clause) -> Clause {
        Clause { head: self.goal(&clause.head), ..self.body(clause) }
    }
}

/// What the bodies of `clauses` may call.
pub(super) fn callees(program: &Program, clauses: &[Clause]) -> IndexSet<Predicate> {
    let goals: Vec<Term> = clauses.iter().flat_map(|clause| clause.body.iter().cloned()).collect();
    program.reach(&Term::conjunction(goals)).predicates
}

/// Finds what stands between the first layer's clauses and a target, and copies it.
///
/// Calls of a target from within the theory then reach its first definition, not its corrected one.
/// So a correction changes the label of the example that it matches and of no other, and no
/// recursion passes through a negation. `program` has `theory` laid over it.
pub(super) fn freeze(
    program: &Program,
    theory: &[Clause],
    targets: &IndexSet<Predicate>,
    names: &mut Names,
) -> (Renaming, Vec<Clause>) {
    let own: IndexSet<Predicate> = theory.iter().map(Clause::predicate).collect();
    let needs_copy = |predicate: &Predicate| {
        let calls_target =
            || !program.reach(&predicate.open_goal()).predicates.is_disjoint(targets);
        let is_helper = own.contains(predicate) && !targets.contains(predicate);
        program.clause_count(predicate) > 0 && !is_helper && calls_target()
    };
    let mut renaming = Renaming::default();
    for predicate in callees(program, theory).into_iter().filter(needs_copy) {
        let name = names.fresh(&format!("{}_base", predicate.name.as_str()), predicate.arity);
        renaming.0.insert(predicate, name);
    }
    let originals = renaming.0.keys().flat_map(|predicate| program.clauses(predicate));
    let copies = originals.map(|clause| renaming.clause(&clause)).collect();
    (renaming, copies)
}
