//! Names for invented predicates.

use hashbrown::HashSet;
use ulearn_learner::Problem;
use ulearn_resolver::Program;
use ulearn_syntax::{Atom, Clause, Predicate, Term};

/// The names that are in use, at any arity.
#[derive(Clone)]
pub(super) struct Names<'a> {
    program: &'a Program,
    taken: HashSet<Atom>,
}

impl<'a> Names<'a> {
    /// A predicate that the background calls or asserts is taken too, though it has no clauses.
    pub fn new<'b>(
        problem: &Problem<'a>,
        targets: impl IntoIterator<Item = &'b Predicate>,
        theory: &[Clause],
    ) -> Self {
        let Problem { background: program, bias, .. } = *problem;
        let mut names = Names { program, taken: HashSet::new() };
        names.taken.extend(targets.into_iter().map(|target| target.name.clone()));
        for predicate in program.predicates() {
            if program.facts(&predicate).is_none() {
                program.clauses(&predicate).flat_map(|it| it.body).for_each(|it| names.note(&it));
            }
            names.taken.insert(predicate.name);
        }
        bias.heads.iter().chain(&bias.bodies).for_each(|mode| names.note(&mode.template));
        theory.iter().flat_map(Clause::literals).for_each(|literal| names.note(literal));
        names
    }

    fn note(&mut self, term: &Term) {
        self.taken.extend(term.subterms().filter_map(Term::name).cloned());
    }

    /// Takes `wanted`, or else the first of `wanted_v2`, `wanted_v3` and so on that is free.
    pub fn fresh(&mut self, wanted: &str, arity: usize) -> Atom {
        let is_taken =
            |it: &Predicate| self.taken.contains(&it.name) || self.program.is_defined(it);
        let name = ulearn_model::helper(wanted, arity, is_taken).name;
        self.taken.insert(name.clone());
        name
    }
}
