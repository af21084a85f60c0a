//! Prolog's classes of characters.

/// Whether the character can continue a name or a variable.
#[inline]
pub fn is_alphanumeric(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric() || c == '_'
    } else {
        unicode_ident::is_xid_continue(c)
    }
}

/// Whether the character only separates tokens. Editors leave byte-order marks where files were
/// joined, and DOS ended text files with control-Z.
#[inline]
pub fn is_layout(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}' || c == '\u{1a}'
}

/// Whether the character is one of those that run together into atoms such as `=..`.
#[inline]
pub fn is_symbol(c: char) -> bool {
    match c {
        '#' | '$' | '&' | '*' | '+' | '-' | '.' | '/' | ':' | '<' | '=' | '>' | '?' | '@' | '^'
        | '~' | '\\' => true,
        _ => !(c.is_ascii() || c.is_control() || is_alphanumeric(c) || is_layout(c)),
    }
}

/// Latin, Greek and Cyrillic end here. Later scripts are quoted, since Prologs disagree on them.
const END_OF_BARE_LETTERS: char = '\u{500}';

/// Whether an atom with this text must be written between quotes.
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
