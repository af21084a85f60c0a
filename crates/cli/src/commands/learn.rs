//! `ulearn learn`.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use ulearn::{Learned, Result, Stop, Table};

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::TaskFlags;
use crate::learner_flags::LearnerFlags;
use crate::output::{OutputFile, two_files};
use crate::report::{self, About, ReportFlag, learn_page, model_page};
use crate::table_flags::TableFlags;
use crate::text::learned::{comments, size, totals};

/// Learn a theory from examples and background knowledge, or a model from a table
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn learn examples/family
  ulearn learn examples/churn/customers.csv --target churned -o model.pl
  ulearn learn examples/trains/trains --set clauselength=5 -o theory.pl
  ulearn learn background.pl --pos yes.pl --neg no.pl --timeout 60 --json")]
pub struct Learn {
    /// Write the theory to this file rather than to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    report: ReportFlag,
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    learner: LearnerFlags,
}

impl Learn {
    fn fit(&self, table: &Table, context: &Context) -> Result<Exit> {
        let [file, report] = two_files([&self.output, &self.report.report], table.files())?;
        let fitted = self.learner.fitting(table, context)?.run()?;
        context.warn_of(&fitted.warnings);
        let reported = report.map(|file| {
            report::save(
                &file,
                model_page(&About::table(table, &fitted.model), &fitted, context)?,
                context,
            )
        });
        let words = format!("{}\n{}", fitted.model.to_text()?, fitted.summary());
        let is_read = file.is_none() && std::io::stdout().is_terminal();
        let text = if is_read { format!("{words}\n") } else { fitted.to_file() };
        context.deliver(&fitted, &text, file.as_ref())?;
        match &file {
            Some(file) => context.inform(format_args!("{words}\nWrote {}.", file.path().display())),
            None if is_read && !context.json => context.inform("`-o FILE` saves the model."),
            None => {}
        }
        reported.unwrap_or(Ok(())).map(|()| Exit::after_search(fitted.stop, true))
    }

    pub fn run(self, context: &Context) -> Result<Exit> {
        if let Some(table) = self.table.load(&self.task, context)? {
            return self.fit(table, context);
        }
        let task = self.learner.load(&self.task, context)?;
        let [file, report] = two_files([&self.output, &self.report.report], task.files())?;
        context.warn_of(&task.check_quickly()?);
        if let Some(fitting) = self.learner.dependent(task, context)? {
            let fitted = fitting.run()?;
            context.warn_of(&fitted.warnings);
            let page = || model_page(&About::task(task), &fitted, context);
            let reported = report.map(|file| report::save(&file, page()?, context));
            context.deliver(&fitted, &fitted.to_file(), file.as_ref())?;
            if let Some(file) = file {
                context.inform(format_args!(
                    "Wrote {}. {}",
                    file.path().display(),
                    fitted.summary()
                ));
            }
            return reported.unwrap_or(Ok(())).map(|()| Exit::after_search(fitted.stop, true));
        }
        let learned = self.learner.learning(task, context)?.run()?;
        context.warn_of(learned.warnings());
        // Whatever becomes of the report, the theory is delivered.
        let reported =
            report.map(|file| report::save(&file, learn_page(task, &learned, context)?, context));
        let exit = deliver(&learned, file.as_ref(), context);
        reported.unwrap_or(Ok(())).and(exit)
    }
}

fn deliver(learned: &Learned, file: Option<&OutputFile>, context: &Context) -> Result<Exit> {
    let found = !learned.theory().is_empty();
    let text = learned.theory().commented(&comments(learned));
    // An earlier theory in the file is worth more than none.
    context.deliver(learned, &text, file.filter(|_| found))?;
    let when = match learned.stop() {
        Stop::Complete => "",
        Stop::TimedOut => " before the time ran out",
        _ => " before the search was interrupted",
    };
    match file.map(|file| file.path().display()) {
        Some(path) if found => {
            let size = (learned.stop() != Stop::Complete).then(|| size(learned));
            let lines = Vec::from_iter(size.into_iter().chain(totals(learned)));
            context.inform(format_args!("Wrote {path}. {}", lines.join("\n")));
        }
        Some(path) => {
            context.inform(format_args!("No theory was found{when}, so {path} was not written."))
        }
        None if found => {}
        None => context.inform(format_args!("No theory was found{when}.")),
    }
    Ok(Exit::after_search(learned.stop(), found))
}
