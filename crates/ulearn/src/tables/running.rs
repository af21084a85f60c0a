//! Running a model on a table.

use std::fmt::Write;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use serde::Serialize;
use ulearn_model::{self as inner, printable};
use ulearn_syntax::Cancel;
use ulearn_tables::{self as tables, Cells, Engine};
use ulearn_task::{self as task, Mention, counted};

use super::word;
use crate::learned::as_map;
use crate::models::plain;
use crate::{
    Diagnostic, Error, Forecast, Forecasts, Frame, Measured, Model, Result, Step, Table, Task,
};

/// How a model does on a table's labelled rows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TestedRows {
    /// The measures.
    #[serde(flatten)]
    pub measured: Measured,
    /// What the user should know.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

/// Why one row gets its prediction.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explained {
    /// The row's number, from 1.
    pub row: usize,
    /// Its class or number, as text.
    pub prediction: String,
    /// Each class, with its probability.
    #[serde(serialize_with = "as_map")]
    pub probabilities: Vec<(String, f64)>,
    /// The steps that lead there.
    pub reasons: Vec<Step>,
    /// Each column that those steps read, with the row's value in it unless that is missing.
    #[serde(serialize_with = "as_map")]
    pub values: Vec<(String, Option<String>)>,
}

/// The key's columns, or else `row`.
fn keys(table: &tables::Table) -> Frame {
    let mut frame = Frame::default();
    for (name, cells) in table.schema.key.iter().zip(&table.keys) {
        frame.push(name.clone(), plain(cells.clone(), cells.iter()));
    }
    if table.keys.is_empty() {
        frame.push("row".to_owned(), Cells::Integers((1..=table.rows() as i64).collect()));
    }
    frame
}

/// By the column engine, or by the plain resolver if the clauses have been edited beyond it.
fn forecasts(
    model: &Model,
    table: &tables::Table,
    rows: &[usize],
    cancel: &Cancel,
) -> Result<Vec<inner::Forecast>> {
    if let Ok(model) = model.structure() {
        return Ok(Engine(table).forecasts(&model.structure, rows));
    }
    let background = table.background(&table.schema.mentioned(&model.inner().theory.clauses), rows);
    let inputs = Vec::from_iter(rows.iter().map(|&row| vec![tables::Table::row_term(row)]));
    let proofs = model.inner().prove(&background, &inputs, true, cancel)?.into_iter().zip(rows);
    let fault = |row: usize, why| {
        Error::input(format!("the model gives row {} no prediction: {why}", row + 1))
    };
    proofs.map(|(proof, &row)| proof.forecast.map_err(|why| fault(row, why))).collect()
}

impl Table {
    /// The columns that a model reads, with its types.
    fn read_for(&self, model: &Model) -> Result<tables::Table> {
        let schema = model.schema()?;
        let needed = match model.structure() {
            Ok(structure) => structure.used_columns(),
            Err(_) => schema.mentioned(&model.inner().theory.clauses),
        };
        self.read_columns(model, &needed)
    }

    fn read_columns(&self, model: &Model, columns: &[usize]) -> Result<tables::Table> {
        let mut table =
            tables::Table::for_model(&self.0.sheet, model.schema()?, columns, &self.0.schema)?;
        model.structure().iter().for_each(|it| table.respell(&it.structure));
        Ok(table)
    }

    /// What the user should know about reading this table for a model.
    fn remarks(&self, model: &Model, table: &tables::Table) -> Vec<task::Diagnostic> {
        let strange = model
            .structure()
            .iter()
            .flat_map(|it| Engine(table).strangers(&it.structure))
            .collect::<Vec<_>>();
        let warn = |column: usize| {
            let name = printable(&table.schema.columns[column].name);
            task::Diagnostic::warning(format!(
                "the column `{name}` has none of the values that the model tests it for"
            ))
        };
        let others = self.0.others.first().map(|other| {
            let others = task::listing(self.0.others.iter().map(|it| printable(it)));
            let instead = Mention::Target.with(word(&format!("{other}.{}", model.target())));
            let name = printable(self.name());
            task::Diagnostic::warning(format!(
                "the rows of `{name}` are used, and not those of {others}"
            ))
            .help(format!("`{instead}` takes that table instead"))
        });
        let shortened =
            model.structure().ok().and_then(|it| Engine(table).shortened_code(&it.structure));
        let shortened = shortened.map(|(column, code)| {
            let (name, short) = (&table.schema.columns[column].name, code.trim_start_matches('0'));
            task::Diagnostic::warning(printable(&format!(
                "the column `{name}` has `{short}`, which is not the `{code}` that the model tests it for"
            )))
            .help("if a spreadsheet dropped its zeros, save the column as text".to_owned())
        });
        let notes = self.0.sheet.notes.iter().cloned().chain(others).chain(shortened);
        notes.chain(strange.into_iter().map(warn)).collect()
    }

    /// What a model says of each row. Columns are matched by name, in any order, and read with the
    /// model's types. Only those that it uses need be there.
    pub fn predict(&self, model: &Model) -> Result<Forecasts> {
        self.limits().run(|call| {
            let table = self.read_for(model)?;
            let all = forecasts(model, &table, &Vec::from_iter(0..table.rows()), call.cancel)?;
            let warnings = call.warnings(self.remarks(model, &table));
            Ok(Forecasts { model: model.clone(), keys: keys(&table), all, warnings })
        })
    }

    /// Scores a model on the rows that have a value in its target column.
    pub fn test(&self, model: &Model) -> Result<TestedRows> {
        self.limits().run(|call| {
            let table = self.read_for(model)?;
            let tables::Labelling { labels, classes, examples } =
                table.labelling(&self.0.sheet, model.classes())?;
            let (mut notes, target) = (self.remarks(model, &table), printable(model.target()));
            if examples.is_empty() {
                return Err(Error::input(format!("no row has a value of `{target}` to test on")));
            } else if examples.len() < table.rows() {
                let rows = counted((table.rows() - examples.len()) as u64, "row");
                notes.push(task::Diagnostic::warning(format!(
                    "{rows} with no value of `{target}` left out"
                )));
            }
            if let new @ [_, ..] = &classes[model.classes().len()..] {
                let new = task::listing(new.iter().map(|class| printable(class)));
                notes.push(task::Diagnostic::warning(format!(
                    "the model never saw {new} as a value of `{target}`"
                )));
            }
            let said = forecasts(model, &table, &examples, call.cancel)?;
            let measured = Measured::of(&labels.select(&examples), &said, &classes);
            Ok(TestedRows { measured, warnings: call.warnings(notes) })
        })
    }

    /// The number, from 1, of the row that has this key. Several columns' values are parted by commas.
    /// If the model's table has no key, it is the row's own number.
    pub fn row_of(&self, model: &Model, key: &str) -> Result<usize> {
        self.limits().run(|_| {
            let keys = keys(&self.read_columns(model, &[])?);
            let own = |row| {
                Vec::from_iter((0..keys.names().len()).map(|it| keys.text(row, it))).join(",")
            };
            let found = (0..keys.rows()).find(|&row| own(row) == inner::canonical(key.trim()));
            found.map(|row| row + 1).ok_or_else(|| {
                let message =
                    printable(&format!("no row has `{key}` as its `{}`", keys.names().join(",")));
                let help = format!("`{}` takes a row by its number", Mention::Row.with("N"));
                task::Diagnostic::error(message).help(help).into()
            })
        })
    }

    /// Says why a model gives the row with this number, from 1, its prediction.
    pub fn explain(&self, model: &Model, row: usize) -> Result<Explained> {
        self.limits().run(|_| {
            let (structure, table) = (model.structure()?, self.read_for(model)?);
            let at = row.checked_sub(1).filter(|at| *at < table.rows()).ok_or_else(|| {
                Error::input(format!("there is no row {row}: they run from 1 to {}", table.rows()))
            })?;
            let holds = |conditions: &inner::Conditions| Engine(&table).test(conditions)(at);
            let (forecast, reasons) =
                (structure.structure.forecast(holds), structure.reasons(holds));
            let read: IndexSet<usize> =
                reasons.iter().flat_map(|it| &it.columns).copied().collect();
            let value =
                |column: usize| (table.schema.columns[column].name.clone(), table.text(at, column));
            Ok(Explained {
                row,
                prediction: Forecast::new(&forecast, model).prediction.to_string(),
                probabilities: model
                    .classes()
                    .iter()
                    .cloned()
                    .zip(forecast.probabilities)
                    .collect(),
                values: read.into_iter().map(value).collect(),
                reasons,
            })
        })
    }

    /// A table with the key or `row`, and a column of 1 and 0 for each condition that a model has.
    pub fn features(&self, model: &Model) -> Result<Frame> {
        self.limits().run(|_| {
            let (structure, table) = (model.structure()?, self.read_for(model)?);
            let conditions =
                structure.structure.conditions().into_iter().filter(|it| !it.0.is_empty());
            let named: IndexMap<String, _> =
                conditions.map(|it| (structure.phrase(it), it)).collect();
            let column = |conditions: &&inner::Conditions| {
                Cells::Integers(
                    (0..table.rows()).map(Engine(&table).test(conditions)).map(i64::from).collect(),
                )
            };
            let columns =
                Vec::from_par_iter(Vec::from_iter(named.values()).into_par_iter().map(column));
            let mut frame = keys(&table);
            named.into_keys().zip(columns).for_each(|(name, cells)| frame.push(name, cells));
            Ok(frame)
        })
    }

    /// The table as a Prolog task for proving and exporting: a column is a predicate from a row's
    /// number to its value. With a model it has the columns that the model can read, with its types.
    pub fn to_task(&self, model: Option<&Model>) -> Result<Task> {
        let text = self.limits().run(|_| {
            let read;
            let (table, columns) = match model {
                Some(model) => {
                    let (schema, sheet) = (model.schema()?, &self.0.sheet);
                    let used = schema.mentioned(&model.inner().theory.clauses);
                    let is_there = |&at: &usize| {
                        used.contains(&at) || sheet.position(&schema.columns[at].name).is_some()
                    };
                    let columns = Vec::from_iter((0..schema.columns.len()).filter(is_there));
                    read = self.read_columns(model, &columns)?;
                    (&read, columns)
                }
                None => {
                    let table = &self.described()?.table;
                    (table, (0..table.schema.columns.len()).collect())
                }
            };
            let (mut text, rows) = (String::new(), Vec::from_iter(0..table.rows()));
            for column in columns {
                let mut facts = table.facts(column, &rows).peekable();
                if facts.peek().is_none() {
                    let predicate =
                        ulearn_syntax::Predicate::new(table.schema.columns[column].predicate(), 2);
                    let _ = writeln!(text, ":- dynamic({predicate}).");
                }
                text.extend(facts.map(|fact| format!("{fact}.\n")));
            }
            Ok(text)
        })?;
        let builder = self.0.session.as_ref().map_or_else(Task::builder, |session| session.task());
        builder.unchecked().set("bound", self.0.settings.bound).text(text).build()
    }
}
