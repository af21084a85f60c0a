//! The `ulearn` binary: flags, progress and output. Each command is one file in `commands/`.

mod chart;
mod commands;
mod context;
mod example_lines;
mod exit;
mod figures;
mod flags;
mod layer_flags;
mod layered;
mod learner;
mod model_flags;
mod output;
mod progress;
mod proof_tree;
mod report;
mod scores;
mod stopping;
mod summary;
mod tuning;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::context::Context;
use crate::exit::Exit;
use crate::flags::GlobalFlags;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Learns logic programs from examples and background knowledge
#[derive(Parser)]
#[command(name = "ulearn", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: GlobalFlags,
}

const EXAMPLES: &str = "\
Examples:
  ulearn learn examples/family -o theory.pl
  ulearn test theory.pl examples/family
  ulearn query examples/family -g 'parent(X, Y)' --all

`ulearn help COMMAND` has more for each command.";

fn main() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        output::to_stderr(format_args!("error: an internal fault in ulearn: {panic}"));
        std::process::exit(Exit::Fault as i32);
    }));
    let Cli { command, flags } = Cli::parse();
    let result = Context::start(flags).and_then(|context| command.run(&context));
    ExitCode::from(result.unwrap_or_else(exit::Failure::report) as u8)
}
