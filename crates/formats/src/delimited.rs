//! CSV and its relatives.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use csv::{ErrorKind, StringRecord};
use encoding_rs_io::DecodeReaderBytesBuilder;
use ulearn_tables::{Cells, Sheet};
use ulearn_task::Diagnostic;

use crate::grid::Grid;
use crate::{Reading, unreadable};

/// The separator is found from this many bytes.
const OPENING: u64 = 1 << 14;
const SEPARATORS: &[u8] = b",;\t|";

/// Counts lines whichever way they end, for the places in messages.
struct Lines<R> {
    inner: R,
    position: u64,
    last: u8,
    /// Where each line after the first starts.
    starts: Vec<u64>,
}

pub(crate) fn read(path: &Path, reading: Reading) -> Result<Sheet, Diagnostic> {
    let file = File::open(path).map_err(|cause| unreadable(path, cause))?;
    let other = Some(reading.encoding).filter(|encoding| *encoding != encoding_rs::UTF_8);
    let mut decoder = DecodeReaderBytesBuilder::new();
    let mut text = decoder.encoding(other).utf8_passthru(true).strip_bom(true).build(file);
    let mut opening = Vec::new();
    (&mut text).take(OPENING).read_to_end(&mut opening).map_err(|cause| unreadable(path, cause))?;
    let sniffed = csv_nose::Sniffer::new().sniff_bytes(&opening).map(|it| it.dialect.delimiter);
    let separator = sniffed.ok().filter(|it| SEPARATORS.contains(it)).unwrap_or(b',');

    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(1 << 16);
    let mut reader = builder.from_reader(Lines {
        inner: opening.chain(text),
        position: 0,
        last: 0,
        starts: Vec::new(),
    });
    let (mut grid, mut record) =
        (Grid::new(path.display().to_string().into()), StringRecord::new());
    while !reading.cancel.is_requested() {
        let result = reader.read_record(&mut record);
        let last_line = reader.get_ref().line_at(reader.position().byte().saturating_sub(1));
        match result {
            Ok(true) => {}
            Ok(false) => break,
            Err(error) if matches!(error.kind(), ErrorKind::Utf8 { .. }) => {
                let help = ulearn_task::advice!(
                    "save it as UTF-8, or name its encoding, as in `",
                    Encoding = "windows-1252",
                    "`"
                );
                return Err(unreadable(path, format!("line {last_line} is not UTF-8"))
                    .help(help.to_owned()));
            }
            Err(cause) => return Err(unreadable(path, cause)),
        }
        let breaks = record.as_slice().bytes().filter(|byte| *byte == b'\n').count();
        let line = last_line.saturating_sub(breaks).max(1);
        if breaks > 0 && record.iter().any(|cell| has_swallowed_rows(cell, separator, record.len()))
        {
            let cause = format!(
                "a double quote near line {line} is not closed, and takes in the rows after it"
            );
            return Err(unreadable(path, cause));
        }
        grid.push(line, (0..record.len()).map(|at| &record[at]))?;
    }
    Ok(Sheet { separator: Some(separator), ..grid.finish(|_| false)? })
}

/// Whether each later line of a cell looks like a whole row.
fn has_swallowed_rows(cell: &str, separator: u8, width: usize) -> bool {
    let is_row =
        |line: &str| line.bytes().filter(|byte| *byte == separator).count() + 1 >= width.max(2);
    let mut later = cell.lines().skip(1).filter(|line| !line.trim().is_empty()).peekable();
    later.peek().is_some()
        && later.all(is_row)
        && (cell.ends_with('\n') || cell.lines().count() > 2)
}

impl<R> Lines<R> {
    /// The line that has the byte at this position.
    fn line_at(&self, position: u64) -> usize {
        1 + self.starts.partition_point(|start| *start <= position)
    }
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        for at in memchr::memchr2_iter(b'\r', b'\n', &buffer[..count]) {
            let before = at.checked_sub(1).map_or(self.last, |before| buffer[before]);
            if (before, buffer[at]) == (b'\r', b'\n') {
                self.starts.pop();
            }
            self.starts.push(self.position + at as u64 + 1);
        }
        self.last = buffer[..count].last().copied().unwrap_or(self.last);
        self.position += count as u64;
        Ok(count)
    }
}

/// A cell that a spreadsheet would run as a formula gets an apostrophe, which marks it as text there.
fn defused(cell: &str) -> Cow<'_, str> {
    let is_formula =
        cell.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '\n']);
    let is_number = cell.parse::<f64>().is_ok_and(f64::is_finite);
    if is_formula && !is_number { format!("'{cell}").into() } else { cell.into() }
}

pub(crate) fn write(
    names: &[String],
    columns: &[Cells],
    separator: u8,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(out);
    // The error itself is passed on, so that a closed pipe is known for one.
    let unwrapped = |error: csv::Error| match error.into_kind() {
        ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    };
    writer.write_record(names.iter().map(|name| defused(name).into_owned())).map_err(unwrapped)?;
    for row in 0..columns.first().map_or(0, Cells::rows) {
        for column in columns {
            writer.write_field(&*defused(&column.text(row))).map_err(unwrapped)?;
        }
        writer.write_record(None::<&[u8]>).map_err(unwrapped)?;
    }
    writer.flush()
}
