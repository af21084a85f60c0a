//! Numbers during evaluation.

use std::cmp::Ordering;
use std::sync::Arc;

use dashu_int::IBig;
use ulearn_syntax::Term;

#[derive(Clone, Debug)]
pub(crate) enum Number {
    Int(i64),
    /// An integer that needs more than 64 bits.
    Big(Arc<IBig>),
    Float(f64),
}

impl From<IBig> for Number {
    fn from(value: IBig) -> Number {
        i64::try_from(&value).map_or_else(|_| Number::Big(Arc::new(value)), Number::Int)
    }
}

impl Number {
    pub fn from_term(term: &Term) -> Option<Number> {
        match term {
            Term::Int(value) => Some(Number::Int(*value)),
            Term::Big(value) => Some(Number::Big(Arc::clone(value))),
            Term::Float(value) => Some(Number::Float(*value)),
            _ => None,
        }
    }

    pub fn into_term(self) -> Term {
        match self {
            Number::Int(value) => Term::Int(value),
            Number::Big(value) => Term::Big(value),
            Number::Float(value) => Term::Float(value),
        }
    }

    /// The length in 64-bit words.
    pub fn words(&self) -> usize {
        match self {
            Number::Big(value) => size_of_val(value.as_sign_words().1).div_ceil(8),
            _ => 1,
        }
    }

    pub fn to_big(&self) -> Option<IBig> {
        match self {
            Number::Int(value) => Some(IBig::from(*value)),
            Number::Big(value) => Some(IBig::clone(value)),
            Number::Float(_) => None,
        }
    }

    /// The nearest float, which may be infinite.
    pub fn to_float(&self) -> f64 {
        match self {
            Number::Int(value) => *value as f64,
            Number::Big(value) => value.to_f64().value(),
            Number::Float(value) => *value,
        }
    }

    /// Whichever lies further to this side. A float wins a tie, and a number wins over NaN.
    pub fn extreme<'n>(&'n self, other: &'n Number, side: Ordering) -> &'n Number {
        let order = other.compare(self);
        let order = order.map(|it| it.then_with(|| other.to_float().total_cmp(&self.to_float())));
        let is_other = match order {
            None => self.to_float().is_nan(),
            Some(Ordering::Equal) => matches!(other, Number::Float(_)),
            Some(order) => order == side,
        };
        if is_other { other } else { self }
    }

    /// Nothing, if either is not a number. An integer meets a float as a float.
    pub fn compare(&self, other: &Number) -> Option<Ordering> {
        match (self, other) {
            (Number::Int(a), Number::Int(b)) => Some(a.cmp(b)),
            (Number::Float(_), _) | (_, Number::Float(_)) => {
                self.to_float().partial_cmp(&other.to_float())
            }
            _ => Some(self.to_big().cmp(&other.to_big())),
        }
    }
}
