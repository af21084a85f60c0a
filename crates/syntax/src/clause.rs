//! Clauses, as learners make them and theories hold them.

use indexmap::IndexSet;

use crate::{Predicate, Term, Var};

/// `head :- body`, or a fact if the body is empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Clause {
    /// An atom or compound term.
    pub head: Term,
    /// The goals, in the order in which they run.
    pub body: Vec<Term>,
}

impl Clause {
    /// Splits `Head :- Body`, or takes any other term as a fact. Gives nothing if the head is a
    /// variable, a number or a string.
    pub fn from_term(term: &Term) -> Option<Clause> {
        let (head, body) = match term.parts()? {
            (":-", [head, body]) if body.parts() == Some(("true", &[])) => (head, Vec::new()),
            (":-", [head, body]) => (head, body.conjuncts()),
            _ => (term, Vec::new()),
        };
        head.name()?;
        Some(Clause { head: head.clone(), body: body.into_iter().cloned().collect() })
    }

    /// The clause as one term.
    pub fn to_term(&self) -> Term {
        if self.body.is_empty() {
            return self.head.clone();
        }
        Term::compound(":-", [self.head.clone(), Term::conjunction(self.body.iter().cloned())])
    }

    /// The predicate that the clause belongs to.
    pub fn predicate(&self) -> Predicate {
        self.head.predicate().expect("a clause's head is callable")
    }

    /// The head, then the body.
    pub fn literals(&self) -> impl Iterator<Item = &Term> {
        std::iter::once(&self.head).chain(&self.body)
    }

    /// The number of literals, head included.
    pub fn length(&self) -> usize {
        1 + self.body.len()
    }

    /// The number of symbols in all the literals.
    pub fn size(&self) -> u64 {
        self.literals().map(Term::size).sum()
    }

    /// A number above that of every variable in the clause.
    pub fn var_limit(&self) -> u32 {
        self.literals().map(Term::var_limit).max().unwrap_or(0)
    }

    /// The clause with `change` applied to each literal, the head first.
    pub fn map_literals(&self, mut change: impl FnMut(&Term) -> Term) -> Clause {
        Clause { head: change(&self.head), body: self.body.iter().map(change).collect() }
    }

    /// The body as one goal.
    pub fn body_goal(&self) -> Term {
        Term::conjunction(self.body.iter().cloned())
    }

    /// The goal `Atom = Head, Body`, which succeeds if `atom` has a proof that starts with this
    /// clause. The unification costs the step that matching the head would.
    pub fn applied_to(&self, atom: &Term) -> Term {
        let shift = atom.var_limit();
        let Clause { head, body } = self.map_literals(|literal| literal.shifted(shift));
        Term::conjunction([Term::compound("=", [atom.clone(), head])].into_iter().chain(body))
    }

    /// The same clause with its variables numbered in order of first appearance, so that clauses
    /// which are renamings of one another become equal.
    pub fn renumbered(&self) -> Clause {
        let mut seen: IndexSet<Var> = IndexSet::new();
        self.map_literals(|term| term.substitute(|var| Term::var(seen.insert_full(var).0 as u32)))
    }
}
