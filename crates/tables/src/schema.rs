//! What a user says about tables: the file `schema.toml`.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ulearn_model::ColumnType;
use ulearn_syntax::Span;
use ulearn_task::{Diagnostic, Location};

use crate::Sheet;
use crate::sheet::{folded, position, unknown};

/// What sort of thing is predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// One of some classes.
    Classes,
    /// A number.
    Number,
}

/// What to predict and from what. Whatever is left out is inferred.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Schema {
    /// The column to predict, as `COLUMN` or `TABLE.COLUMN`.
    pub target: Option<String>,
    /// What sort of thing it holds.
    pub kind: Option<Kind>,
    /// Of two classes, the one that is looked for.
    pub positive: Option<String>,
    /// Columns and tables that are not to be used.
    pub ignore: Vec<String>,
    /// Columns that are known only once the target is, and so are not used either.
    pub outcomes: Vec<String>,
    /// What is said of each table.
    pub tables: IndexMap<String, Section>,
}

/// What a schema says of one table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Section {
    /// The columns that name a row.
    pub key: Option<Vec<String>>,
    /// The column that says when each row came to be.
    pub time: Option<String>,
    /// The table to which each of some columns refers.
    pub references: IndexMap<String, String>,
    /// The types of some columns.
    pub types: IndexMap<String, ColumnType>,
}

impl Schema {
    /// Reads the text of a schema. `file` is its name in an error.
    pub fn parse(file: &str, text: &str) -> Result<Schema, Diagnostic> {
        toml::from_str(text).map_err(|error| {
            let place = error.span().map(|span| {
                Location::in_text(file, text, Span { start: span.start, end: span.end })
            });
            Diagnostic::error(format!("cannot read the schema `{file}`: {}", error.message()))
                .at(place)
        })
    }

    /// The position among `tables` of the one that the target names, if it does, and its column.
    pub fn target_in<'n>(
        &self,
        tables: impl Iterator<Item = &'n str> + Clone,
    ) -> Option<(usize, &str)> {
        let target = self.target.as_ref()?;
        let mut splits =
            target.match_indices('.').map(|(at, _)| (&target[..at], &target[at + 1..]));
        splits.find_map(|(table, column)| Some((position(tables.clone(), table)?, column)))
    }

    /// What is said of this table. If it is the only one, a sole section is about it whatever its name.
    pub(crate) fn section(
        &self,
        sheet: &Sheet,
        others: &[String],
    ) -> Result<Option<&Section>, Diagnostic> {
        let known = || [sheet.name.as_str()].into_iter().chain(others.iter().map(String::as_str));
        if let (1, []) = (self.tables.len(), others) {
            return Ok(self.tables.values().next());
        }
        if let Some(name) = self.tables.keys().find(|name| position(known(), name).is_none()) {
            return Err(unknown(
                format!("the schema describes `{name}`, which is no table here"),
                name,
                known(),
            ));
        }
        Ok(position(self.tables.keys().map(String::as_str), &sheet.name).map(|at| &self.tables[at]))
    }

    /// The column of `sheet` that a name means, with or without its table's name before it.
    /// There is none if it means one of `others`, or a column of one.
    pub(crate) fn column(
        &self,
        sheet: &Sheet,
        others: &[String],
        name: &str,
    ) -> Result<Option<usize>, Diagnostic> {
        if let Some(column) = sheet.position(name) {
            return Ok(Some(column));
        }
        let is_own = |table: &str| {
            folded(table) == folded(&sheet.name)
                || others.is_empty() && (self.tables.contains_key(table) || self.names_table(table))
        };
        let splits = || name.match_indices('.').map(|(at, _)| (&name[..at], &name[at + 1..]));
        if let Some((_, column)) = splits().find(|(table, _)| is_own(table)) {
            return sheet.column(column).map(Some);
        }
        let mut tables = splits().map(|(table, _)| table).chain([name]);
        match tables.any(|table| position(others.iter().map(String::as_str), table).is_some()) {
            true => Ok(None),
            false => sheet.column(name).map(Some),
        }
    }

    /// Whether the target is given as a column of a table of this name, as it may be in a schema that
    /// was written for another copy of the file.
    fn names_table(&self, table: &str) -> bool {
        self.target
            .as_ref()
            .and_then(|it| it.strip_prefix(table))
            .is_some_and(|it| it.starts_with('.'))
    }
}
