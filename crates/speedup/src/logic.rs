//! Unification, subsumption and generalisation of clauses as data.

use indexmap::{IndexMap, IndexSet};
use ulearn_syntax::{Clause, Term, Var};

/// Subsumption is NP-complete. A test that needs more matches than this answers no.
const MOST_MATCHES: u32 = 10_000;

/// The clause without the goal at this position of its body.
pub(crate) fn without_goal(clause: &Clause, position: usize) -> Clause {
    let mut clause = clause.clone();
    clause.body.remove(position);
    clause
}

fn same_functor(left: &Term, right: &Term) -> bool {
    matches!((left, right), (Term::Compound(_), Term::Compound(_)))
        && left.predicate() == right.predicate()
}

/// A substitution in which no value holds a bound variable.
#[derive(Default)]
pub(crate) struct Unifier(IndexMap<Var, Term>);

/// Why there is no [`Unifier`].
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Mismatch {
    Clash,
    /// The resolver, which has no occurs check, would make a cyclic term.
    Cycle,
}

impl Unifier {
    /// The most general unifier. Of two variables, the one with the higher number is bound.
    pub fn new(left: &Term, right: &Term) -> Result<Unifier, Mismatch> {
        let mut unifier = Unifier::default();
        let mut pending = vec![(left.clone(), right.clone())];
        while let Some((left, right)) = pending.pop() {
            match (unifier.apply(&left), unifier.apply(&right)) {
                (left, right) if left == right => {}
                (Term::Var(a), Term::Var(b)) => unifier.bind(a.max(b), Term::Var(a.min(b)))?,
                (Term::Var(var), term) | (term, Term::Var(var)) => unifier.bind(var, term)?,
                (left, right) if same_functor(&left, &right) => {
                    pending.extend(left.args().iter().cloned().zip(right.args().iter().cloned()));
                }
                _ => return Err(Mismatch::Clash),
            }
        }
        Ok(unifier)
    }

    fn bind(&mut self, var: Var, term: Term) -> Result<(), Mismatch> {
        if term.vars().any(|inner| inner == var) {
            return Err(Mismatch::Cycle);
        }
        for value in self.0.values_mut() {
            *value = value.substitute(|v| if v == var { term.clone() } else { Term::Var(v) });
        }
        self.0.insert(var, term);
        Ok(())
    }

    pub fn apply(&self, term: &Term) -> Term {
        term.substitute(|var| self.0.get(&var).cloned().unwrap_or(Term::Var(var)))
    }

    /// The variables that it binds.
    pub fn domain(&self) -> impl Iterator<Item = Var> {
        self.0.keys().copied()
    }
}

/// Extends the bindings so that they turn `pattern` into `term`, if that can be done.
fn matches<'a>(pattern: &Term, term: &'a Term, bindings: &mut IndexMap<Var, &'a Term>) -> bool {
    let mut pending = vec![(pattern, term)];
    while let Some((pattern, term)) = pending.pop() {
        match pattern {
            Term::Var(var) if *bindings.entry(*var).or_insert(term) == term => {}
            Term::Var(_) | Term::Compound(_) if !same_functor(pattern, term) => return false,
            Term::Compound(_) => pending.extend(pattern.args().iter().zip(term.args())),
            _ if pattern == term => {}
            _ => return false,
        }
    }
    true
}

/// Whether some instance of `general` has the head of `specific` and only goals from its body.
pub(crate) fn subsumes(general: &Clause, specific: &Clause) -> bool {
    fn embed<'a>(
        goals: &[Term],
        among: &'a [Term],
        bindings: &mut IndexMap<Var, &'a Term>,
        left: &mut u32,
    ) -> bool {
        let Some((goal, rest)) = goals.split_first() else { return true };
        let bound = bindings.len();
        among.iter().any(|other| {
            bindings.truncate(bound);
            *left = left.saturating_sub(1);
            *left > 0 && matches(goal, other, bindings) && embed(rest, among, bindings, left)
        })
    }
    let mut bindings = IndexMap::new();
    matches(&general.head, &specific.head, &mut bindings)
        && embed(&general.body, &specific.body, &mut bindings, &mut { MOST_MATCHES })
}

/// Plotkin's least general generalisation of two clauses for one predicate, less the goals that
/// subsumption shows to be redundant.
pub(crate) fn generalisation(left: &Clause, right: &Clause) -> Clause {
    let mut pairs: IndexSet<(Term, Term)> = IndexSet::new();
    let mut generalise = |left: &Term, right: &Term| {
        // `rewrite` offers subterms in written order, so a stack holds their counterparts.
        let mut counterparts = vec![right];
        left.rewrite(|term| {
            let other = counterparts.pop()?;
            if same_functor(term, other) {
                counterparts.extend(other.args().iter().rev());
                return None;
            }
            Some(match term == other && term.is_ground() {
                true => term.clone(),
                false => Term::var(pairs.insert_full((term.clone(), other.clone())).0 as u32),
            })
        })
    };
    let mut clause = Clause { head: generalise(&left.head, &right.head), body: Vec::new() };
    for goal in &left.body {
        let alike = right.body.iter().filter(|other| other.predicate() == goal.predicate());
        clause.body.extend(alike.map(|other| generalise(goal, other)));
    }
    for position in (0..clause.body.len()).rev() {
        let shorter = without_goal(&clause, position);
        if subsumes(&clause, &shorter) {
            clause = shorter;
        }
    }
    clause.renumbered()
}

#[cfg(test)]
mod tests {
    use ulearn_syntax::{Operators, read_term};

    use super::*;

    fn clause(text: &str) -> Clause {
        Clause::from_term(&read_term(text, Operators::standard()).unwrap().term).unwrap()
    }

    #[test]
    fn subsumption_binds_only_the_general_clause() {
        let (general, specific) = (clause("p(X) :- q(X,Y)"), clause("p(Y) :- r(Y), q(Y,Y)"));
        assert!(subsumes(&general, &specific));
        assert!(!subsumes(&clause("p(X) :- q(X,X)"), &general));
    }

    #[test]
    fn a_generalisation_keeps_what_two_clauses_share() {
        let merged = generalisation(
            &clause("p(a,X) :- q(a,X), q(X,c), r(X)"),
            &clause("p(b,X) :- q(b,X), q(X,c), s(X)"),
        );
        assert_eq!(merged, clause("p(A,B) :- q(A,B), q(B,c)"));
    }

    #[test]
    fn unification_tells_a_cycle_from_a_clash() {
        let unify = |text| {
            let pair = clause(text).head;
            Unifier::new(&pair.args()[0], &pair.args()[1]).map(|it| it.apply(&pair).to_string())
        };
        assert_eq!(unify("p(f(X,a), f(g(Y),Y))").unwrap(), "p(f(g(a),a),f(g(a),a))");
        assert_eq!(unify("p(X, f(X))"), Err(Mismatch::Cycle));
        assert_eq!(unify("p(a, b)"), Err(Mismatch::Clash));
    }
}
