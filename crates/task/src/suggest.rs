//! Wording shared by many messages: likely misspellings, counts, and lists that fold.

use std::fmt::Display;

/// The candidate that `name` is most likely a misspelling of, if any is close enough.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let lower = name.to_lowercase();
    let allowed = (name.chars().count() / 3).clamp(1, 3);
    let close = candidates.into_iter().filter(|candidate| {
        *candidate != name
            && !are_numbered_alike(name, candidate)
            && candidate.len().abs_diff(name.len()) <= 4 * allowed
    });
    close
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed && *distance < name.chars().count())
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// Whether two names are members of one family, as `ring_1` and `ring_2` are.
fn are_numbered_alike(left: &str, right: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    left.contains(is_digit)
        && right.contains(is_digit)
        && left.replace(is_digit, "") == right.replace(is_digit, "")
}

/// `1 step`, `2 steps`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few items in backquotes, as an English list.
pub fn listing<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 5;
    let mut items = items.into_iter();
    let mut shown: Vec<String> =
        items.by_ref().take(SHOWN).map(|item| format!("`{item}`")).collect();
    match items.count() {
        0 => {}
        rest => shown.push(format!("{rest} more")),
    }
    match shown.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}
