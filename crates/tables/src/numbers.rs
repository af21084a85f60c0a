//! Numbers as people and spreadsheets write them.

use ulearn_model::{DecimalMark, MISSING, MISSING_NUMBER};
use unicode_normalization::UnicodeNormalization;

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺'];

/// Whether a cell among numbers or dates stands for no value.
#[inline]
pub(crate) fn is_gap(cell: &str) -> bool {
    !cell.starts_with(|it: char| it.is_ascii_digit())
        && (MISSING.contains(&cell) || MISSING_NUMBER.contains(&cell))
}

/// The number in a cell, if it spells one with this decimal mark. An infinity becomes the largest
/// number, which keeps its place in the order.
#[inline]
pub(crate) fn parse(cell: &str, mark: DecimalMark) -> Option<f64> {
    let plain =
        (mark == DecimalMark::Point || !cell.contains('.')).then(|| cell.parse::<f64>().ok());
    let number = plain.flatten().or_else(|| dressed(cell, mark))?;
    (!number.is_nan()).then(|| number.clamp(f64::MIN, f64::MAX) + 0.0)
}

/// A number with groups of digits, a currency, a percent sign or an accountant's minus.
#[cold]
fn dressed(cell: &str, mark: DecimalMark) -> Option<f64> {
    if cell.len() > 64 || !cell.contains(char::is_numeric) {
        return None;
    }
    let cell: String =
        cell.nfkc().map(|it| if matches!(it, '−' | '–') { '-' } else { it }).collect();
    let bare = cell.replacen(CURRENCIES, "", 1);
    let (bare, exponent) =
        bare.trim().strip_suffix('%').map_or((bare.trim(), ""), |it| (it, "e-2"));
    let negated = (bare.strip_prefix('(').and_then(|it| it.strip_suffix(')')))
        .or(bare.strip_suffix('-'))
        .or(bare.strip_prefix('-'));
    let digits = negated.unwrap_or(bare.strip_prefix('+').unwrap_or(bare)).trim();

    let (point, other) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole.split([other, ' ', '\'', '’']).collect();
    let is_grouped = match &groups[..] {
        [first, middle @ .., last] => {
            // Groups of two in the middle are India's.
            let is_group = |it: &&str| it.len() == 3 || it.len() == 2 && whole.contains(',');
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(is_group)
                && last.len() == 3
        }
        _ => true,
    };
    let whole = groups.concat();
    if !is_grouped || !whole.bytes().all(|it| it.is_ascii_digit()) {
        return None;
    }
    let number: f64 = format!("{whole}.{fraction}{exponent}").parse().ok()?;
    Some(if negated.is_some() { -number } else { number })
}

/// Whether a cell starts with a zero that no number needs, as codes do.
pub(crate) fn is_code(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]) && cell.bytes().all(|it| it.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;
    use DecimalMark::{Comma, Point};

    #[test]
    fn each_spelling_gives_its_number_under_its_own_mark_alone() {
        for (cell, point, comma) in [
            ("12", Some(12.0), Some(12.0)),
            (".28", Some(0.28), None),
            ("0,125", None, Some(0.125)),
            ("0.125", Some(0.125), None),
            ("1,234", Some(1234.0), Some(1.234)),
            ("1.234,5", None, Some(1234.5)),
            ("1\u{a0}234,5", None, Some(1234.5)),
            ("1,5E+3", None, Some(1500.0)),
            ("12,34,567.5", Some(1_234_567.5), None),
            ("($1,234.50)", Some(-1234.5), None),
            ("3-", Some(-3.0), Some(-3.0)),
            ("−３", Some(-3.0), Some(-3.0)),
            ("12.5%", Some(0.125), None),
            ("-inf", Some(f64::MIN), Some(f64::MIN)),
            ("1,2,3", None, None),
            ("31.01.2024", None, None),
            ("2024-01", None, None),
            ("5more", None, None),
            ("NAN", None, None),
        ] {
            assert_eq!((parse(cell, Point), parse(cell, Comma)), (point, comma), "{cell}");
        }
    }
}
