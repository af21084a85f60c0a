//! Which clauses of a file are examples. This depends on no state, so a file can be read again.

use std::sync::Arc;

use ulearn_syntax::{Predicate, Term};

use crate::Example;

/// An example with what GILPS may say about it.
#[derive(Clone, Debug)]
pub(crate) struct Labelled {
    pub example: Example,
    pub fold: Option<u32>,
    /// Whether it was given a weight other than 1 or -1.
    pub weighted: bool,
}

/// The way in which a stretch of a file gives examples.
#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// It gives none.
    Background,
    /// `pos/1`, `neg/1` and `example/2,3` facts stand among the background. For these predicates,
    /// as in Progol, a fact is a positive and `:- fact.` is a negative.
    Mixed(Arc<[Predicate]>),
    /// Every clause is an example, with this label unless it states another.
    Listed { positive: bool },
}

impl Form {
    /// The example that a clause states, if it states one.
    pub fn example(&self, clause: &Term) -> Option<Labelled> {
        let (name, args) = clause.parts()?;
        match (self, name, args) {
            (Form::Background, ..) => None,
            // With any other argument, these are more likely the user's own predicates.
            (_, "pos" | "neg", [atom @ Term::Compound(_)]) if is_literal(atom) => {
                Some(plain(atom, name == "pos"))
            }
            (_, "example", [atom @ Term::Compound(_), weight, fold @ ..])
                if let Some(labelled) = weighted(atom, weight, fold) =>
            {
                Some(labelled)
            }
            (Form::Mixed(targets), ":-", [atom]) => {
                is_among(atom, targets).then(|| plain(atom, false))
            }
            (Form::Mixed(targets), "pos" | "neg", [atom]) if is_among(atom, targets) => {
                Some(plain(atom, name == "pos"))
            }
            (Form::Mixed(targets), ..) => {
                (is_among(clause, targets) && clause.is_ground()).then(|| plain(clause, true))
            }
            (Form::Listed { .. }, ":-", [atom @ Term::Compound(_)]) => {
                let denied = is_literal(atom) && !crate::load::is_declaration(atom);
                denied.then(|| plain(atom, false))
            }
            (Form::Listed { positive }, ..) => is_literal(clause).then(|| plain(clause, *positive)),
        }
    }
}

fn plain(atom: &Term, positive: bool) -> Labelled {
    Labelled { example: Example { atom: atom.clone(), positive }, fold: None, weighted: false }
}

fn weighted(atom: &Term, weight: &Term, fold: &[Term]) -> Option<Labelled> {
    let weight = match weight {
        Term::Int(weight) => *weight as f64,
        Term::Float(weight) => *weight,
        _ => return None,
    };
    let fold = match fold {
        [] => None,
        [Term::Int(fold)] => Some(u32::try_from(*fold).ok()?),
        _ => return None,
    };
    let labelled = Labelled { fold, weighted: weight.abs() != 1.0, ..plain(atom, weight > 0.0) };
    is_literal(atom).then_some(labelled)
}

fn is_among(atom: &Term, targets: &[Predicate]) -> bool {
    targets
        .iter()
        .any(|target| atom.name() == Some(&target.name) && atom.args().len() == target.arity)
}

/// Whether the term is a single goal, rather than a rule, a list or several goals.
fn is_literal(term: &Term) -> bool {
    !matches!(term.parts(), None | Some((":-" | "?-" | "-->" | "," | ";" | "->" | "[|]" | "[]", _)))
}
