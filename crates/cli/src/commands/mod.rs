//! The commands. Each is a struct of flags, whose doc comment is its help, with a `run` method.

mod completions;
mod export;
mod query;

use clap::Subcommand;

use crate::context::Context;
use crate::exit::{Exit, Failure};

#[derive(Subcommand)]
pub enum Command {
    Export(export::Export),
    Query(query::Query),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit, Failure> {
        match self {
            Command::Export(command) => command.run(context),
            Command::Query(command) => command.run(context),
            Command::Completions(command) => command.run(),
        }
    }
}
