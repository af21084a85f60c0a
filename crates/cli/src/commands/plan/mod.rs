//! `ulearn plan`.

mod layers;
mod samples;

use clap::{Args, Subcommand};
use ulearn::Result;

use crate::context::Context;
use crate::exit::Exit;

/// Work out in advance how many examples are needed
#[derive(Args)]
#[command(after_help = "Example:
  ulearn plan samples --bits 100")]
pub struct Plan {
    #[command(subcommand)]
    subject: Subject,
}

#[derive(Subcommand)]
enum Subject {
    Samples(Box<samples::Samples>),
    Layers(layers::Layers),
}

impl Plan {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self.subject {
            Subject::Samples(command) => command.run(context),
            Subject::Layers(command) => command.run(context),
        }
    }
}
