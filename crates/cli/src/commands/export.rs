//! `ulearn export`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::json;
use ulearn::{Dialect, Error, Exported, Model, Result};

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::TaskFlags;
use crate::output;
use crate::table_flags::{TableFlags, refuse};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FormatFlag {
    /// The background and the theory as one plain Prolog file
    Prolog,
    /// One query that gives the columns of `predict`, for a model of a table
    Sql,
    /// A model of a table in its column names and plain words
    Text,
}

#[derive(Clone, Copy, ValueEnum)]
enum DialectFlag {
    Sqlite,
    Duckdb,
    #[value(alias = "postgres")]
    Postgresql,
}

/// Write a theory or a model for use elsewhere: as Prolog, as SQL or in words
#[derive(Args)]
#[command(mut_arg("paths", |paths| paths.required(false)))]
#[command(after_help = "Examples:
  ulearn export model.pl --format sql --dialect duckdb
  ulearn export theory.pl examples/family -o family.pl
  swipl -g 'grandparent(ada, Who), writeln(Who)' -t halt family.pl")]
pub struct Export {
    /// A file that `learn` wrote, or any file of clauses
    theory: PathBuf,
    /// What to write
    #[arg(long, default_value = "prolog")]
    format: FormatFlag,
    /// The database that is to run the SQL [default: sqlite]
    #[arg(long)]
    dialect: Option<DialectFlag>,
    /// The table that the SQL reads [default: that of PATH, or else the model's own]
    #[arg(long = "table", value_name = "NAME")]
    table_name: Option<String>,
    /// Write to this file rather than to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    table: TableFlags,
}

impl Export {
    fn render(&self, model: &Model, table: Option<&str>) -> Result<String> {
        let dialect = match self.dialect {
            None | Some(DialectFlag::Sqlite) => Dialect::Sqlite,
            Some(DialectFlag::Duckdb) => Dialect::DuckDb,
            Some(DialectFlag::Postgresql) => Dialect::PostgreSql,
        };
        match self.format {
            FormatFlag::Sql => model.to_sql(dialect, self.table_name.as_deref().or(table)),
            _ => model.to_text(),
        }
    }

    pub fn run(self, context: &Context) -> Result<Exit> {
        if self.format != FormatFlag::Sql {
            refuse(
                [(self.dialect.is_some(), "--dialect"), (self.table_name.is_some(), "--table")],
                "`--format sql`",
            )?;
        }
        let is_alone = self.task.paths.is_empty();
        let modelled = if is_alone {
            None
        } else {
            self.table.with_model(&self.theory, &self.task, context)?
        };
        let mut inputs = vec![self.theory.clone()];
        inputs.extend(modelled.iter().flat_map(|(_, table)| table.files()).cloned());
        let exported = match (self.format, modelled) {
            (FormatFlag::Prolog, None) if is_alone => {
                return Err(Error::input(
                    "a Prolog export holds the background too, so give the task or the table after the theory",
                ));
            }
            (FormatFlag::Prolog, modelled) => {
                let task = match modelled {
                    Some((model, table)) => &table.to_task(Some(&model))?,
                    None => self.task.load(context)?,
                };
                inputs.extend_from_slice(task.files());
                task.export(&self.task.theory(task, &self.theory, context)?)?
            }
            (_, Some((model, table))) => Exported::from(self.render(&model, Some(table.name()))?),
            (_, None) => Exported::from(self.render(&Model::load(&self.theory)?, None)?),
        };
        let file = output::file(&self.output, &inputs)?;
        context.stake.raise();
        context.warn_of(&exported.warnings);
        if let Some(file) = file {
            file.write(|out| out.write_all(exported.program.as_bytes()))?;
            context.show(&json!({ "file": file.path().to_string_lossy() }), |_| "")?;
        } else {
            context.show(&exported, |_| &exported.program)?;
        }
        Ok(Exit::Done)
    }
}
