//! Finding and reading a table.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ulearn_formats::{Format, Reading};
use ulearn_tables::{Schema, Sheet};
use ulearn_task::{self as task, Diagnostic, Mention, Setting, Settings, listing};

use super::{Loaded, Table};
use crate::control::{Limits, limit_options};
use crate::{Error, Model, Result, Session};

/// The name of the schema that a folder of tables may have.
const SCHEMA_FILE: &str = "schema.toml";
/// The folds into which validation divides a table's rows, unless the setting says otherwise.
const INNER_FOLDS: usize = 5;

/// Gathers the parts of a [`Table`].
#[derive(Clone, Debug, Default)]
#[must_use = "nothing is read until `build` is called"]
pub struct TableBuilder {
    paths: Vec<PathBuf>,
    schema: Option<PathBuf>,
    target: Option<String>,
    ignored: Vec<String>,
    /// The name of a model's table.
    wanted: Option<String>,
    settings: Vec<(String, String)>,
    encoding: Option<String>,
    limits: Limits,
}

/// A table that has not been read yet.
struct Listed {
    path: PathBuf,
    format: Format,
    name: String,
}

fn unreadable(path: &Path, cause: std::io::Error) -> Error {
    Error::input(format!("cannot read `{}`: {cause}", path.display()))
}

/// The files of tables in a folder, by name. Hidden ones, and Excel's own lock files, are left out.
fn tables_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
    let shown =
        entries.iter().filter(|it| !it.file_name().to_string_lossy().starts_with(['.', '~']));
    let mut paths: Vec<PathBuf> =
        shown.map(|it| it.path()).filter(|it| Format::of(it).is_some()).collect();
    paths.sort();
    Ok(paths)
}

impl TableBuilder {
    pub(crate) fn within(session: &Session) -> Self {
        let limits = Limits { session: Some(session.clone()), ..Limits::default() };
        TableBuilder { limits, ..TableBuilder::default() }
    }

    /// Adds a file, or a folder of them with perhaps a `schema.toml`. A file whose name does not tell
    /// its format is read as CSV. Of several tables, the one that has the target is used.
    pub fn path(mut self, path: impl AsRef<Path>) -> Self {
        self.paths.push(path.as_ref().to_owned());
        self
    }

    /// Names the column to predict, as `COLUMN` or `TABLE.COLUMN`, whatever the schema says.
    pub fn target(self, column: &str) -> Self {
        TableBuilder { target: Some(column.to_owned()), ..self }
    }

    /// Reads the schema from this file.
    pub fn schema(self, path: impl AsRef<Path>) -> Self {
        TableBuilder { schema: Some(path.as_ref().to_owned()), ..self }
    }

    /// Keeps a column from being learned from, as well as any that the schema names.
    pub fn ignore(mut self, column: &str) -> Self {
        self.ignored.push(column.to_owned());
        self
    }

    /// Of several tables, takes the one that has the name of a model's.
    pub fn for_model(self, model: &Model) -> Self {
        TableBuilder { wanted: model.table().map(str::to_owned), ..self }
    }

    /// Gives a setting, such as `objective`, `conditions` or `seed`.
    pub fn set(mut self, name: &str, value: impl Display) -> Self {
        self.settings.push((name.to_owned(), value.to_string()));
        self
    }

    /// Names the encoding of a file of text, such as `windows-1252`. The default is UTF-8.
    pub fn encoding(self, name: &str) -> Self {
        TableBuilder { encoding: Some(name.to_owned()), ..self }
    }

    limit_options!("[`build`](Self::build) then fails. It has no hold on the table.");

    /// Whether what has been given means a table rather than a Prolog task: there is a target or a
    /// schema, a file of a table's format, or a folder that has tables and no Prolog task.
    pub fn is_table(&self) -> bool {
        let is_table = |path: &PathBuf| match path.is_dir() {
            true if path.join(SCHEMA_FILE).is_file() => true,
            true => tables_in(path).is_ok_and(|it| !it.is_empty()) && !task::holds_prolog(path),
            false => Format::of(path).is_some(),
        };
        let is_described =
            self.target.is_some() || self.schema.is_some() || !self.ignored.is_empty();
        is_described || self.paths.iter().any(is_table)
    }

    /// Reads the table and its schema.
    ///
    /// # Errors
    ///
    /// Fails if a file cannot be read or holds no table, if a row is ragged, if a setting is wrong, or
    /// if it is not clear which of several tables is meant.
    pub fn build(self) -> Result<Table> {
        self.limits.run(|call| {
            let mut settings = Settings { innerfolds: INNER_FOLDS, ..Settings::default() };
            self.settings.iter().try_for_each(|(name, value)| settings.set(name, value))?;
            let stated =
                self.settings.iter().filter_map(|(name, _)| Some(Setting::named(name)?.name));
            let beside =
                self.paths.iter().map(|path| path.join(SCHEMA_FILE)).find(|it| it.is_file());
            let file = self.schema.clone().or(beside);
            let mut schema = file.as_deref().map(read_schema).transpose()?.unwrap_or_default();
            if let Some(target) = &self.target {
                // What is said of another target does not hold of this one.
                let column = |name: &str| name.rsplit('.').next().map(str::to_lowercase);
                if schema.target.as_ref().is_some_and(|old| column(old) != column(target)) {
                    (schema.kind, schema.positive) = (None, None);
                }
                schema.target = Some(target.clone());
            }
            schema.ignore.extend(self.ignored.iter().cloned());

            let listed = self.listed()?;
            let encoding = task::encoding(self.encoding.as_deref())?;
            let read = |it: &Listed| {
                it.format.read(&it.path, &it.name, Reading { encoding, cancel: call.cancel })
            };
            let (at, target, sheet) = self.choose(&listed, &schema, read)?;
            let others = listed.iter().enumerate().filter(|(other, _)| *other != at);
            let files = listed.iter().map(|it| &it.path).chain(&file).flat_map(std::path::absolute);
            Ok(Table(Arc::new(Loaded {
                sheet,
                others: others.map(|(_, it)| it.name.clone()).collect(),
                target,
                schema,
                settings,
                stated: stated.collect(),
                files: indexmap::IndexSet::<PathBuf>::from_iter(files).into_iter().collect(),
                session: self.limits.session.clone(),
                described: OnceLock::new(),
            })))
        })
    }

    fn listed(&self) -> Result<Vec<Listed>> {
        let mut listed = Vec::new();
        for given in &self.paths {
            let is_folder = fs::metadata(given).map_err(|it| unreadable(given, it))?.is_dir();
            if given.extension().is_some_and(|it| it.eq_ignore_ascii_case("pl")) {
                return Err(Error::input(format!(
                    "`{}` is Prolog, and cannot be read as a table",
                    given.display()
                )));
            }
            let paths = if is_folder {
                tables_in(given).map_err(|it| unreadable(given, it))?
            } else {
                vec![given.clone()]
            };
            for path in paths {
                let format = Format::of(&path).unwrap_or(Format::Csv);
                listed.extend(format.tables(&path)?.into_iter().map(|name| Listed {
                    path: path.clone(),
                    format,
                    name,
                }));
            }
        }
        match listed.is_empty() {
            true => Err(Error::input(format!(
                "there is no table in {}",
                listing(self.paths.iter().map(|it| it.display()))
            ))),
            false => Ok(listed),
        }
    }

    /// The position of the table that is meant, the name of its target, and its cells.
    fn choose(
        &self,
        listed: &[Listed],
        schema: &Schema,
        read: impl Fn(&Listed) -> Result<Sheet, Diagnostic>,
    ) -> Result<(usize, Option<String>, Sheet)> {
        let names = listed.iter().map(|it| it.name.as_str());
        let wanted = names.clone().position(|name| Some(name) == self.wanted.as_deref());
        let found = match (listed, schema.target_in(names.clone())) {
            ([_], _) => Some((0, schema.target.as_deref())),
            (_, Some((at, column))) => Some((at, Some(column))),
            _ => wanted.map(|at| (at, schema.target.as_deref())),
        };
        if let Some((at, target)) = found {
            return Ok((at, target.map(str::to_owned), read(&listed[at])?));
        }
        // A folder often holds other tables, such as predictions, that are no concern of the model's.
        let has_target = |(at, it): (usize, &Listed)| {
            let sheet = (schema.target.as_ref())
                .and_then(|name| read(it).ok().filter(|it| it.position(name).is_some()));
            Some((at, schema.target.clone(), sheet?))
        };
        let mut having = listed.iter().enumerate().filter_map(has_target);
        let first = having.next();
        if first.is_none() && schema.target.is_some() {
            listed.iter().try_for_each(|it| read(it).map(drop))?;
        }
        first.filter(|_| having.next().is_none()).ok_or_else(|| {
            let message = match &schema.target {
                Some(target) => format!(
                    "the target `{target}` is not a column of just one of the tables {}",
                    listing(names)
                ),
                None => format!("there are several tables: {}", listing(names)),
            };
            let help = format!(
                "name one file, or say which with `{}`",
                Mention::Target.with("TABLE.COLUMN")
            );
            Diagnostic::error(message).help(help).into()
        })
    }
}

fn read_schema(path: &Path) -> Result<Schema> {
    let text = fs::read_to_string(path).map_err(|cause| unreadable(path, cause))?;
    Ok(Schema::parse(&path.display().to_string(), &text)?)
}
