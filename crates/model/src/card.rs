//! The structure of a theory in format 1. This is the only code that looks at its clauses' shapes.
//!
//! A theory that adds up points, learned or edited, is known by a clause of the form
//! `Head :- aggregate_all(_, Items, Score), Score >= Threshold`.

use ulearn_syntax::{Clause, Predicate, Term, Var};

use crate::Theory;

/// What a clause does in its theory.
#[derive(Clone, Debug, PartialEq)]
pub enum Part<'a> {
    /// It adds up the points of an example, and compares them with a threshold.
    Total {
        /// The goal that adds up.
        sum: &'a Term,
        /// The variable that this binds.
        score: Var,
        /// What it is compared with.
        threshold: &'a Term,
    },
    /// It gives points to an example.
    Item {
        /// The example.
        example: &'a Term,
        /// The points.
        points: &'a Term,
    },
    /// Anything else.
    Plain,
}

fn total(clause: &Clause) -> Option<(Part<'_>, Option<Predicate>)> {
    let [sum, comparison] = &clause.body[..] else { return None };
    let ("aggregate_all", [_, items, Term::Var(score)]) = sum.parts()? else { return None };
    let (">=" | ">", [Term::Var(compared), threshold @ (Term::Int(_) | Term::Float(_))]) =
        comparison.parts()?
    else {
        return None;
    };
    (score == compared).then(|| (Part::Total { sum, score: *score, threshold }, items.predicate()))
}

impl Theory {
    /// What each clause does.
    pub fn parts(&self) -> Vec<Part<'_>> {
        let summed: Vec<Predicate> = self.clauses.iter().filter_map(|it| total(it)?.1).collect();
        let part = |clause| match (total(clause), clause.head.args()) {
            (Some((total, _)), _) => total,
            (None, [example, points]) if summed.contains(&clause.predicate()) => {
                Part::Item { example, points }
            }
            _ => Part::Plain,
        };
        self.clauses.iter().map(part).collect()
    }

    /// For each clause that states a condition on an example of one of `targets`, as an item or an
    /// exception does, the clause that would prove the example by that condition.
    pub fn conditions(&self, targets: &indexmap::IndexSet<Predicate>) -> Vec<Option<Clause>> {
        let condition = |Clause { head, body }: &Clause| {
            let example = head.args().first()?;
            example.predicate().filter(|it| it.arity > 0 && targets.contains(it))?;
            Some(Clause { head: example.clone(), body: body.clone() }.renumbered())
        };
        self.clauses.iter().map(condition).collect()
    }
}

impl Part<'_> {
    /// The clause without its points or its threshold, and which of those it had, and how many.
    pub fn unnumbered(&self, clause: &Clause) -> Option<(Clause, &'static str, i64)> {
        let mut bare = clause.clone();
        let (literal, noun, number) = match *self {
            Part::Item { points: Term::Int(points), .. } => (&mut bare.head, "points", points),
            Part::Total { threshold: Term::Int(it), .. } => {
                (bare.body.last_mut()?, "threshold", it)
            }
            _ => return None,
        };
        *literal =
            Term::compound(literal.name()?.clone(), [literal.args()[0].clone(), Term::Int(0)]);
        Some((bare, noun, *number))
    }
}
