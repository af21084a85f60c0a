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
