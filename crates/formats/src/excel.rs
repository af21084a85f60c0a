//! Workbooks. Each visible sheet is a table.

use std::path::Path;

use calamine::{Data, Dimensions, Reader, SheetType, SheetVisible, Sheets, open_workbook_auto};
use ulearn_model::ColumnType;
use ulearn_tables::Sheet;
use ulearn_task::Diagnostic;

use crate::grid::Grid;
use crate::unreadable;

/// The visible sheets that have anything in them, or else the first.
pub(crate) fn sheets(path: &Path) -> Result<Vec<String>, Diagnostic> {
    let mut workbook = open_workbook_auto(path).map_err(|cause| unreadable(path, cause))?;
    let is_shown = |it: &&calamine::Sheet| {
        it.typ == SheetType::WorkSheet && it.visible == SheetVisible::Visible
    };
    let shown = workbook.sheets_metadata().iter().filter(is_shown);
    let mut names: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
    let first =
        names.first().cloned().ok_or_else(|| unreadable(path, "it has no visible sheet"))?;
    if names.len() > 1 {
        names.retain(|name| !workbook.worksheet_range(name).is_ok_and(|cells| cells.is_empty()));
    }
    Ok(if names.is_empty() { vec![first] } else { names })
}

pub(crate) fn read(path: &Path, name: &str) -> Result<Sheet, Diagnostic> {
    let mut workbook = open_workbook_auto(path).map_err(|cause| unreadable(path, cause))?;
    let mut cells = workbook.worksheet_range(name).map_err(|cause| unreadable(path, cause))?;
    let merged = match &mut workbook {
        Sheets::Xlsx(book) => {
            book.merge_cells_by_sheet_name(name).map_err(|it| unreadable(path, it))?
        }
        Sheets::Xls(book) => {
            book.merge_cells_by_sheet_name(name).map_err(|it| unreadable(path, it))?
        }
        _ => Vec::new(),
    };
    // A cell that is merged downwards is the value of each row. One merged across is a heading.
    for Dimensions { start, end } in merged.into_iter().filter(|it| it.start.1 == it.end.1) {
        if let (Some(value), Some((last, _))) = (cells.get_value(start).cloned(), cells.end()) {
            (start.0..=end.0.min(last))
                .for_each(|row| cells.set_value((row, start.1), value.clone()));
        }
    }
    let first = cells.start().map_or(0, |(row, _)| row as usize) + 1;
    let mut grid = Grid::new(path.display().to_string().into());
    for (row, line) in cells.rows().zip(first..) {
        let texts: Vec<String> = row.iter().map(text).collect();
        grid.push(line, texts.iter().map(String::as_str))?;
    }
    let is_fraction = |cell: &Data| matches!(cell, Data::Float(number) if number.fract() != 0.0);
    let mut sheet = grid.finish(|column| cells.rows().any(|row| is_fraction(&row[column])))?;

    // A program that writes formulas may leave it to a spreadsheet to work them out.
    let formulas = workbook.worksheet_formula(name).unwrap_or_default();
    let (top, left) = formulas.start().unwrap_or_default();
    let mut places =
        formulas.used_cells().map(|(row, column, _)| (top + row as u32, left + column as u32));
    if let Some((row, _)) =
        places.find(|&at| cells.get_value(at).is_none_or(|it| *it == Data::Empty))
    {
        let cause = format!("the formula in row {} has no saved result", row + 1);
        let message =
            format!("in `{}`, {cause}, and any such cell counts as missing", path.display());
        let help = "open the workbook in a spreadsheet and save it again".to_owned();
        sheet.notes.push(Diagnostic::warning(message).help(help));
    }
    Ok(sheet)
}

/// A cell as a clean CSV file would have it.
fn text(cell: &Data) -> String {
    match cell {
        // Spreadsheets show fifteen digits, and the rest are left over from their arithmetic.
        Data::Float(number) => {
            ColumnType::Number(None).show(format!("{number:.14e}").parse().unwrap_or(*number))
        }
        Data::DateTime(moment) if moment.is_duration() => moment.as_f64().to_string(),
        Data::DateTime(moment) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let (date, time) = (
                format!("{year:04}-{month:02}-{day:02}"),
                format!("{hour:02}:{minute:02}:{second:02}"),
            );
            match moment.as_f64() {
                ..1.0 => time,
                days if days.fract() == 0.0 => date,
                _ => format!("{date} {time}"),
            }
        }
        other => other.to_string(),
    }
}
