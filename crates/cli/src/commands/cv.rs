//! `ulearn cv`.

use clap::Args;
use ulearn::{CrossValidated, Fold, Folding, Result, Score, Validation};

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::{Maybe, TaskFlags};
use crate::learner_flags::LearnerFlags;
use crate::output::{self, OutputFile};
use crate::report::{self, About, ReportFlag, cv_page, folds_page};
use crate::table_flags::TableFlags;
use crate::text::counted;
use crate::text::scores::{confusion, measures_table, percent, roc_line, shortfall};
use crate::text::tuning::choices_table;

/// Estimate accuracy on unseen examples, by cross-validation
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn cv examples/trains --folds 5 --seed 1
  ulearn cv examples/trains --folds loo
  ulearn cv task --folds folds/ --fold 3 --json")]
pub struct Cv {
    /// A number of stratified random folds, `loo` to leave one out, or a folder of NAME1.f and
    /// NAME1.n (or NAME1.pl) and so on. For a table, a CSV file of `row` and `fold` instead of
    /// a folder [default: the examples' own fold labels, or else 10]
    #[arg(long, value_name = "K|loo|PATH")]
    folds: Option<String>,
    /// Run this fold alone
    #[arg(long, value_name = "I")]
    fold: Option<u32>,
    #[command(flatten)]
    report: ReportFlag,
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    learner: LearnerFlags,
}

impl Cv {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let folding = Folding::new().maybe(self.fold, Folding::only);
        let (folding, is_folder) = match self.folds.as_deref() {
            None => (folding, false),
            Some("loo") => (folding.leave_one_out(), false),
            Some(text) if let Ok(count) = text.parse() => (folding.stratified(count), false),
            Some(folder) => (folding.folder(folder), true),
        };
        if let Some(table) = self.table.load(&self.task, context)? {
            let report =
                output::file(&self.report.report, table.files().iter().chain(&folding.files()))?;
            let validated = self.learner.fitting(table, context)?.cross_validate(&folding)?;
            let about = About::table(table, &validated.folds[0].model);
            return deliver(&validated, &about, report, context);
        }
        let task = self.learner.load(&self.task, context)?;
        let report =
            output::file(&self.report.report, task.files().iter().chain(&folding.files()))?;
        // A folder of folds may hold all the examples, and then their absence is no mistake.
        if task.has_examples() || !is_folder {
            context.warn_of(&task.check_quickly()?);
        }
        if let Some(fitting) = self.learner.dependent(task, context)? {
            return deliver(
                &fitting.cross_validate(&folding)?,
                &About::task(task),
                report,
                context,
            );
        }
        let validation = self.learner.learning(task, context)?.cross_validate(&folding)?;
        context.warn_of(&validation.warnings);
        let reported =
            report.map(|file| report::save(&file, cv_page(task, &validation, context)?, context));
        context.show(&validation, table)?;
        let found = validation.folds.iter().any(|fold| !fold.theory.is_empty());
        reported.unwrap_or(Ok(())).map(|()| Exit::after_search(validation.stop, found))
    }
}

fn deliver(
    validated: &CrossValidated,
    about: &About,
    report: Option<OutputFile>,
    context: &Context,
) -> Result<Exit> {
    context.warn_of(&validated.warnings);
    let reported =
        report.map(|file| report::save(&file, folds_page(about, validated, context)?, context));
    context.show(validated, crate::text::models::folds)?;
    reported.unwrap_or(Ok(())).map(|()| Exit::after_search(validated.stop, true))
}

fn table(validation: &Validation) -> String {
    let line = |[fold, cells @ ..]: [String; 8]| {
        let cells = cells.map(|cell| format!(" {cell:>8}")).concat();
        format!("{fold:<6}{}\n", cells.trim_end())
    };
    let row = |name: String, score: &Score, [clauses, literals]: [String; 2]| {
        let [tp, fn_, tn, fp] = confusion(score).map(|it| it.to_string());
        line([name, tp, fn_, tn, fp, percent(score.accuracy()), clauses, literals])
    };
    let headings = ["fold", "tp", "fn", "tn", "fp", "accuracy", "clauses", "literals"];
    let mut text = line(headings.map(String::from));
    for Fold { number, theory, test, .. } in &validation.folds {
        let sizes = [theory.clauses().len(), theory.literals()];
        text += &row(number.to_string(), test, sizes.map(|size| size.to_string()));
    }
    text += &row("pooled".to_owned(), &validation.test, Default::default());
    let spread = |sd: f64| format!("  (standard deviation over folds {:.1})", 100.0 * sd);
    let spread = validation.accuracy_sd.map(spread).unwrap_or_default();
    text += &format!("\n{}", measures_table(&validation.test, &spread));
    let ranked = validation.folds.iter().filter(|fold| fold.roc_area.is_some()).count();
    let note = format!("  (mean of {})", counted(ranked as u64, "fold"));
    text += &roc_line(validation.roc_area, &note);
    let faults = [("exhausted", validation.test.exhausted()), ("errors", validation.test.errors())];
    let faults = faults.into_iter().filter(|fault| fault.1 > 0);
    text.extend(
        faults.map(|(name, count)| format!("{name:<18}{count:>7}  (counted as not proved)\n")),
    );
    text.extend(shortfall(validation).map(|shortfall| format!("\n{shortfall}\n")));
    text + &choices_table(validation)
}
