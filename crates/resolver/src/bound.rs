//! Time bounds.

use std::fmt;
use std::str::FromStr;

/// The polynomial `c·n^k` that limits the steps of a proof of a goal with `n` symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    /// `c`.
    pub coefficient: u64,
    /// `k`.
    pub degree: u32,
}

impl Bound {
    /// The steps allowed for a goal of this size, or `u64::MAX` if that overflows.
    #[inline]
    pub fn budget(self, size: u64) -> u64 {
        self.coefficient.saturating_mul(size.saturating_pow(self.degree))
    }
}

impl Default for Bound {
    fn default() -> Self {
        Bound { coefficient: 100_000, degree: 1 }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.degree {
            0 => write!(f, "{}", self.coefficient),
            1 => write!(f, "{}*n", self.coefficient),
            degree => write!(f, "{}*n^{degree}", self.coefficient),
        }
    }
}

/// Why a text is not a bound.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BoundError {
    /// It has none of the accepted forms.
    #[error("a bound is written C*n^K, C*n or C with whole numbers, as in 1000*n^2")]
    Form,
    /// It allows no step at all.
    #[error("a bound's coefficient must be at least 1")]
    Zero,
    /// One of its numbers overflows.
    #[error("a bound's coefficient must be below 2^64, and its degree below 64")]
    Overflow,
}

fn whole_number(text: &str) -> Result<u64, BoundError> {
    let text = text.trim();
    if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(BoundError::Form);
    }
    text.parse().map_err(|_| BoundError::Overflow)
}

impl FromStr for Bound {
    type Err = BoundError;

    fn from_str(text: &str) -> Result<Self, BoundError> {
        let (coefficient, degree) = match text.split_once('n') {
            None => (whole_number(text)?, 0),
            Some((factor, power)) => {
                let coefficient = match factor.trim() {
                    "" => 1,
                    factor => whole_number(factor.strip_suffix('*').ok_or(BoundError::Form)?)?,
                };
                let degree = match power.trim() {
                    "" => 1,
                    power => whole_number(power.strip_prefix('^').ok_or(BoundError::Form)?)?,
                };
                (coefficient, degree)
            }
        };
        match (coefficient, degree) {
            (0, _) => Err(BoundError::Zero),
            (_, 64..) => Err(BoundError::Overflow),
            _ => Ok(Bound { coefficient, degree: degree as u32 }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_reads_back_as_it_is_written() {
        for text in ["7", "100000*n", "3*n^2"] {
            assert_eq!(text.parse::<Bound>().unwrap().to_string(), text);
        }
        assert_eq!(" n ^ 2 ".parse(), Ok(Bound { coefficient: 1, degree: 2 }));
    }

    #[test]
    fn bad_bounds_are_refused_and_budgets_saturate() {
        assert_eq!("3n".parse::<Bound>(), Err(BoundError::Form));
        assert_eq!("0*n".parse::<Bound>(), Err(BoundError::Zero));
        assert_eq!("99999999999999999999*n".parse::<Bound>(), Err(BoundError::Overflow));
        assert_eq!(Bound { coefficient: 5, degree: 63 }.budget(1000), u64::MAX);
    }
}
