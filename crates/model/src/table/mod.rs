//! Models of a table: the columns that they read, their conditions, and their SQL and words.

mod category;
mod condition;
mod reasons;
mod sql;
mod sql_values;
mod words;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ulearn_syntax::{Clause, Term};

pub use category::{MISSING, MISSING_NUMBER, TRUTHS, canonical, category_term, category_text};
pub use condition::{Check, Comparison, Condition, Conditions};
pub use reasons::Step;
pub use sql::{SqlDialect, result_names};
pub use words::{Line, printable};

use crate::{Body, Form, Structure, Target};

/// The character between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// As in 1,234.5.
    Point,
    /// As in 1.234,5.
    Comma,
}

/// How a column's cells are read. It is displayed as `schema.toml` spells it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum ColumnType {
    /// Numbers, with their decimal mark if it is known to need stating.
    Number(Option<DecimalMark>),
    /// Moments, as seconds since 1970 in UTC, with their `strftime` format unless it is ISO 8601.
    Date(Option<String>),
    /// Values that are only ever equal or not.
    Category,
    /// Free text, from which nothing is learned.
    Text,
}

impl fmt::Display for ColumnType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            ColumnType::Number(None) => "number",
            ColumnType::Number(Some(DecimalMark::Point)) => "number 1,234.5",
            ColumnType::Number(Some(DecimalMark::Comma)) => "number 1.234,5",
            ColumnType::Date(None) => "date",
            ColumnType::Date(Some(format)) => return write!(f, "date {format}"),
            ColumnType::Category => "category",
            ColumnType::Text => "text",
        })
    }
}

impl FromStr for ColumnType {
    type Err = String;

    fn from_str(text: &str) -> Result<ColumnType, String> {
        use ColumnType::{Category, Date, Number, Text};
        let marks = [None, Some(DecimalMark::Point), Some(DecimalMark::Comma)];
        let mut fixed = marks.map(Number).into_iter().chain([Date(None), Category, Text]);
        let dated = text.strip_prefix("date ").map(|format| Date(Some(format.trim().to_owned())));
        fixed.find(|known| known.to_string() == text).or(dated).ok_or_else(|| {
            format!(
                "`{text}` is no type: expected `number`, `number 1,234.5`, `number 1.234,5`, `category`, `text`, `date`, or `date` and a format"
            )
        })
    }
}

impl TryFrom<String> for ColumnType {
    type Error = String;

    fn try_from(text: String) -> Result<ColumnType, String> {
        text.parse()
    }
}

impl From<ColumnType> for String {
    fn from(kind: ColumnType) -> String {
        kind.to_string()
    }
}

/// A column that a model may read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColumnSchema {
    /// Its name in the table.
    pub name: String,
    /// How its cells are read.
    #[serde(rename = "type")]
    pub kind: ColumnType,
    /// The name of its predicate, if that is not its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub predicate: Option<String>,
}

impl ColumnSchema {
    /// The name of the predicate from a row's number to its value in this column.
    pub fn predicate(&self) -> &str {
        self.predicate.as_deref().unwrap_or(&self.name)
    }
}

/// What a model knows of its table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableSchema {
    /// The table's name.
    pub name: String,
    /// The columns that name a row.
    pub key: Vec<String>,
    /// The column that is predicted.
    pub target: ColumnSchema,
    /// The columns from which it may be predicted.
    pub columns: Vec<ColumnSchema>,
}

impl TableSchema {
    /// The predicate from a row's number to its prediction.
    pub fn target(&self) -> Target {
        let name = self.target.predicate().to_owned();
        Target { name, arity: 2, dependent: 2, suffix: String::new() }
    }

    /// The positions of the columns whose predicates these clauses mention.
    pub fn mentioned(&self, clauses: &[Clause]) -> Vec<usize> {
        let terms = clauses.iter().flat_map(|clause| &clause.body).flat_map(Term::subterms);
        let names: hashbrown::HashSet<&str> = terms.filter_map(|it| Some(it.parts()?.0)).collect();
        (0..self.columns.len()).filter(|&at| names.contains(self.columns[at].predicate())).collect()
    }
}

/// A model whose conditions are all on the columns of one table.
#[derive(Clone, Debug, PartialEq)]
pub struct TableModel {
    /// The table.
    pub schema: TableSchema,
    /// The classes, of which a model of numbers has none.
    pub classes: Vec<String>,
    /// The model.
    pub structure: Structure<Conditions>,
}

impl TableModel {
    /// The model as a logic program over the columns' predicates.
    pub fn clauses(&self) -> Vec<Clause> {
        let classes: Vec<Term> = self.classes.iter().map(|class| category_term(class)).collect();
        let bodies = self.structure.map(|conditions| conditions.body(&self.schema));
        bodies.clauses(&self.schema.target(), &classes)
    }

    /// The model that these clauses state, unless they have been edited into some other program.
    pub fn read(form: Form, schema: &TableSchema, clauses: &[Clause]) -> Option<TableModel> {
        let target = schema.target();
        let bodies: Structure<Body> = Structure::read(form, &target, clauses)?;
        let structure = bodies.try_map(|body| Conditions::read(body, schema).ok_or(())).ok()?;
        let classes = target.classes(clauses).iter().map(category_text).collect::<Option<_>>()?;
        Some(TableModel { schema: schema.clone(), classes, structure })
    }

    /// The number of tests on values in the whole model.
    pub fn size(&self) -> usize {
        self.structure.conditions().iter().map(|conditions| conditions.0.len()).sum()
    }

    /// The positions of the columns that it reads, in rising order.
    pub fn used_columns(&self) -> Vec<usize> {
        let conditions = self.structure.conditions().into_iter().flat_map(|all| &all.0);
        let used: std::collections::BTreeSet<usize> = conditions.map(|one| one.column).collect();
        used.into_iter().collect()
    }
}
