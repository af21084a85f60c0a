//! The text of single atoms, strings and floats.

use std::borrow::Cow;

use crate::chars::{is_layout, needs_quotes};

pub fn atom(name: &str) -> Cow<'_, str> {
    if needs_quotes(name) { quote(name, '\'').into() } else { name.into() }
}

pub fn quote(text: &str, quote: char) -> String {
    let mut out = String::from(quote);
    for c in text.chars() {
        match c {
            '\x07'..='\r' => out.extend(['\\', char::from(b"abtnvfr"[c as usize - 7])]),
            _ if c == quote || c == '\\' => out.extend(['\\', c]),
            _ if c.is_control() || c != ' ' && is_layout(c) => {
                out.push_str(&format!("\\x{:X}\\", u32::from(c)));
            }
            _ => out.push(c),
        }
    }
    out.push(quote);
    out
}

/// The shortest digits that read back as the same float, laid out as SWI-Prolog does.
pub fn float(value: f64) -> String {
    if value.is_nan() {
        return "1.5NaN".to_owned();
    }
    if value.is_infinite() {
        return format!("{:?}Inf", value.signum());
    }
    if value == 0.0 || (1e-4..1e15).contains(&value.abs()) {
        return format!("{value:?}");
    }
    let text = format!("{value:e}");
    let (digits, exponent) = text.split_once('e').expect("`{:e}` writes an exponent");
    let point = if digits.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with('-') { "" } else { "+" };
    format!("{digits}{point}e{sign}{exponent}")
}
