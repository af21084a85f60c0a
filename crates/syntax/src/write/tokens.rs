//! The text of single atoms, strings and floats.

use std::borrow::Cow;

use crate::chars::{is_alphanumeric, is_layout, is_symbol};

/// Latin, Greek and Cyrillic end here. Later scripts are quoted, since Prologs disagree on them.
const END_OF_BARE_LETTERS: char = '\u{500}';

pub fn needs_quotes(name: &str) -> bool {
    let bare = if name.starts_with(|c: char| c.is_lowercase() && unicode_ident::is_xid_start(c)) {
        name.chars().all(|c| {
            c == '_'
                || c < END_OF_BARE_LETTERS && c.is_alphabetic() && is_alphanumeric(c)
                || c.is_ascii_digit()
        })
    } else if name.chars().all(|c| c.is_ascii() && is_symbol(c)) {
        !(name.is_empty() || name == "." || name.starts_with("/*"))
    } else {
        matches!(name, "[]" | "{}" | "!" | ";")
    };
    !bare
}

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
