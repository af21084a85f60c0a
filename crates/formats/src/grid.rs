//! From rows of cells to a table: where its header is, and which rows are no part of it.

use std::sync::Arc;

use ulearn_model::printable;
use ulearn_tables::{Cells, Sheet, Texts};
use ulearn_task::{Diagnostic, Location, counted};

/// The header is looked for among this many rows that are not empty.
const OPENING: usize = 60;
/// The first cell of a row of totals, in small letters.
const TOTALS: [&str; 6] = ["total", "totals", "total:", "grand total", "sum", "subtotal"];
/// A number may be the sum of fewer others than this by chance.
const FEWEST_SUMMED: usize = 10;

/// A row's line, and its cells without the space round them.
type Row = (usize, Vec<String>);

fn is_blank(cell: &str) -> bool {
    cell.trim().is_empty()
}

/// Gathers a table row by row.
pub(crate) struct Grid {
    file: Arc<str>,
    /// The rows so far, until the header has been found.
    opening: Vec<Row>,
    names: Vec<String>,
    columns: Vec<Texts>,
    lines: Vec<usize>,
    /// The lines of the rows that have nothing in them.
    blanks: Vec<usize>,
    notes: Vec<Diagnostic>,
}

/// The position of the header: the first row that fills most of the columns in use.
fn header(rows: &[Row]) -> usize {
    let fills =
        |(_, cells): &Row, column: usize| cells.get(column).is_some_and(|it| !it.is_empty());
    let width = rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
    let is_used =
        |&column: &usize| 2 * rows.iter().filter(|row| fills(row, column)).count() >= rows.len();
    let used: Vec<usize> = (0..width).filter(is_used).collect();
    let filled = |row: &Row| used.iter().filter(|&&column| fills(row, column)).count();
    let spans = |row: &Row| used.last().is_none_or(|last| row.1.len() > *last);
    let is_remark = |row: &Row| row.1[0].starts_with('#') && !spans(row);
    let is_unnamed_index = |row: &Row| used.len() == 2 && filled(row) == 1 && row.1[0].is_empty();
    let is_wide = |row: &Row| 2 * filled(row) > used.len() || is_unnamed_index(row);
    let first = rows.iter().position(|row| is_wide(row) && !is_remark(row)).unwrap_or(0);

    // Names of groups of columns, or details of an export, may stand above a whole row of words.
    let has_number =
        |(_, cells): &Row| cells.iter().any(|it| it.starts_with(|it: char| it.is_ascii_digit()));
    let is_whole = |row: &Row| filled(row) == used.len() && !has_number(row);
    let is_partial = |row: &Row| used.iter().skip(1).any(|&column| !fills(row, column));
    let next = first + rows[first..].iter().take_while(|row| is_partial(row)).count();
    match rows.get(next..) {
        Some([row, below @ ..]) if is_whole(row) && below.iter().all(has_number) => next,
        _ => first,
    }
}

impl Grid {
    pub fn new(file: Arc<str>) -> Grid {
        let (opening, names, columns, lines, blanks, notes) = Default::default();
        Grid { file, opening, names, columns, lines, blanks, notes }
    }

    fn place(&self, line: usize, cells: &[String]) -> Location {
        let excerpt = printable(&String::from_iter(cells.join(" | ").chars().take(100)));
        Location {
            file: self.file.clone(),
            line,
            column: 1,
            marked: 0..excerpt.chars().count(),
            excerpt,
        }
    }

    /// Takes the row that starts at this line.
    #[inline]
    pub fn push<'c>(
        &mut self,
        line: usize,
        cells: impl ExactSizeIterator<Item = &'c str> + Clone,
    ) -> Result<(), Diagnostic> {
        if cells.clone().all(is_blank) {
            self.blanks.push(line);
            return Ok(());
        }
        let owned = |cells: &mut dyn Iterator<Item = &str>| {
            Vec::from_iter(cells.map(|it| it.trim().to_owned()))
        };
        if self.names.is_empty() {
            self.opening.push((line, owned(&mut cells.clone())));
            return if self.opening.len() == OPENING { self.start() } else { Ok(()) };
        }
        let (count, width) = (cells.len(), self.names.len());
        let is_ragged = match count < width {
            true => !self.names[count..].iter().all(String::is_empty),
            false => count > width && !cells.clone().skip(width).all(is_blank),
        };
        if is_ragged {
            let message = format!(
                "this row has {}, but the header has {width}",
                counted(count as u64, "cell")
            );
            let help = match count < width {
                true => "give it a cell for each column, even an empty one, or remove it",
                false => "a cell that has the separator in it must be in double quotes",
            };
            let place = self.place(line, &owned(&mut cells.clone()));
            return Err(Diagnostic::error(message).at(place).help(help.to_owned()));
        }
        let padded = cells.chain(std::iter::repeat(""));
        self.columns.iter_mut().zip(padded).for_each(|(column, cell)| column.push(cell));
        self.lines.push(line);
        Ok(())
    }

    /// Finds the header among the opening rows, and takes those below it.
    fn start(&mut self) -> Result<(), Diagnostic> {
        let rows = std::mem::take(&mut self.opening);
        let at = header(&rows);
        let Some((line, names)) = rows.get(at) else {
            return Err(Diagnostic::error(format!("`{}` is empty: it holds no table", self.file)));
        };
        if at > 0 {
            let message = format!(
                "the header of `{}` is at line {line}, and what stands above it is passed over",
                self.file
            );
            self.notes.push(Diagnostic::note(message));
        }
        (self.names, self.columns) = (names.clone(), vec![Texts::default(); names.len()]);
        let mut below = rows[at + 1..].iter().peekable();
        // A rule under the header, or a row of units that says there are none.
        let is_rule = |(_, cells): &&Row| cells.iter().all(|cell| cell.chars().all(|it| it == '-'));
        self.blanks.retain(|blank| blank > line);
        self.blanks.extend(below.next_if(is_rule).map(|(line, _)| line));
        below.try_for_each(|(line, cells)| self.push(*line, cells.iter().map(String::as_str)))
    }

    /// Whether the last row adds up the others.
    fn ends_in_totals(&self) -> bool {
        let Some(last) = self.lines.len().checked_sub(1) else { return false };
        let Some(column) = self.columns.iter().find(|column| !column.get(last).is_empty()) else {
            return false;
        };
        let label = column.get(last);
        let is_labelled = TOTALS.contains(&label.to_lowercase().as_str())
            && column.iter().filter(|cell| *cell == label).count() == 1;
        let number = |cell: &str| cell.parse::<f64>().ok().filter(|it| it.is_finite());
        let mut are_sums = self.columns.iter().filter_map(|column| {
            let stated = number(column.get(last))?;
            let above = column.iter().take(last).filter_map(number).filter(|it| *it != 0.0);
            let (count, sum) = above.fold((0, 0.0), |(count, sum), it| (count + 1, sum + it));
            Some(count >= FEWEST_SUMMED && (sum - stated).abs() < 1e-9 * stated.abs())
        });
        is_labelled || are_sums.next().unwrap_or(false) && are_sums.all(|is_sum| is_sum)
    }

    /// `is_pointed` says of a column, by its position in the rows, whether it is among [`Sheet::pointed`].
    pub fn finish(mut self, is_pointed: impl Fn(usize) -> bool) -> Result<Sheet, Diagnostic> {
        if self.names.is_empty() {
            self.start()?;
        }
        if self.ends_in_totals() {
            self.columns.iter_mut().for_each(Texts::pop);
            let line = self.lines.pop().unwrap_or_default();
            let message =
                format!("line {line} of `{}` holds totals, and is passed over", self.file);
            self.notes.push(Diagnostic::warning(message));
        }
        self.blanks.retain(|blank| Some(blank) < self.lines.last());
        if let Some(first) = self.blanks.iter().min() {
            let rows = counted(self.blanks.len() as u64, "empty row");
            self.notes.push(Diagnostic::note(format!(
                "`{}` has {rows}, from line {first} on, which are passed over and have no row number",
                self.file
            )));
        }
        let columns = self.names.into_iter().zip(self.columns).zip(1..);
        let used = Vec::from_iter(
            columns
                .filter(|((name, cells), _)| !name.is_empty() || !cells.iter().all(str::is_empty)),
        );
        let pointed = (0..used.len()).filter(|&at| is_pointed(used[at].1 - 1)).collect();
        let (names, columns) = used
            .into_iter()
            .map(|((name, cells), number)| {
                (
                    if name.is_empty() { format!("column {number}") } else { name },
                    Cells::Texts(cells),
                )
            })
            .unzip();
        Ok(Sheet {
            names,
            columns,
            pointed,
            lines: self.lines,
            notes: self.notes,
            ..Sheet::default()
        })
    }
}
