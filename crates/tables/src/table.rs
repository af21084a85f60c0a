//! A table with typed columns, and reading one as a model needs it.

use rayon::prelude::*;
use ulearn_model::{
    Check, ColumnSchema, ColumnType, Condition, Conditions, Structure, TableSchema, canonical,
    printable,
};
use ulearn_task::{Diagnostic, Diagnostics};

use crate::inference::{Prior, Typist};
use crate::values::Values;
use crate::{Labelling, Schema, Sheet, Texts};

/// Columns of values, in the order of a model's schema.
#[derive(Clone, Debug)]
pub struct Table {
    /// What a model of it records.
    pub schema: TableSchema,
    /// The cells of each of the key's columns. There are none if the rows go by their numbers.
    pub keys: Vec<Texts>,
    pub(crate) rows: usize,
    /// A column that no model here needs may have been left unread.
    pub(crate) columns: Vec<Option<Values>>,
}

pub(crate) fn all<T>(results: Vec<Result<T, Diagnostic>>) -> Result<Vec<T>, Diagnostics> {
    let errors: Vec<Diagnostic> =
        results.iter().filter_map(|it| it.as_ref().err().cloned()).collect();
    if errors.is_empty() {
        Ok(results.into_iter().flatten().collect())
    } else {
        Err(Diagnostics(errors))
    }
}

pub(crate) fn check(sheet: &Sheet) -> Result<(), Diagnostic> {
    sheet.check_names()?;
    match u32::try_from(sheet.rows()) {
        Ok(_) => Ok(()),
        Err(_) => Err(Diagnostic::error(format!("`{}` has more than 4 billion rows", sheet.file))),
    }
}

pub(crate) fn key_cells(sheet: &Sheet, key: &[usize]) -> Vec<Texts> {
    key.iter()
        .map(|&column| sheet.columns[column].texts().iter().map(canonical).collect())
        .collect()
}

impl Table {
    /// Reads a sheet by a model's schema. Of its columns, only those at the positions `needed` must be
    /// there. What `stated` says of their spelling overrides the model's.
    pub fn for_model(
        sheet: &Sheet,
        schema: &TableSchema,
        needed: &[usize],
        stated: &Schema,
    ) -> Result<Table, Diagnostics> {
        check(sheet)?;
        let (typist, section) = (Typist::new(sheet), stated.section(sheet, &[]).ok().flatten());
        let read = |(at, column): (usize, &ColumnSchema)| {
            if !needed.contains(&at) {
                return Ok(None);
            }
            let found = sheet.column(&column.name).map_err(|error| Diagnostic {
                message: format!("{}, which the model needs", error.message),
                ..error
            })?;
            if let Some(other) = schema
                .columns
                .iter()
                .find(|it| it.name == sheet.names[found] && it.name != column.name)
            {
                let (file, name, other) = (&sheet.file, &column.name, &other.name);
                return Err(Diagnostic::error(printable(&format!(
                    "`{file}` has no column `{name}`, which the model needs and tells from `{other}`"
                ))));
            }
            let spelling = section.and_then(|section| section.types.get(&sheet.names[found]));
            let spelling = spelling
                .filter(|it| std::mem::discriminant(*it) == std::mem::discriminant(&column.kind));
            let prior = spelling
                .filter(|it| matches!(it, ColumnType::Number(Some(_)) | ColumnType::Date(Some(_))))
                .map_or(Prior::Learned(&column.kind), Prior::Stated);
            Ok(Some(typist.read(found, prior)?.values))
        };
        let columns =
            all(schema.columns.par_iter().enumerate().with_max_len(1).map(read).collect())?;
        let key: Vec<usize> = schema
            .key
            .iter()
            .map(|it| sheet.position(it))
            .collect::<Option<_>>()
            .unwrap_or_default();
        let schema = TableSchema { key: schema.key[..key.len()].to_vec(), ..schema.clone() };
        Ok(Table { schema, keys: key_cells(sheet, &key), rows: sheet.rows(), columns })
    }

    /// Spells truth values as a model does, since each format has its own: `true`, `yes` or `1`.
    pub fn respell(&mut self, model: &Structure<Conditions>) {
        let mut tested = vec![Vec::new(); self.columns.len()];
        for Condition { column, check, .. } in model.conditions().into_iter().flat_map(|it| &it.0) {
            if let Check::Is(category) = check {
                tested[*column].push(category.clone());
            }
        }
        for (values, tested) in self.columns.iter_mut().zip(tested) {
            values.iter_mut().for_each(|values| values.respell(&tested));
        }
    }

    /// The labels in the sheet that this table was read from, for a model that has these classes.
    pub fn labelling(&self, sheet: &Sheet, classes: &[String]) -> Result<Labelling, Diagnostic> {
        let column = sheet.column(&self.schema.target.name)?;
        Labelling::for_testing(
            sheet,
            &Typist::new(sheet),
            column,
            (&self.schema.target.kind, classes),
        )
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// A table of these rows alone, without their keys.
    pub fn select(&self, rows: &[usize]) -> Table {
        let columns = self.columns.par_iter().map(|column| Some(column.as_ref()?.select(rows)));
        Table {
            schema: self.schema.clone(),
            keys: Vec::new(),
            rows: rows.len(),
            columns: columns.collect(),
        }
    }

    /// A row's value in the column at this position, as text, unless it is missing.
    pub fn text(&self, row: usize, column: usize) -> Option<String> {
        match self.columns[column].as_ref()? {
            Values::Numbers(numbers) if numbers[row].is_nan() => None,
            Values::Numbers(numbers) => Some(self.schema.columns[column].kind.show(numbers[row])),
            Values::Categories { names, codes } => names.get(codes[row] as usize).cloned(),
        }
    }

    /// For each of `rows`, the position among them of the first with the same values.
    ///
    /// Where columns have so few values that rows agree by chance, equal rows are separate examples,
    /// and each is its own first. That does not hold if far more agree than chance would have it.
    pub fn copies(&self, rows: &[usize]) -> Vec<usize> {
        const SAMPLE: usize = 2000;
        const FEWEST: usize = 20;
        const MOST_CHANCE: f64 = 0.05;
        let columns = || self.columns.iter().flatten();
        let sample = Vec::from_iter(rows.iter().step_by(rows.len().div_ceil(SAMPLE).max(1)));
        let agreement = |values: &Values| {
            let mut words = Vec::from_iter(sample.iter().map(|&&row| values.word(row)));
            words.sort_unstable();
            let pairs: usize = words.chunk_by(u64::eq).map(|run| run.len() * run.len()).sum();
            pairs as f64 / (words.len() * words.len()) as f64
        };
        let mut firsts = hashbrown::HashTable::<usize>::with_capacity(rows.len());
        let hasher = hashbrown::DefaultHashBuilder::default();
        let hash = |at: usize| {
            use std::hash::{BuildHasher, Hasher};
            let mut state = hasher.build_hasher();
            columns().for_each(|values| state.write_u64(values.word(rows[at])));
            state.finish()
        };
        let first_of = |at: usize| {
            let is_same =
                |&other: &usize| columns().all(|it| it.word(rows[at]) == it.word(rows[other]));
            *firsts.entry(hash(at), is_same, |&other| hash(other)).or_insert(at).get()
        };
        // How many others each row would agree with, and so what share would repeat an earlier one.
        let others = columns().map(agreement).product::<f64>() * rows.len() as f64;
        let by_chance = 1.0 + libm::expm1(-others) / others;
        let firsts = Vec::from_iter((0..rows.len()).map(first_of));
        let different = firsts.iter().enumerate().filter(|(at, first)| at == *first).count();
        let repeated = 1.0 - different as f64 / rows.len() as f64;
        match others <= MOST_CHANCE || repeated > 2.0 * by_chance {
            true if different >= FEWEST => firsts,
            _ => (0..rows.len()).collect(),
        }
    }
}
