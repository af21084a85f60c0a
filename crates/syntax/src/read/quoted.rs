//! Text between quotes, and its escape sequences.

use std::borrow::Cow;
use std::ops::Range;

use nom::branch::alt;
use nom::bytes::complete::{take_till, take_while_m_n};
use nom::character::complete::{anychar, char, hex_digit1, line_ending, multispace0, oct_digit1};
use nom::combinator::{map_opt, opt, value};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

/// The most line breaks between a pair of quotes. Beyond it, the first is taken to be unclosed.
const MAX_LINE_BREAKS: usize = 200;

/// Quoted text, read to its closing quote.
pub struct Quoted<'a> {
    pub text: Cow<'a, str>,
    /// The bytes taken, both quotes included.
    pub length: usize,
    pub spans_lines: bool,
    /// The first backslash that starts no escape sequence.
    pub bad_escape: Option<Range<usize>>,
}

/// The character that an escape sequence stands for. The input starts after the backslash.
pub fn escape(input: &str) -> IResult<&str, char, ()> {
    let code = |radix| move |digits| char::from_u32(u32::from_str_radix(digits, radix).ok()?);
    let hex = |count| take_while_m_n(count, count, |c: char| c.is_ascii_hexdigit());
    let named = map_opt(anychar, |c| match c {
        'a' => Some('\x07'),
        'b' => Some('\x08'),
        'e' => Some('\x1b'),
        'f' => Some('\x0c'),
        'n' => Some('\n'),
        'r' => Some('\r'),
        's' => Some(' '),
        't' => Some('\t'),
        'v' => Some('\x0b'),
        '\\' | '\'' | '"' | '`' => Some(c),
        _ => None,
    });
    alt((
        named,
        map_opt(terminated(oct_digit1, opt(char('\\'))), code(8)),
        map_opt(terminated(preceded(char('x'), hex_digit1), opt(char('\\'))), code(16)),
        map_opt(alt((preceded(char('u'), hex(4)), preceded(char('U'), hex(8)))), code(16)),
    ))
    .parse(input)
}

/// What follows a backslash: an escape, or a continuation that stands for nothing.
fn after_backslash(input: &str) -> IResult<&str, Option<char>, ()> {
    alt((escape.map(Some), value(None, line_ending), value(None, (char('c'), multispace0))))
        .parse(input)
}

/// Reads from the quote that starts the input. Gives nothing if it is never closed.
pub fn quoted(input: &str, quote: char) -> Option<Quoted<'_>> {
    let mut plain = take_till::<_, _, ()>(|c| c == quote || matches!(c, '\\' | '\n' | '\r'));
    let (mut rest, first) = plain.parse(&input[1..]).ok()?;
    let (mut text, mut line_breaks, mut bad_escape) = (Cow::Borrowed(first), 0, None);
    loop {
        let offset = input.len() - rest.len();
        let special = rest.chars().next().filter(|_| line_breaks <= MAX_LINE_BREAKS)?;
        rest = &rest[1..];
        let (after, meant) = match special {
            '\\' => after_backslash(rest).unwrap_or_else(|_| {
                let width = rest.chars().next().map_or(0, char::len_utf8);
                bad_escape.get_or_insert(offset..offset + 1 + width);
                (rest, None)
            }),
            '\r' if rest.starts_with('\n') => (rest, None),
            '\r' | '\n' => {
                line_breaks += 1;
                (rest, Some(special))
            }
            _ if rest.starts_with(quote) => (&rest[1..], Some(quote)),
            _ => {
                let spans_lines = line_breaks > 0;
                return Some(Quoted { text, length: offset + 1, spans_lines, bad_escape });
            }
        };
        let more;
        (rest, more) = plain.parse(after).ok()?;
        text.to_mut().extend(meant);
        text.to_mut().push_str(more);
    }
}
