//! Which clauses of a file are examples. This depends on no state, so a file can be read again.

use std::sync::Arc;

use ulearn_syntax::{Predicate, Term};

use crate::{Diagnostic, Example};

pub(crate) const HEAVIEST: u16 = 1000;

/// An example with what GILPS may say about it.
#[derive(Clone, Debug)]
pub(crate) struct Labelled {
    pub example: Example,
    pub fold: Option<u32>,
    /// How often it counts, unless its weight is no whole number up to [`HEAVIEST`].
    pub copies: Option<u16>,
}

/// The way in which a stretch of a file gives examples.
#[derive(Clone, Debug)]
pub(crate) enum Layout {
    /// It gives none.
    Background,
    /// `pos/1`, `neg/1` and `example/2,3` facts stand among the background. For these predicates,
    /// as in Progol, a fact is a positive and `:- fact.` is a negative.
    Mixed { targets: Arc<[Predicate]>, wrapped: Wrapped },
    /// Every clause is an example, with this label unless it states another.
    Listed { positive: bool },
}

/// Which facts of [`WRAPPERS`] are examples.
#[derive(Clone, Debug)]
pub(crate) enum Wrapped {
    Any,
    /// Those of these predicates.
    Only(Arc<[Predicate]>),
    /// None as yet: they are gathered once all has been read.
    Deferred,
}

/// The predicates whose first argument is an example.
pub(crate) const WRAPPERS: [(&str, usize); 4] =
    [("pos", 1), ("neg", 1), ("example", 2), ("example", 3)];

pub(crate) fn is_wrapper(term: &Term) -> bool {
    term.parts().is_some_and(|(name, args)| WRAPPERS.contains(&(name, args.len())))
}

impl Layout {
    fn wraps(&self, atom: &Term) -> bool {
        match self {
            Layout::Mixed { wrapped: Wrapped::Only(targets), .. } => is_among(atom, targets),
            Layout::Mixed { wrapped: Wrapped::Deferred, .. } => false,
            _ => is_literal(atom),
        }
    }

    /// The example that a clause states, if it states one.
    pub fn example(&self, clause: &Term) -> Option<Labelled> {
        let (name, args) = clause.parts()?;
        match (self, name, args) {
            (Layout::Background, ..) => None,
            // With any other argument, these are more likely the user's own predicates.
            (_, "pos" | "neg", [atom @ Term::Compound(_)]) if self.wraps(atom) => {
                Some(Labelled::plain(atom, name == "pos"))
            }
            (_, "example", [atom @ Term::Compound(_), weight, fold @ ..])
                if self.wraps(atom)
                    && let Some(labelled) = weighted(atom, weight, fold) =>
            {
                Some(labelled)
            }
            (Layout::Mixed { targets, .. }, ":-", [atom]) => {
                is_among(atom, targets).then(|| Labelled::plain(atom, false))
            }
            (Layout::Mixed { targets, .. }, "pos" | "neg", [atom]) if is_among(atom, targets) => {
                Some(Labelled::plain(atom, name == "pos"))
            }
            (Layout::Mixed { targets, .. }, ..) => (is_among(clause, targets)
                && !repeats_a_variable(clause))
            .then(|| Labelled::plain(clause, true)),
            (Layout::Listed { .. }, ":-", [atom @ Term::Compound(_)]) => {
                let denied = is_literal(atom) && !crate::load::is_declaration(atom);
                denied.then(|| Labelled::plain(atom, false))
            }
            (Layout::Listed { positive }, ..) => {
                is_literal(clause).then(|| Labelled::plain(clause, *positive))
            }
        }
    }
}

impl Labelled {
    pub fn check_weight(&self) -> Result<(), Diagnostic> {
        let message = || format!("a weight must be a whole number from -{HEAVIEST} to {HEAVIEST}");
        let help = || "an example counts as often as its weight says, so scale them all".to_owned();
        self.copies.map(drop).ok_or_else(|| Diagnostic::error(message()).help(help()))
    }

    /// How often it counts.
    pub fn count(&self) -> usize {
        self.copies.map_or(1, usize::from)
    }

    pub fn plain(atom: &Term, positive: bool) -> Labelled {
        Labelled { example: Example { atom: atom.clone(), positive }, fold: None, copies: Some(1) }
    }
}

/// Such a fact, as `app([], L, L)`, is a clause that no mode could give back, so it stays one.
fn repeats_a_variable(fact: &Term) -> bool {
    fact.vars().count() > fact.var_limit() as usize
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
    let copies =
        Some(weight.abs() as u16).filter(|&it| f64::from(it) == weight.abs() && it <= HEAVIEST);
    Some(Labelled { fold, copies, ..Labelled::plain(atom, weight > 0.0) })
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
