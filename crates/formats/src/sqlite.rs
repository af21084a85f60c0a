//! SQLite databases, which are only ever opened for reading.

use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Result};
use ulearn_model::ColumnType;
use ulearn_syntax::Cancel;
use ulearn_tables::{Cells, Sheet, Texts};

fn open(path: &Path) -> Result<Connection> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
}

fn texts(
    database: &Connection,
    query: &str,
    parameters: impl rusqlite::Params,
) -> Result<Vec<String>> {
    database.prepare(query)?.query_map(parameters, |row| row.get(0))?.collect()
}

/// The user's tables and views.
pub(crate) fn tables(path: &Path) -> Result<Vec<String>> {
    let query = r"SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'";
    texts(&open(path)?, query, [])
}

pub(crate) fn read(path: &Path, table: &str, cancel: &Cancel) -> Result<Sheet> {
    let database = open(path)?;
    let key = texts(
        &database,
        "SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk",
        [table],
    )?;
    let mut statement =
        database.prepare(&format!("SELECT * FROM \"{}\"", table.replace('"', "\"\"")))?;
    let names: Vec<String> = statement.column_names().map(str::to_owned).collect();
    // Any cell of SQLite may have any type, so the columns are typed as a file of text is.
    let mut columns = vec![Texts::default(); names.len()];
    let mut is_pointed = vec![false; names.len()];
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()?.filter(|_| !cancel.is_requested()) {
        for (at, column) in columns.iter_mut().enumerate() {
            match row.get_ref(at)? {
                ValueRef::Null | ValueRef::Blob(_) => column.push(""),
                ValueRef::Integer(number) => column.push(&number.to_string()),
                ValueRef::Real(number) => {
                    is_pointed[at] |= number.fract() != 0.0;
                    column.push(&ColumnType::Number(None).show(number));
                }
                text @ ValueRef::Text(_) => column.push(text.as_str()?),
            }
        }
    }
    Ok(Sheet {
        pointed: (0..names.len()).filter(|&at| is_pointed[at]).collect(),
        names,
        columns: columns.into_iter().map(Cells::Texts).collect(),
        key,
        ..Sheet::default()
    })
}
