//! `ulearn schema`.

use std::path::PathBuf;

use clap::Args;
use ulearn::{Error, Result};

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::TaskFlags;
use crate::output;
use crate::table_flags::TableFlags;

/// Show how a table is read: its target, its key and its columns' types, ready to save and edit
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn schema examples/churn/customers.csv --target churned -o schema.toml
  ulearn learn examples/churn/customers.csv --schema schema.toml")]
pub struct Schema {
    /// Write the schema to this file rather than to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    table: TableFlags,
}

impl Schema {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let Some(table) = self.table.load(&self.task, context)? else {
            return Err(Error::input(
                "only a table has a schema; `ulearn modes` shows what a Prolog task declares",
            ));
        };
        let (file, schema) = (output::file(&self.output, table.files())?, table.schema()?);
        context.warn_of(&schema.warnings);
        context.deliver(&schema, &schema.to_string(), file.as_ref())?;
        Ok(Exit::Done)
    }
}
