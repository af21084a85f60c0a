//! What is in force for a table: its schema, and the modes that say what a model may test.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;
use toml_writer::{ToTomlKey, ToTomlValue};
use ulearn_tables::{Kind, Section};

use crate::{Diagnostic, Result, Table, Term};

/// A table's schema with everything filled in. It shows as a `schema.toml`, in which what was
/// inferred is marked.
#[derive(Clone, Debug, Serialize)]
pub struct SchemaInForce {
    target: Option<String>,
    kind: Option<Kind>,
    positive: Option<String>,
    ignore: Vec<String>,
    tables: IndexMap<String, Described>,
    #[serde(skip)]
    text: String,
    /// What the user should know about how the table is read.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize)]
struct Described {
    rows: usize,
    #[serde(flatten)]
    section: Section,
}

impl fmt::Display for SchemaInForce {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn line(key: &str, value: impl ToTomlValue, is_inferred: bool) -> String {
    format!(
        "{} = {}{}\n",
        key.to_toml_key(),
        value.to_toml_value(),
        if is_inferred { "  # inferred" } else { "" }
    )
}

impl Table {
    /// The schema by which it is read for learning.
    pub fn schema(&self) -> Result<SchemaInForce> {
        self.limits().run(|call| {
            let (described, given, name) = (self.described()?, &self.0.schema, self.name());
            let (section, labelling) = (&described.section, described.labelling.as_ref());
            let qualified = |column: &String| format!("{name}.{column}");
            let target = labelling.map(|_| qualified(&described.table.schema.target.name));
            let kind = labelling.map(|labelling| labelling.kind());
            let positive = labelling
                .and_then(|it| it.classes.get(1).filter(|_| it.classes.len() == 2))
                .cloned();
            let ignore = Vec::from_iter(described.ignored.iter().map(qualified));

            let mut text = String::from_iter(target.iter().map(|it| line("target", it, false)));
            let word = |kind| if kind == Kind::Classes { "classes" } else { "number" };
            text.extend(kind.map(|kind| line("kind", word(kind), given.kind.is_none())));
            text.extend(positive.iter().map(|it| line("positive", it, given.positive.is_none())));
            text += &line("ignore", &ignore, false);
            text += &format!(
                "\n[tables.{}]  # {}\n",
                name.to_toml_key(),
                ulearn_task::counted(self.rows() as u64, "row")
            );
            text.extend(
                section.key.iter().map(|it| line("key", it, described.stated.key.is_none())),
            );
            text.extend(section.time.iter().map(|it| line("time", it, false)));
            for (heading, lines) in [
                (
                    "references",
                    Vec::from_iter(
                        section.references.iter().map(|(from, to)| line(from, to, false)),
                    ),
                ),
                (
                    "types",
                    Vec::from_iter(section.types.iter().map(|(column, kind)| {
                        line(column, kind.to_string(), !described.stated.types.contains_key(column))
                    })),
                ),
            ] {
                if !lines.is_empty() {
                    text +=
                        &format!("\n[tables.{}.{heading}]\n{}", name.to_toml_key(), lines.concat());
                }
            }
            let tables =
                [(name.to_owned(), Described { rows: self.rows(), section: section.clone() })]
                    .into();
            let warnings = call.warnings(described.notes.iter().cloned());
            Ok(SchemaInForce { target, kind, positive, ignore, tables, text, warnings })
        })
    }

    /// The scheme of its head mode, if it has a target, and those of its body modes.
    pub fn modes(&self) -> Result<(Option<Term>, Vec<Term>)> {
        self.limits().run(|_| {
            let described = self.described()?;
            let (head, bodies) = described.table.modes();
            Ok((
                described.labelling.as_ref().map(|_| Term(head)),
                bodies.into_iter().map(Term).collect(),
            ))
        })
    }
}
