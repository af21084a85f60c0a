//! Dates and times as people and programs write them.

use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime;
use jiff::tz::Offset;

/// Where several of these read a whole column, and not alike, the column is ambiguous.
const DAYS: [&str; 34] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y年%m月%d日",
    "%Y-%b-%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d.%m.%Y",
    "%d. %m. %Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d-%m-%y",
    "%m-%d-%y",
    "%d.%m.%y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d-%B-%Y",
    "%d/%b/%Y",
    "%d%b%Y",
    "%d-%b-%y",
    "%d %b %y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%b. %d, %Y",
    "%a, %d %b %Y",
    "%A, %d %B %Y",
    "%a, %b %d, %Y",
    "%A, %B %d, %Y",
    "%a %b %d %Y",
];
/// What may follow a day. The seconds are parsed in every case, if they are there.
const TIMES: [&str; 8] = [
    "",
    " %H:%M:%S%.f",
    " %H:%M",
    " %I:%M:%S %p",
    " %I:%M %p",
    ", %H:%M:%S",
    ", %I:%M:%S %p",
    " %H:%M:%S %z",
];
/// Years that a cell can hardly mean.
const FIRST_YEAR: i16 = 1000;

fn seconds(time: DateTime, offset: Option<Offset>) -> Option<f64> {
    let moment = offset.unwrap_or(Offset::UTC).to_timestamp(time).ok()?;
    (time.year() >= FIRST_YEAR).then(|| (moment.as_millisecond() as f64 / 1e3).floor())
}

/// The moment in a cell in ISO 8601, to the second. One with no offset is taken to be in UTC.
pub(crate) fn iso(cell: &str) -> Option<f64> {
    let cell = cell.strip_suffix(" UTC").unwrap_or(cell);
    let pieces =
        (cell.get(4..5) == Some("-")).then(|| jiff::fmt::temporal::Pieces::parse(cell).ok())??;
    seconds(
        pieces.date().to_datetime(pieces.time().unwrap_or_default()),
        pieces.to_numeric_offset(),
    )
}

/// The moment in a cell that has this format, or only its day, or that is in ISO 8601.
pub(crate) fn parse(cell: &str, format: Option<&str>) -> Option<f64> {
    let formatted = |format: &str| {
        let fields = strtime::parse(format, cell).ok()?;
        if let Some(moment) = fields.timestamp() {
            return Some(moment.as_second() as f64);
        }
        let time = fields.hour().map_or(Some(Time::midnight()), |_| fields.to_time().ok())?;
        seconds(fields.to_date().ok()?.to_datetime(time), fields.offset())
    };
    let other_times = |format: &str| {
        let day = TIMES[1..]
            .iter()
            .filter_map(|time| format.strip_suffix(time))
            .min_by_key(|it| it.len());
        TIMES.iter().find_map(|time| formatted(&format!("{}{time}", day.unwrap_or(format))))
    };
    match format {
        Some(format) => formatted(format).or_else(|| iso(cell)).or_else(|| other_times(format)),
        None => iso(cell),
    }
}

/// The formats that a cell may have. `None` is ISO 8601.
pub(crate) fn formats_of(cell: &str) -> Vec<Option<String>> {
    if iso(cell).is_some() {
        return vec![None];
    }
    if !(6..=50).contains(&cell.len()) || !cell.contains(|it: char| it.is_ascii_digit()) {
        return Vec::new();
    }
    let days = DAYS.iter().filter(|day| strtime::BrokenDownTime::parse_prefix(day, cell).is_ok());
    let formats = days.flat_map(|day| TIMES.map(|time| format!("{day}{time}")));
    let fits = |format: &String| {
        strtime::parse(format, cell).is_ok() && parse(cell, Some(format)).is_some()
    };
    formats.filter(fits).map(Some).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_spellings_give_one_moment() {
        let day = iso("2024-01-31").unwrap();
        for (cell, later) in [
            ("2024-1-31", 0),
            ("2024/01/31", 0),
            ("31/01/2024", 0),
            ("1/31/2024", 0),
            ("1/31/24", 0),
            ("31.01.2024", 0),
            ("31 Jan 2024", 0),
            ("31-JAN-24", 0),
            ("January 31, 2024", 0),
            ("2024-01-31T01:00:00Z", 3600),
            ("2024-01-31 03:00:00.25+02:00", 3600),
            ("1/31/2024 1:00 PM", 13 * 3600),
            ("31.01.2024 00:01", 60),
        ] {
            let formats = formats_of(cell);
            assert!(!formats.is_empty(), "{cell}");
            for format in formats {
                assert_eq!(
                    parse(cell, format.as_deref()),
                    Some(day + f64::from(later)),
                    "{cell} {format:?}"
                );
            }
        }
        assert_eq!(formats_of("01/02/2024").len(), 2);
        assert!(
            ["20240131", "10-14", "1.2.3", "basic"].iter().all(|cell| formats_of(cell).is_empty())
        );
    }
}
