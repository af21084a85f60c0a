//! The standard order of terms, and the equality and hash that agree with it.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use dashu_int::IBig;

use crate::Term;

/// Variables, then numbers, strings, atoms and compound terms, as in SWI-Prolog.
fn rank(term: &Term) -> u8 {
    match term {
        Term::Var(_) => 0,
        Term::Int(_) | Term::Big(_) | Term::Float(_) => 1,
        Term::Str(_) => 2,
        Term::Atom(_) => 3,
        Term::Compound(_) => 4,
    }
}

/// A float comes before an integer of the same value.
fn float_to_integer(float: f64, integer: &IBig) -> Ordering {
    float.total_cmp(&integer.to_f64().value()).then(Ordering::Less)
}

/// Compares two terms without looking inside their arguments.
fn compare_symbols(left: &Term, right: &Term) -> Ordering {
    match (left, right) {
        (Term::Var(a), Term::Var(b)) => a.cmp(b),
        (Term::Atom(a), Term::Atom(b)) => a.cmp(b),
        (Term::Str(a), Term::Str(b)) => a.cmp(b),
        (Term::Int(a), Term::Int(b)) => a.cmp(b),
        (Term::Big(a), Term::Big(b)) => a.cmp(b),
        (Term::Int(a), Term::Big(b)) => IBig::from(*a).cmp(b),
        (Term::Float(a), Term::Float(b)) => a.total_cmp(b),
        (Term::Float(a), Term::Int(b)) => float_to_integer(*a, &IBig::from(*b)),
        (Term::Float(a), Term::Big(b)) => float_to_integer(*a, b),
        (Term::Int(_) | Term::Big(_), Term::Float(_)) | (Term::Big(_), Term::Int(_)) => {
            compare_symbols(right, left).reverse()
        }
        (Term::Compound(a), Term::Compound(b)) => {
            (a.args().len(), a.name()).cmp(&(b.args().len(), b.name()))
        }
        _ => rank(left).cmp(&rank(right)),
    }
}

impl Ord for Term {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.args().is_empty() {
            return compare_symbols(self, other);
        }
        // While all symbols so far agree, so do the shapes, and the two walks stay in step.
        let mut orders = self.subterms().zip(other.subterms()).map(|(a, b)| compare_symbols(a, b));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        let same = |(a, b): (&Term, &Term)| match (a, b) {
            (Term::Atom(a), Term::Atom(b)) => a == b,
            (Term::Compound(a), Term::Compound(b)) => {
                a.args().len() == b.args().len() && a.name() == b.name()
            }
            _ => compare_symbols(a, b).is_eq(),
        };
        self.subterms().zip(other.subterms()).all(same)
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for term in self.subterms() {
            match term {
                Term::Var(var) => var.hash(state),
                Term::Atom(atom) => atom.hash(state),
                Term::Int(int) => int.hash(state),
                Term::Big(big) => big.hash(state),
                Term::Float(float) => float.to_bits().hash(state),
                Term::Str(text) => text.hash(state),
                Term::Compound(compound) => (compound.name(), compound.args().len()).hash(state),
            }
        }
    }
}
