//! `format/1,2,3`.

use std::str::Chars;

use super::output::Style;
use super::{Builtin, det};
use crate::machine::{Engine, Halt, Solved};
use crate::store::{Cell, Kind, atom};

pub(super) const BUILTINS: &[Builtin] = &[
    det("format", 1, |e, a| format(e, None, a[0], Cell::NIL)),
    det("format", 2, |e, a| format(e, None, a[0], a[1])),
    det("format", 3, |e, a| format(e, Some(a[0]), a[1], a[2])),
];

/// The most digits after the point that Rust's formatter is asked for.
const MAX_PRECISION: usize = 1000;

struct Formatter<'e, 'p> {
    engine: &'e mut Engine<'p>,
    args: std::vec::IntoIter<Cell>,
    out: String,
    /// Where the last column ended, in bytes.
    column_start: usize,
    /// The places since then at which `~t` asked for padding, and with what.
    fills: Vec<(usize, char)>,
}

fn format(e: &mut Engine, destination: Option<Cell>, template: Cell, args: Cell) -> Solved {
    let (template, mut items) = (e.text(template)?, Vec::new());
    if e.walk_list(args, |item| items.push(item))? != Cell::NIL {
        items = vec![args];
    }
    let (args, out, fills) = (items.into_iter(), String::new(), Vec::new());
    let mut formatter = Formatter { engine: e, args, out, column_start: 0, fills };
    let mut rest = template.chars();
    while let Some(char) = rest.next() {
        if char == '~' { formatter.directive(&mut rest)? } else { formatter.out.push(char) }
    }
    if formatter.args.next().is_some() {
        return Err(formatter.error("too many arguments"));
    }
    let text = formatter.out;
    match destination {
        Some(destination) => e.deliver(destination, &text),
        None => e.emit(&text),
    }
}

/// A float as C's `%e` writes it.
fn scientific(value: f64, digits: usize) -> String {
    let text = format!("{value:.digits$e}");
    match text.split_once('e').map(|(mantissa, power)| (mantissa, power.parse::<i32>())) {
        Some((mantissa, Ok(power))) => format!("{mantissa}e{power:+03}"),
        _ => text,
    }
}

/// A float as C's `%g` writes it.
fn general(value: f64) -> String {
    let text = match if value == 0.0 { 0 } else { value.abs().log10().floor() as i32 } {
        power @ -4..6 => format!("{value:.*}", (5 - power) as usize),
        _ => scientific(value, 5),
    };
    let (digits, power) = text.split_at(text.find('e').unwrap_or(text.len()));
    let trimmed = digits.trim_end_matches('0').trim_end_matches('.');
    format!("{}{power}", if digits.contains('.') { trimmed } else { digits })
}

/// An integer with a point before its last `decimals` digits, and perhaps commas between thousands.
fn decimal(integer: &str, decimals: usize, grouped: bool) -> String {
    let (sign, digits) = integer.split_at(usize::from(integer.starts_with('-')));
    let digits = format!("{digits:0>width$}", width = decimals + 1);
    let (whole, fraction) = digits.split_at(digits.len() - decimals);
    let mut text = sign.to_owned();
    for (at, digit) in whole.char_indices() {
        if grouped && at > 0 && (whole.len() - at) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    if decimals > 0 { format!("{text}.{fraction}") } else { text }
}

impl Formatter<'_, '_> {
    fn error(&mut self, message: &str) -> Halt {
        self.engine.error("format", &[message], None)
    }

    fn argument(&mut self) -> Result<Cell, Halt> {
        self.args.next().ok_or_else(|| self.error("not enough arguments"))
    }

    /// The number, or the character after a backquote, that may open a directive.
    fn count(&mut self, rest: &mut Chars) -> Result<Option<usize>, Halt> {
        let text = rest.as_str();
        if text.starts_with('`') {
            return Ok(rest.nth(1).map(|char| char as usize));
        } else if text.starts_with('*') {
            rest.next();
            let count = self.argument()?;
            return self.engine.natural(count).map(Some);
        }
        let after = text.trim_start_matches(|char: char| char.is_ascii_digit());
        *rest = after.chars();
        let digits = &text[..text.len() - after.len()];
        Ok((!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX)))
    }

    fn directive(&mut self, rest: &mut Chars) -> Result<(), Halt> {
        let count = self.count(rest)?;
        let letter = rest.next().ok_or_else(|| self.error("truncated format specification"))?;
        if letter != 't' {
            self.engine.allot(count.unwrap_or(0))?;
        }
        let text = match letter {
            '~' => "~".to_owned(),
            'n' => "\n".repeat(count.unwrap_or(1)),
            'N' => "\n".repeat(usize::from(!self.out.is_empty() && !self.out.ends_with('\n'))),
            't' => {
                let fill = count.and_then(|code| char::from_u32(code as u32)).unwrap_or(' ');
                self.fills.push((self.out.len(), fill));
                return Ok(());
            }
            '|' | '+' => return self.end_column(count, letter == '+'),
            _ => {
                let arg = self.argument()?;
                self.convert(letter, count, arg)?
            }
        };
        self.out.push_str(&text);
        self.engine.ensure_room(self.out.len())
    }

    fn convert(&mut self, letter: char, count: Option<usize>, arg: Cell) -> Result<String, Halt> {
        let e = &mut *self.engine;
        let digits = |default| count.unwrap_or(default).min(MAX_PRECISION);
        Ok(match letter {
            'w' => e.written(arg, Style::PLAIN)?,
            'p' | 'q' => e.written(arg, Style::QUOTED)?,
            'k' => e.written(arg, Style::CANONICAL)?,
            'a' => e.atomic_text(arg)?,
            's' => e.text(arg)?,
            'i' => String::new(),
            'c' => e.code(arg)?.to_string().repeat(count.unwrap_or(1)),
            'd' | 'D' => {
                e.integer(arg)?;
                decimal(&e.atomic_text(arg)?, digits(0), letter == 'D')
            }
            'f' if arg.kind() == Kind::Integer => {
                let point = if digits(6) > 0 { "." } else { "" };
                e.atomic_text(arg)? + point + &"0".repeat(digits(6))
            }
            'f' => format!("{:.*}", digits(6), e.evaluate(arg)?.to_float()),
            'e' => scientific(e.evaluate(arg)?.to_float(), digits(6)),
            'g' => general(e.evaluate(arg)?.to_float()),
            'r' | 'R' => {
                e.integer(arg)?;
                let value = e.evaluate(arg)?;
                e.work(value.words().saturating_pow(2))?;
                let (Some(radix @ 2..=36), Some(value)) = (count, value.to_big()) else {
                    return Err(self.error("~r needs a radix from 2 to 36"));
                };
                let text = value.in_radix(radix as _).to_string();
                if letter == 'R' { text.to_uppercase() } else { text }
            }
            _ => {
                return Err(e.error(
                    "format",
                    &["unknown directive"],
                    Some(atom(&letter.to_string())),
                ));
            }
        })
    }

    /// Pads the text since the last column, up to a position or, if `relative`, a width.
    fn end_column(&mut self, count: Option<usize>, relative: bool) -> Result<(), Halt> {
        let line = self.out.rfind('\n').map_or(0, |at| at + 1);
        self.engine.work(self.out.len() - line)?;
        let position = |end: usize| self.out[line..end.max(line)].chars().count();
        let here = position(self.out.len());
        let stop = if relative {
            position(self.column_start) + count.unwrap_or(8)
        } else {
            count.unwrap_or(here)
        };
        let mut padding = stop.saturating_sub(here);
        if self.fills.is_empty() {
            self.fills.push((self.out.len(), ' '));
        }
        while let Some((at, fill)) = self.fills.pop() {
            let share = padding.div_ceil(self.fills.len() + 1);
            self.out.insert_str(at, &fill.to_string().repeat(share));
            padding -= share;
        }
        self.column_start = self.out.len();
        Ok(())
    }
}
