//! Joining, splitting and searching texts, and classifying characters.

use super::arguments::TextForm;
use super::atoms::{lower, upper};
use super::{Builtin, Position, Retry, det, nondet};
use crate::machine::{Engine, Halt, Solved};
use crate::store::{Cell, atom};

pub(super) const BUILTINS: &[Builtin] = &[
    nondet("atom_concat", 3, |e, a, at| concat(e, a, at, TextForm::Atom)),
    nondet("string_concat", 3, |e, a, at| concat(e, a, at, TextForm::String)),
    nondet("sub_atom", 5, |e, a, at| sub_text(e, a, at, TextForm::Atom)),
    nondet("sub_string", 5, |e, a, at| sub_text(e, a, at, TextForm::String)),
    det("atomic_list_concat", 2, |e, a| join(e, a[0], "", a[1])),
    det("concat_atom", 2, |e, a| join(e, a[0], "", a[1])),
    det("atomic_list_concat", 3, join_or_split),
    det("concat_atom", 3, join_or_split),
    det("split_string", 4, split_string),
    det("string_code", 3, |e, a| {
        let (place, text) = (e.natural(a[0])?, e.text(a[1])?);
        let char = place.checked_sub(1).and_then(|at| text.chars().nth(at));
        Ok(char.is_some_and(|char| e.unify_count(a[2], char as usize)))
    }),
    det("normalize_space", 2, |e, a| {
        let text = e.text(a[1])?;
        e.deliver(a[0], &text.split_whitespace().collect::<Vec<_>>().join(" "))
    }),
    nondet("char_type", 2, |e, a, at| char_type(e, a, at, false)),
    nondet("code_type", 2, |e, a, at| char_type(e, a, at, true)),
];

fn optional_text(e: &mut Engine, cell: Cell) -> Result<Option<String>, Halt> {
    if cell.is_ref() { Ok(None) } else { e.atomic_text(cell).map(Some) }
}

fn concat(
    e: &mut Engine,
    a: &[Cell],
    [split, _]: &mut Position,
    form: TextForm,
) -> Result<Retry, Halt> {
    let (left, right, whole) =
        (optional_text(e, a[0])?, optional_text(e, a[1])?, optional_text(e, a[2])?);
    let mut is =
        |term, text: Option<&str>| text.map_or(Ok(false), |text| e.unify_text(term, text, form));
    Ok(Retry::Last(match (left, right, whole) {
        (Some(left), Some(right), Some(whole)) => left + &right == whole,
        (Some(left), Some(right), None) => is(a[2], Some(&(left + &right)))?,
        (Some(left), None, Some(whole)) => is(a[1], whole.strip_prefix(&left))?,
        (None, Some(right), Some(whole)) => is(a[0], whole.strip_suffix(&right))?,
        (None, None, Some(whole)) => {
            let (left, right) = whole.split_at(*split as usize);
            *split += right.chars().next().map_or(0, char::len_utf8) as u64;
            return Ok(Retry::new(
                is(a[0], Some(left))? && is(a[1], Some(right))?,
                !right.is_empty(),
            ));
        }
        _ => return Err(e.instantiation_error()),
    }))
}

/// The position is the start and the length to try next, in characters.
fn sub_text(e: &mut Engine, a: &[Cell], at: &mut Position, form: TextForm) -> Result<Retry, Halt> {
    let (text, wanted) = (e.atomic_text(a[0])?, optional_text(e, a[4])?);
    let offsets: Vec<usize> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
    let total = offsets.len() as i64 - 1;
    let mut known = |cell| match e.optional_integer(cell)? {
        Some(..0) => Err(e.domain_error("not_less_than_zero", cell)),
        value => Ok(value.map(|value| value.min(total + 1))),
    };
    let (before, length, after) = (known(a[1])?, known(a[2])?, known(a[3])?);
    let length = wanted.as_ref().map(|wanted| wanted.chars().count() as i64).or(length);
    let before = before.or_else(|| Some(total - length? - after?));
    let mut start = before.unwrap_or(at[0] as i64);
    if let (None, Some(wanted), Some(&from)) = (before, &wanted, offsets.get(start as usize)) {
        let Some(found) = text[from..].find(wanted) else { return Ok(Retry::Last(false)) };
        start = offsets.partition_point(|&offset| offset < from + found) as i64;
    }
    let fixed = length.or_else(|| Some(total - start - after?));
    let size = fixed.unwrap_or(at[1] as i64);
    if start < 0 || size < 0 || start + size > total {
        return Ok(Retry::Last(false));
    }
    let can_grow = fixed.is_none() && start + size < total;
    let can_move = before.is_none() && start + length.or(after).unwrap_or(0) < total;
    *at = if can_grow { [start as u64, size as u64 + 1] } else { [start as u64 + 1, 0] };
    let part = &text[offsets[start as usize]..offsets[(start + size) as usize]];
    let mut counts = a[1..4].iter().zip([start, size, total - start - size]);
    let found = counts.all(|(&term, count)| e.unify_count(term, count as usize))
        && wanted.map_or_else(|| e.unify_text(a[4], part, form), |wanted| Ok(wanted == part))?;
    Ok(Retry::new(found, can_grow || can_move))
}

fn join(e: &mut Engine, list: Cell, separator: &str, result: Cell) -> Solved {
    let mut text = String::new();
    for (at, item) in e.items(list)?.into_iter().enumerate() {
        text += if at > 0 { separator } else { "" };
        text += &e.atomic_text(item)?;
        e.work(separator.len())?;
        e.ensure_room(text.len())?;
    }
    match optional_text(e, result)? {
        Some(given) => Ok(given == text),
        None => e.unify_text(result, &text, TextForm::Atom),
    }
}

fn unify_parts<'t>(
    e: &mut Engine,
    list: Cell,
    parts: impl Iterator<Item = &'t str>,
    form: TextForm,
) -> Solved {
    let mut cells = Vec::new();
    for part in parts {
        cells.push(e.text_cell(part, form)?);
        e.ensure_room(3 * size_of_val(&cells[..]))?;
    }
    e.unify_list(list, cells)
}

fn join_or_split(e: &mut Engine, a: &[Cell]) -> Solved {
    let separator = e.atomic_text(a[1])?;
    if separator.is_empty() || e.all_vars(a[0], |_| false)? {
        return join(e, a[0], &separator, a[2]);
    }
    let text = e.atomic_text(a[2])?;
    unify_parts(e, a[0], text.split(&separator), TextForm::Atom)
}

fn split_string(e: &mut Engine, a: &[Cell]) -> Solved {
    let text = e.text(a[0])?;
    let mut set = |cell| Ok(e.text(cell)?.chars().collect::<hashbrown::HashSet<char>>());
    let (separators, padding) = (set(a[1])?, set(a[2])?);
    let is_padding = |char| padding.contains(&char);
    let is_separator = |char| separators.contains(&char);
    let mut rest = Some(text.trim_matches(is_padding));
    let parts = std::iter::from_fn(|| {
        let text = rest?;
        let (part, after) = text.split_at(text.find(is_separator).unwrap_or(text.len()));
        // A separator that is padding too takes with it all the padding that follows.
        rest = match after.starts_with(is_padding) {
            true => Some(after.trim_start_matches(is_padding)),
            false => after.strip_prefix(is_separator),
        };
        Some(part.trim_matches(is_padding))
    });
    unify_parts(e, a[3], parts, TextForm::String)
}

fn is_of_class(char: char, class: &str) -> Option<bool> {
    let is_alnum = char.is_alphabetic() || char.is_ascii_digit();
    let is_space = char.is_whitespace() && !matches!(char, '\u{85}' | '\u{a0}');
    let is_graph = !is_space && !char.is_control();
    Some(match class {
        "alpha" => char.is_alphabetic(),
        "print" => !char.is_control(),
        "csym" => is_alnum || char == '_',
        "alnum" => is_alnum,
        "csymf" => char.is_alphabetic() || char == '_',
        "digit" => char.is_ascii_digit(),
        "lower" => char.is_lowercase(),
        "upper" => char.is_uppercase(),
        "space" => is_space,
        "white" => matches!(char, ' ' | '\t'),
        "punct" => is_graph && !is_alnum,
        "graph" => is_graph,
        "ascii" => char.is_ascii(),
        "cntrl" => char.is_control(),
        "end_of_line" => matches!(char, '\n'..='\r'),
        "newline" => char == '\n',
        "period" => matches!(char, '.' | '!' | '?'),
        "quote" => matches!(char, '\'' | '"' | '`'),
        "paren" => "()[]{}".contains(char),
        _ => return None,
    })
}

/// An unbound character ranges over the first 256.
fn char_type(
    e: &mut Engine,
    a: &[Cell],
    [next, _]: &mut Position,
    codes: bool,
) -> Result<Retry, Halt> {
    let cell = |char: char| {
        if codes { Cell::count(char as usize) } else { atom(char.encode_utf8(&mut [0; 4])) }
    };
    let char = match e.char_of(a[0]) {
        Some(char) => char,
        None if a[0].is_ref() => char::from(*next as u8),
        None => e.code(a[0])?,
    };
    *next += 1;
    let holds = if a[1].is_compound() && a[1].arity() == 1 {
        let other = e.heap.arg(a[1], 0);
        let given = if other.is_int() { Some(e.code(other)?) } else { e.char_of(other) };
        // As in SWI-Prolog, the character is what the other converts to.
        let converted = |there: fn(char) -> char, back: fn(char) -> char| match given {
            Some(given) if there(given) == char => Some(other),
            Some(_) if a[0].is_ref() => None,
            _ => Some(cell(back(char))),
        };
        let related = match e.name(e.heap.name(a[1])).as_str() {
            "digit" => char.to_digit(10).map(|weight| Cell::count(weight as usize)),
            "xdigit" => char.to_digit(16).map(|weight| Cell::count(weight as usize)),
            "upper" => char.is_uppercase().then(|| cell(lower(char))),
            "lower" => char.is_lowercase().then(|| cell(upper(char))),
            "to_lower" => converted(lower, upper),
            "to_upper" => converted(upper, lower),
            _ => return Err(e.domain_error("char_type", a[1])),
        };
        related.is_some_and(|related| e.unify_atomic(other, related))
    } else {
        is_of_class(char, &e.atomic_text(a[1])?).ok_or_else(|| e.domain_error("char_type", a[1]))?
    };
    let found = holds && (!a[0].is_ref() || e.unify_atomic(a[0], cell(char)));
    Ok(Retry::new(found, a[0].is_ref() && *next < 256))
}
