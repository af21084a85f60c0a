//! Atoms and strings, and their conversion to and from numbers and lists.

use ulearn_syntax::read_number;

use super::arguments::TextForm;
use super::{Builtin, det};
use crate::machine::{Engine, Halt, Solved};
use crate::store::{Cell, Kind};

pub(super) const BUILTINS: &[Builtin] = &[
    det("atom_codes", 2, |e, a| convert(e, a, TextForm::Atom, TextForm::Codes)),
    det("atom_chars", 2, |e, a| convert(e, a, TextForm::Atom, TextForm::Chars)),
    det("atom_string", 2, |e, a| convert(e, a, TextForm::Atom, TextForm::String)),
    det("string_codes", 2, |e, a| convert(e, a, TextForm::String, TextForm::Codes)),
    det("string_chars", 2, |e, a| convert(e, a, TextForm::String, TextForm::Chars)),
    det("string_to_atom", 2, |e, a| convert(e, a, TextForm::String, TextForm::Atom)),
    det("text_to_string", 2, |e, a| {
        let text = e.text(a[0])?;
        e.unify_text(a[1], &text, TextForm::String)
    }),
    det("number_codes", 2, |e, a| number_text(e, a, TextForm::Codes)),
    det("number_chars", 2, |e, a| number_text(e, a, TextForm::Chars)),
    det("number_string", 2, |e, a| parse_or_write(e, a[1], a[0], TextForm::String)),
    det("atom_number", 2, |e, a| parse_or_write(e, a[0], a[1], TextForm::Atom)),
    det("name", 2, name),
    det("char_code", 2, char_code),
    det("atom_length", 2, length),
    det("string_length", 2, length),
    det("upcase_atom", 2, |e, a| map_text(e, a, upper, TextForm::Atom)),
    det("downcase_atom", 2, |e, a| map_text(e, a, lower, TextForm::Atom)),
    det("string_upper", 2, |e, a| map_text(e, a, upper, TextForm::String)),
    det("string_lower", 2, |e, a| map_text(e, a, lower, TextForm::String)),
];

/// Refuses an atom or a number where a list of characters or a string must be.
fn check_spelling(e: &mut Engine, list: Cell) -> Result<(), Halt> {
    let fits = list.is_compound() || list == Cell::NIL || list.kind() == Kind::String;
    if fits { Ok(()) } else { Err(e.expected("list", list)) }
}

/// Relates two forms of one text.
fn convert(e: &mut Engine, a: &[Cell], left: TextForm, right: TextForm) -> Solved {
    if a[0].is_ref() {
        if matches!(right, TextForm::Chars | TextForm::Codes) {
            check_spelling(e, a[1])?;
        }
        let text = e.text(a[1])?;
        return e.unify_text(a[0], &text, left);
    }
    let text = if let TextForm::Atom = left { e.atomic_text(a[0])? } else { e.text(a[0])? };
    e.unify_text(a[1], &text, right)
}

/// The capital of a letter, if that is one character.
pub(super) fn upper(char: char) -> char {
    let mut capital = char.to_uppercase();
    if capital.len() == 1 { capital.next().unwrap_or(char) } else { char }
}

pub(super) fn lower(char: char) -> char {
    char.to_lowercase().next().unwrap_or(char)
}

fn map_text(e: &mut Engine, a: &[Cell], map: fn(char) -> char, form: TextForm) -> Solved {
    let text = e.atomic_text(a[0])?;
    e.unify_text(a[1], &text.chars().map(map).collect::<String>(), form)
}

/// The number that a text spells. Reading `n` digits takes `(n/20)^2` units of work.
fn parse(e: &mut Engine, text: &str) -> Result<Option<Cell>, Halt> {
    e.work((text.len() / 20).saturating_pow(2))?;
    Ok(read_number(text).map(|number| e.atomic(&number)))
}

fn number_text(e: &mut Engine, a: &[Cell], form: TextForm) -> Solved {
    if !a[0].is_ref() && e.number(a[0]).is_none() {
        return Err(e.expected("number", a[0]));
    }
    if !a[0].is_ref() && !e.all_vars(a[1], |_| false)? {
        return convert(e, a, TextForm::Atom, form);
    }
    check_spelling(e, a[1])?;
    let text = e.text(a[1])?;
    match parse(e, &text)? {
        Some(number) => Ok(e.unify_atomic(a[0], number)),
        None => Err(e.error("syntax_error", &["illegal_number"], None)),
    }
}

/// As [`number_text`], but a text that is no number fails.
fn parse_or_write(e: &mut Engine, text: Cell, number: Cell, form: TextForm) -> Solved {
    if text.is_ref() {
        if e.number(number).is_none() {
            return Err(e.expected("number", number));
        }
        return convert(e, &[number, text], TextForm::Atom, form);
    }
    if e.number(text).is_some() {
        return Err(e.expected("atom", text));
    }
    let text = e.text(text)?;
    let trimmed = text.trim();
    if matches!(form, TextForm::Atom) && trimmed.len() < text.len() {
        return Ok(false);
    }
    Ok(parse(e, trimmed)?.is_some_and(|parsed| e.unify_atomic(number, parsed)))
}

fn name(e: &mut Engine, a: &[Cell]) -> Solved {
    if !a[0].is_ref() {
        return convert(e, a, TextForm::Atom, TextForm::Codes);
    }
    let text = e.text(a[1])?;
    match parse(e, &text)?.filter(|_| !text.starts_with(char::is_whitespace)) {
        Some(number) => Ok(e.unify_atomic(a[0], number)),
        None => e.unify_text(a[0], &text, TextForm::Atom),
    }
}

fn char_code(e: &mut Engine, a: &[Cell]) -> Solved {
    if a[0].is_ref() {
        let char = e.code(a[1])?;
        return e.unify_text(a[0], char.encode_utf8(&mut [0; 4]), TextForm::Atom);
    }
    let char = e.char_of(a[0]).ok_or_else(|| e.expected("character", a[0]))?;
    e.optional_integer(a[1])?;
    Ok(e.unify_count(a[1], char as usize))
}

fn length(e: &mut Engine, a: &[Cell]) -> Solved {
    let text = e.atomic_text(a[0])?;
    if !a[1].is_ref() {
        e.natural(a[1])?;
    }
    Ok(e.unify_count(a[1], text.chars().count()))
}
