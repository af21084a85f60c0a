//! Reading sheets as a model needs them.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use ulearn_model::{ColumnSchema, ColumnType, Reference, Summary, TableSchema, printable};
use ulearn_syntax::Cancel;
use ulearn_task::{Diagnostic, Diagnostics};

use crate::database::{Database, Held, Link};
use crate::inference::{Prior, Typist};
use crate::keys::Keys;
use crate::sheet::{position, unknown};
use crate::table::{all, check, key_cells};
use crate::values::Column;
use crate::{Section, Sheet, Sheets, Table};

/// What a model needs of some tables.
pub struct Needs<'a> {
    /// The model's schema.
    pub schema: &'a TableSchema,
    /// The predicates that it reads. Only their columns and references need be there.
    pub read: IndexSet<&'a str>,
    /// The categories that it tests for, by predicate.
    pub categories: IndexMap<&'a str, Vec<&'a str>>,
    /// Whether training rows' labels are hidden, as they must be where they are all being predicted.
    pub hides_labels: bool,
}

/// One sheet, with what the user says of its spelling.
struct Source<'a> {
    sheet: &'a Sheet,
    section: Option<&'a Section>,
}

impl<'a> Source<'a> {
    /// A column's position, and what is known of its type. `peers` are the model's other columns of this table.
    fn find<'c>(
        &self,
        column: &'c ColumnSchema,
        peers: &[ColumnSchema],
    ) -> Result<(usize, Prior<'c>), Diagnostic>
    where
        'a: 'c,
    {
        let sheet = self.sheet;
        let found = sheet.column(&column.name).map_err(|error| Diagnostic {
            message: format!("{}, which the model needs", error.message),
            ..error
        })?;
        if let Some(other) =
            peers.iter().find(|it| it.name == sheet.names[found] && it.name != column.name)
        {
            let (file, name, other) = (&sheet.file, &column.name, &other.name);
            return Err(Diagnostic::error(printable(&format!(
                "`{file}` has no column `{name}`, which the model needs and tells from `{other}`"
            ))));
        }
        let spelling = self.section.and_then(|section| section.types.get(&sheet.names[found]));
        let spelling = spelling
            .filter(|it| std::mem::discriminant(*it) == std::mem::discriminant(&column.kind));
        let spelling = spelling
            .filter(|it| matches!(it, ColumnType::Number(Some(_)) | ColumnType::Date(Some(_))));
        Ok((found, spelling.map_or(Prior::Learned(&column.kind), Prior::Stated)))
    }

    fn columns(&self, columns: &[ColumnSchema], needs: &Needs) -> Result<Vec<Column>, Diagnostics> {
        let typist = Typist::new(self.sheet);
        let read = |column: &ColumnSchema| {
            if !column.is_stored() || !needs.read.contains(column.predicate()) {
                return Ok(None);
            }
            let (found, prior) = self.find(column, columns)?;
            let mut values = typist.read(found, prior)?.values;
            // Each format has its own way to spell truth values: `true`, `yes` or `1`.
            needs
                .categories
                .get(column.predicate())
                .iter()
                .for_each(|tested| values.respell(tested));
            Ok(Some(Arc::new(values)))
        };
        all(columns.par_iter().with_max_len(1).map(read).collect())
    }

    fn keys(&self, columns: &[ColumnSchema]) -> Result<Keys<'a>, Diagnostic> {
        Keys::new(
            self.sheet,
            columns.iter().map(|it| self.find(it, &[])).collect::<Result<Vec<_>, _>>()?,
        )
    }
}

impl Needs<'_> {
    /// Whether the table at this position in the model's database is needed.
    pub fn has_table(&self, table: usize) -> bool {
        let database = &self.schema.database;
        let is_used = |it: &Reference| {
            self.read.contains(it.predicate.as_str()) && [it.table, it.parent].contains(&table)
        };
        database.references.iter().any(is_used)
            || database.tables[table].columns.iter().any(|it| self.read.contains(it.predicate()))
    }
}

impl Table {
    /// Reads sheets by a model's schema, but for its features. What their own schema says of
    /// their spelling overrides the model's. Also gives what the user should know.
    pub fn for_model(
        sheets: &Sheets,
        needs: &Needs,
        cancel: &Cancel,
    ) -> Result<(Table, Vec<Diagnostic>), Diagnostics> {
        let (schema, own, mut notes) = (needs.schema, &sheets.all[0], sheets.all[0].notes.clone());
        let is_alone = sheets.all.len() + sheets.unread.len() == 1;
        let source = |sheet| {
            check(sheet).map(|()| Source { sheet, section: sheets.schema.section(sheet, is_alone) })
        };
        let columns = source(own)?.columns(&schema.columns, needs)?;
        let key: Vec<usize> =
            schema.key.iter().map(|it| own.position(it)).collect::<Option<_>>().unwrap_or_default();

        // A table may have had one row for each parent by chance. That matters only to its values.
        let is_single =
            |table| schema.database.references.iter().any(|it| it.table == table && it.is_single);
        let features = schema.columns.iter().filter_map(|column| column.feature.as_ref());
        let values =
            features.filter(|it| matches!(it.summary, Summary::Value(_))).flat_map(|it| &it.path);
        let (mut sources, mut held) = (Vec::new(), Vec::new());
        for (table, related) in schema.database.tables.iter().enumerate() {
            let names = sheets.all.iter().map(|sheet| sheet.name.as_str());
            let found = match position(names.clone(), &related.name) {
                _ if table == 0 => Some(source(own)?),
                _ if !needs.has_table(table) => None,
                Some(at) => Some(source(&sheets.all[at])?),
                None => {
                    return Err(unknown(
                        format!("the model needs the table `{}`", related.name),
                        &related.name,
                        names,
                    )
                    .into());
                }
            };
            notes.extend(
                found.iter().filter(|_| table > 0).flat_map(|it| it.sheet.notes.iter().cloned()),
            );
            if let Some(Source { sheet, .. }) =
                found.as_ref().filter(|_| table > 0 && !is_single(table))
            {
                // A row that is there twice would be counted twice.
                let key =
                    related.key.iter().map(|name| Some((sheet.position(name)?, Prior::Unknown)));
                Keys::new(sheet, key.collect::<Option<Vec<_>>>().unwrap_or_default())?.check()?;
            }
            held.push(match &found {
                Some(source) => Held::new(
                    source.sheet.rows(),
                    source.columns(&related.columns, needs)?,
                    Vec::new(),
                ),
                None => Held::new(0, vec![None; related.columns.len()], Vec::new()),
            });
            sources.push(found);
        }
        let mut links: Vec<Option<Link>> = Vec::new();
        for (at, reference) in schema.database.references.iter().enumerate() {
            let ends = sources[reference.table].as_ref().zip(sources[reference.parent].as_ref());
            let Some((child, parent)) =
                ends.filter(|_| needs.read.contains(reference.predicate.as_str()))
            else {
                links.push(None);
                continue;
            };
            let (key, referring) = (parent.keys(&reference.key)?, child.keys(&reference.columns)?);
            key.check()?;
            if values.clone().any(|hop| hop.back && hop.reference == at) {
                let help = "the model reads one row of it for each; learn again from these tables";
                referring.check().map_err(|error| error.help(help.to_owned()))?;
            }
            let (link, note) = key.link(&referring);
            links.push(Some(link));
            notes.extend(note);
        }

        let database = Database::new(schema.database.clone(), held, links);
        let mut table = Table {
            schema: TableSchema { key: schema.key[..key.len()].to_vec(), ..schema.clone() },
            keys: key_cells(own, &key),
            rows: own.rows(),
            columns,
            database: if needs.hides_labels { database.showing([]) } else { database },
            times: None,
        };
        if let Some(column) = schema
            .all_columns()
            .find(|it| it.clause.is_some() && needs.read.contains(it.predicate()))
        {
            let message =
                printable(&format!("the model needs the Prolog that gives `{}`", column.name));
            let lacking = || {
                Diagnostic::error(message).help("put its `.pl` file beside the tables".to_owned())
            };
            sheets.knowledge.as_ref().ok_or_else(lacking)?.fill(&mut table, &needs.read, cancel)?;
        }
        Ok((table, notes))
    }
}
