//! `ulearn check`.

use clap::Args;
use ulearn::{Checked, Result};

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::TaskFlags;
use crate::text::counted;

/// Find the likely mistakes in a task
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn check examples/family
  ulearn check background.pl modes.pl --pos yes.pl --neg no.pl")]
pub struct Check {
    #[command(flatten)]
    task: TaskFlags,
}

impl Check {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let task = self.task.load(context)?;
        let checked = task.check()?;
        context.warn_of(&checked.diagnostics[task.warnings().len()..]);
        context.show(&checked, sentence)?;
        Ok(if checked.mistakes == 0 { Exit::Done } else { Exit::No })
    }
}

fn sentence(checked: &Checked) -> String {
    let verdict = match checked.mistakes {
        0 => "No mistakes found".to_owned(),
        mistakes => counted(mistakes as u64, "warning"),
    };
    format!(
        "{verdict} in {}, {}, {} and {}.\n",
        counted(checked.clauses as u64, "background clause"),
        counted(checked.modes as u64, "mode"),
        counted(checked.positives, "positive"),
        counted(checked.negatives, "negative"),
    )
}
