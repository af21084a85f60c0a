//! The functions that work on floats.

use std::f64::consts;

use dashu_int::IBig;

use super::Number;
use crate::machine::{Engine, Halt};

fn constant(name: &str) -> Option<Number> {
    Some(match name {
        "pi" => Number::Float(consts::PI),
        "e" => Number::Float(consts::E),
        "inf" | "infinite" => Number::Float(f64::INFINITY),
        "nan" => Number::Float(f64::NAN),
        "epsilon" => Number::Float(f64::EPSILON),
        "max_integer" => Number::Int(i64::MAX),
        "min_integer" => Number::Int(i64::MIN),
        "max_tagged_integer" => Number::Int((1 << 60) - 1),
        "min_tagged_integer" => Number::Int(-1 << 60),
        _ => return None,
    })
}

fn rounding(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "integer" | "round" => f64::round,
        "truncate" => f64::trunc,
        "floor" => f64::floor,
        "ceiling" => f64::ceil,
        _ => return None,
    })
}

/// A finite float that is whole.
fn whole(value: f64) -> Number {
    if value.abs() < (1u64 << 62) as f64 {
        return Number::Int(value as i64);
    }
    let exponent = (value.to_bits() >> 52 & 0x7ff) as usize - 1075;
    let mantissa = (value.to_bits() & ((1 << 52) - 1) | 1 << 52) as i64;
    Number::from(IBig::from(if value < 0.0 { -mantissa } else { mantissa }) << exponent)
}

fn unary(name: &str, x: f64) -> Option<f64> {
    Some(match name {
        "float" => x,
        "-" => -x,
        "abs" => x.abs(),
        "sign" if x == 0.0 => x,
        "sign" => x.signum(),
        "sqrt" => x.sqrt(),
        "exp" => x.exp(),

        "log" => x.ln(),
        "log2" => x.log2(),
        "log10" => x.log10(),
        "sin" => x.sin(),
        "cos" => x.cos(),
        "tan" => x.tan(),
        "cot" => x.tan().recip(),
        "asin" => x.asin(),
        "acos" => x.acos(),
        "atan" => x.atan(),
        "sinh" => x.sinh(),
        "cosh" => x.cosh(),
        "tanh" => x.tanh(),
        "asinh" => x.asinh(),
        "acosh" => x.acosh(),
        "atanh" => x.atanh(),
        "float_integer_part" => x.trunc(),
        "float_fractional_part" => x.fract(),
        _ => return None,
    })
}

fn binary(name: &str, x: f64, y: f64) -> Option<f64> {
    Some(match name {
        "+" | "plus" => x + y,
        "-" => x - y,
        "*" => x * y,
        "/" => x / y,
        "**" | "^" => x.powf(y),
        "atan" | "atan2" => x.atan2(y),
        "copysign" => x.copysign(y),
        "log" => unary("log", y)? / unary("log", x)?,
        _ => return None,
    })
}

impl Engine<'_> {
    /// Gives nothing if there is no such function.
    pub(super) fn apply_to_floats(
        &mut self,
        name: &str,
        args: &[Number],
    ) -> Result<Option<Number>, Halt> {
        let (result, divides_by_zero) = match args {
            [] => return Ok(constant(name)),
            [x] => match rounding(name).map(|round| round(x.to_float())) {
                Some(rounded) if rounded.is_finite() => return Ok(Some(whole(rounded))),
                Some(_) => return Err(self.evaluation_error("undefined")),
                None => (unary(name, x.to_float()), false),
            },
            [x, y, ..] => {
                let (x, y) = (x.to_float(), y.to_float());
                (binary(name, x, y), if name == "/" { y == 0.0 } else { x == 0.0 })
            }
        };
        let Some(result) = result else { return Ok(None) };
        let given =
            |test: fn(f64) -> bool| args.iter().any(|a| matches!(a, Number::Float(x) if test(*x)));
        if result.is_nan() && !given(f64::is_nan) {
            Err(self.evaluation_error("undefined"))
        } else if result.is_infinite() && !given(f64::is_infinite) {
            Err(self.evaluation_error(if divides_by_zero {
                "zero_divisor"
            } else {
                "float_overflow"
            }))
        } else {
            Ok(Some(Number::Float(result)))
        }
    }
}
