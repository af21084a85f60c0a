//! What the `table` target in `fuzz/` checks of any bytes.

use ulearn::{Dialect, Model, Table};

/// Takes the bytes for a CSV file and for a model's file. Either may be refused, but what is
/// accepted must be usable, and a model must read back the same. Gives how many were accepted.
pub fn check(bytes: &[u8]) -> usize {
    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let table = Table::load(&file).and_then(|table| table.schema());
    let model = Model::parse(&String::from_utf8_lossy(bytes));
    if let Ok(model) = &model {
        assert_eq!(Model::parse(&model.to_string()).as_ref().ok(), Some(model));
        assert_eq!(model.to_text().is_ok(), model.to_sql(Dialect::Sqlite, None).is_ok());
    }
    usize::from(table.is_ok()) + usize::from(model.is_ok())
}
