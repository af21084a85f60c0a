//! The functions whose arguments and results are integers.

use dashu_int::IBig;
use dashu_int::ops::{Abs, BitTest, Gcd, UnsignedAbs};

use super::Number;
use crate::machine::{Engine, Halt};

/// The functions that refuse floats.
fn needs_integers(name: &str, arity: usize) -> bool {
    matches!(
        (name, arity),
        ("\\" | "msb" | "lsb" | "popcount" | "succ", 1)
            | ("lcm" | "getbit", 2)
            | ("//" | "mod" | "rem" | "div" | "gcd" | "<<" | ">>" | "/\\" | "\\/" | "xor", 2)
    )
}

/// The common cases, with no allocation.
fn small(name: &str, a: i64, b: i64) -> Option<i64> {
    match name {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        _ => None,
    }
}

fn floor_modulo(a: &IBig, b: &IBig) -> IBig {
    let rest = a % b;
    if !rest.is_zero() && rest.sign() != b.sign() { rest + b } else { rest }
}

fn bits(value: &IBig) -> usize {
    value.unsigned_abs().bit_len()
}

impl Engine<'_> {
    /// Gives nothing if this is no function of integers, or if its result is a float.
    pub(super) fn apply_to_integers(
        &mut self,
        name: &str,
        args: &[Number],
    ) -> Result<Option<Number>, Halt> {
        if let Some(float) = args.iter().find(|arg| matches!(arg, Number::Float(_))) {
            if needs_integers(name, args.len()) {
                let culprit = self.number_cell(float.clone());
                return Err(self.expected("integer", culprit));
            }
            return Ok(None);
        }
        if let [Number::Int(a), Number::Int(b)] = args
            && let Some(result) = small(name, *a, *b)
        {
            return Ok(Some(Number::Int(result)));
        }
        let big = |arg: &Number| arg.to_big().expect("floats have been dealt with");
        let result = match args {
            [x] => self.unary(name, big(x))?,
            [x, y] => {
                if matches!(name, "*" | "/" | "//" | "mod" | "rem" | "div" | "gcd" | "lcm") {
                    self.work(x.words().saturating_mul(y.words()) - 1)?;
                }
                self.binary(name, big(x), big(y))?
            }
            _ => None,
        };
        Ok(result.map(Number::from))
    }

    fn unary(&mut self, name: &str, x: IBig) -> Result<Option<IBig>, Halt> {
        Ok(Some(match name {
            "-" => -x,
            "abs" => x.abs(),
            "sign" => x.signum(),
            "\\" => !x,
            "succ" => x + 1,
            "integer" | "round" | "truncate" | "floor" | "ceiling" | "float_integer_part" => x,
            "float_fractional_part" => IBig::ZERO,
            "popcount" => x.unsigned_abs().count_ones().into(),
            "msb" | "lsb" if x <= IBig::ZERO => {
                let culprit = self.number_cell(x.into());
                return Err(self.expected("not_less_than_one", culprit));
            }
            "lsb" => x.trailing_zeros().unwrap_or(0).into(),
            "msb" => IBig::from(bits(&x) - 1),
            _ => return Ok(None),
        }))
    }

    fn binary(&mut self, name: &str, a: IBig, b: IBig) -> Result<Option<IBig>, Halt> {
        Ok(Some(match name {
            "/" | "//" | "mod" | "rem" | "div" if b.is_zero() => {
                return Err(self.evaluation_error("zero_divisor"));
            }
            "+" | "plus" => a + b,
            "-" => a - b,
            "*" => a * b,
            "/" if (&a % &b).is_zero() => a / b,
            "//" => a / b,
            "rem" => a % b,
            "mod" => floor_modulo(&a, &b),
            "div" => (&a - floor_modulo(&a, &b)) / b,
            "gcd" if a.is_zero() && b.is_zero() => a,
            "gcd" => a.gcd(b).into(),
            "lcm" if a.is_zero() || b.is_zero() => IBig::ZERO,
            "lcm" => (&a * &b).abs() / IBig::from(a.gcd(b)),
            "getbit" => self.shift(a, -b)? & IBig::ONE,
            "/\\" => a & b,
            "\\/" => a | b,
            "xor" => a ^ b,
            "<<" => self.shift(a, b)?,
            ">>" => self.shift(a, -b)?,
            "**" | "^" => return self.power(a, b),
            _ => return Ok(None),
        }))
    }

    fn shift(&mut self, value: IBig, left: IBig) -> Result<IBig, Halt> {
        let distance = usize::try_from((&left).unsigned_abs()).unwrap_or(usize::MAX);
        if left < IBig::ZERO || value.is_zero() {
            let distance = distance.min(bits(&value) + 1);
            return Ok(value >> distance);
        }
        self.allot_integer(distance / 64)?;
        Ok(value << distance)
    }

    fn power(&mut self, base: IBig, exponent: IBig) -> Result<Option<IBig>, Halt> {
        let negative = exponent < IBig::ZERO;
        if bits(&base) <= 1 {
            return match base {
                _ if exponent.is_zero() => Ok(Some(IBig::ONE)),
                _ if base.is_zero() && negative => Err(self.evaluation_error("zero_divisor")),
                _ if (exponent % 2i8) == 0 => Ok(Some(base.abs())),
                _ => Ok(Some(base)),
            };
        }
        if negative {
            return Ok(None);
        }
        // Paid for before it is done: the last squaring takes most of the time.
        let exponent = usize::try_from(exponent).unwrap_or(usize::MAX);
        let words = bits(&base).saturating_mul(exponent) / 64;
        self.work((words / 2).saturating_mul(words / 2))?;
        self.allot_integer(words)?;
        Ok(Some(base.pow(exponent)))
    }
}
