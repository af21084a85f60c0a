//! `ulearn check`.

use clap::Args;
use ulearn::{Checked, Result, Severity};

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::TaskFlags;
use crate::table_flags::TableFlags;
use crate::text::counted;

/// Find the likely mistakes in a task
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn check examples/family
  ulearn check background.pl modes.pl --pos yes.pl --neg no.pl")]
pub struct Check {
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    table: TableFlags,
}

impl Check {
    pub fn run(self, context: &Context) -> Result<Exit> {
        if let Some(table) = self.table.load(&self.task, context)? {
            let schema = table.schema()?;
            context.warn_of(&schema.warnings);
            let mistakes =
                schema.warnings.iter().filter(|it| it.severity() != Severity::Note).count();
            let rows = counted(table.rows() as u64, "row");
            context.show(&schema, |_| format!("{} in {rows}.\n", verdict(mistakes)))?;
            return Ok(if mistakes == 0 { Exit::Done } else { Exit::No });
        }
        let task = self.task.load(context)?;
        let checked = task.check()?;
        context.warn_of(&checked.diagnostics[task.warnings().len()..]);
        context.show(&checked, sentence)?;
        Ok(if checked.mistakes == 0 { Exit::Done } else { Exit::No })
    }
}

fn verdict(mistakes: usize) -> String {
    match mistakes {
        0 => "No mistakes found".to_owned(),
        mistakes => counted(mistakes as u64, "warning"),
    }
}

fn sentence(checked: &Checked) -> String {
    let verdict = verdict(checked.mistakes);
    format!(
        "{verdict} in {}, {}, {} and {}.\n",
        counted(checked.clauses as u64, "background clause"),
        counted(checked.modes as u64, "mode"),
        counted(checked.positives, "positive"),
        counted(checked.negatives, "negative"),
    )
}
