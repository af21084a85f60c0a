//! Unsigned numbers, in all of SWI-Prolog's notations but rationals.

use dashu_int::IBig;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_while_m_n, take_while1};
use nom::character::complete::{char, digit1, multispace0, none_of, one_of, u32 as decimal};
use nom::combinator::{not, opt, recognize, value, verify};
use nom::multi::many0_count;
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

use super::quoted::escape;
use crate::Term;

type Parsed<'a, T> = IResult<&'a str, T, ()>;

/// The number at the start of the input.
pub fn number(input: &str) -> Parsed<'_, Term> {
    let (rest, digits) = digit1(input)?;
    match rest.as_bytes().first() {
        Some(b'.' | b'e' | b'E') => alt((float, |input| integer(input, 10))).parse(input),
        Some(b'\'' | b'x' | b'o' | b'b') => {
            alt((character_code, in_radix, |input| integer(input, 10))).parse(input)
        }
        Some(b'_' | b' ') => integer(input, 10),
        _ => Ok((rest, digits.parse().map_or_else(|_| from_digits(digits, 10), Term::Int))),
    }
}

/// Whether the text, which read as this value, was meant as a finite float but is too large.
#[inline]
pub fn overflowed(value: &Term, text: &str) -> bool {
    matches!(value, Term::Float(float) if float.is_infinite() && !text.ends_with("Inf"))
}

/// The number with its sign changed.
pub fn negate(number: Term) -> Term {
    match number {
        Term::Int(int) => Term::Int(-int),
        Term::Big(big) => Term::integer(-&*big),
        Term::Float(float) if !float.is_nan() => Term::Float(-float),
        other => other,
    }
}

fn float(input: &str) -> Parsed<'_, Term> {
    let exponent = || (one_of("eE"), opt(one_of("+-")), digit1);
    let fraction = (char('.'), digit1, opt(exponent()));
    let (rest, text) =
        recognize((digit1, alt((value((), fraction), value((), exponent()))))).parse(input)?;
    let (rest, float) = match text {
        "1.0" if rest.starts_with("Inf") => (&rest[3..], f64::INFINITY),
        "1.5" if rest.starts_with("NaN") => (&rest[3..], f64::NAN),
        _ => (rest, text.parse().map_err(|_| nom::Err::Error(()))?),
    };
    Ok((rest, Term::Float(float)))
}

/// `0'a`.
fn character_code(input: &str) -> Parsed<'_, Term> {
    let character = alt((value('\'', tag("''")), preceded(char('\\'), escape), none_of("\\")));
    preceded(tag("0'"), character).map(|c| Term::Int(i64::from(u32::from(c)))).parse(input)
}

/// `0xff` or `16'ff`.
fn in_radix(input: &str) -> Parsed<'_, Term> {
    let stated = terminated(verify(decimal, |radix| (2..=36).contains(radix)), char('\''));
    let (rest, radix) =
        alt((value(16, tag("0x")), value(8, tag("0o")), value(2, tag("0b")), stated))
            .parse(input)?;
    integer(rest, radix)
}

/// Digits, perhaps in groups. A space joins only groups of three, so that a forgotten comma in
/// `p(1 2)` is an error rather than twelve.
fn integer(input: &str, radix: u32) -> Parsed<'_, Term> {
    let is_digit = |c: char| c.is_digit(radix);
    let underscored = value((), (char('_'), multispace0, take_while1(is_digit)));
    let thousands = take_while_m_n(3, 3, |c: char| radix == 10 && is_digit(c));
    let spaced = value((), (char(' '), thousands, not(digit1)));
    recognize((take_while1(is_digit), many0_count(alt((underscored, spaced)))))
        .map(|text| from_digits(text, radix))
        .parse(input)
}

fn from_digits(text: &str, radix: u32) -> Term {
    i64::from_str_radix(text, radix).map(Term::Int).unwrap_or_else(|_| {
        let digits: String = text.chars().filter(|c| c.is_digit(radix)).collect();
        Term::integer(IBig::from_str_radix(&digits, radix).expect("only digits are left"))
    })
}
