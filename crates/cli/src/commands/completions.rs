//! `ulearn completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use ulearn::Result;

use crate::Cli;
use crate::exit::Exit;
use crate::output::to_stdout;

/// Print a script that makes a shell complete ulearn's commands and flags
#[derive(Args)]
#[command(after_help = "Examples:
  source <(ulearn completions bash)
  ulearn completions fish > ~/.config/fish/completions/ulearn.fish")]
pub struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<Exit> {
        // The generator panics if a write fails, so it is given memory to write to.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "ulearn", &mut script);
        to_stdout(|out| out.write_all(&script))?;
        Ok(Exit::Done)
    }
}
