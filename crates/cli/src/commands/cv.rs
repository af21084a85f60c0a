//! `ulearn cv`.

use std::convert::Infallible;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use ulearn_analysis::{
    Clock, Figures, FoldResult, Folds, Groups, Validation, cross_validate, fold_files, read_folds,
};
use ulearn_learn::Problem;
use ulearn_task::{Example, ExampleSource, Task};

use crate::context::Context;
use crate::exit::{Exit, Failure};
use crate::figures::counted;
use crate::flags::TaskFlags;
use crate::layered::with_layers;
use crate::learner::LearnerFlags;
use crate::progress::watched;
use crate::report::{self, ReportFlag, cv_page};
use crate::scores::{
    bound_json, figures_json, leak_json, measures_table, percent, roc_line, settings_json,
    theory_json,
};
use crate::stopping::stop_name;
use crate::tuning::{choices_table, tuning_json};

const DEFAULT_FOLDS: usize = 10;

/// Estimate accuracy on unseen examples, by cross-validation
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn cv examples/trains --folds 5 --seed 1
  ulearn cv examples/trains --folds loo
  ulearn cv task --folds folds/ --fold 3 --json")]
pub struct Cv {
    /// A number of stratified random folds, `loo` to leave one out, or a folder of NAME1.f and
    /// NAME1.n (or NAME1.pl) and so on [default: the examples' own fold labels, or else 10]
    #[arg(long, value_name = "K|loo|DIR", value_parser = division)]
    folds: Option<Division>,
    /// Run this fold alone
    #[arg(long, value_name = "I")]
    fold: Option<u32>,
    #[command(flatten)]
    report: ReportFlag,
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    learner: LearnerFlags,
}

#[derive(Clone)]
enum Division {
    Stratified(u32),
    LeaveOneOut,
    Folder(PathBuf),
}

fn division(text: &str) -> Result<Division, Infallible> {
    Ok(match text.parse() {
        Ok(count) => Division::Stratified(count),
        Err(_) if text == "loo" => Division::LeaveOneOut,
        Err(_) => Division::Folder(text.into()),
    })
}

impl Cv {
    pub fn run(self, context: &Context) -> Result<Exit, Failure> {
        let task = self.learner.load(&self.task, context)?;
        let report = self.report.file(task, &self.fold_files())?;
        // A folder of folds may hold all the examples, and then their absence is no mistake.
        if !(task.examples.is_empty() && matches!(self.folds, Some(Division::Folder(_)))) {
            task.check().iter().for_each(|warning| context.warn(warning));
        }
        let learner = self.learner.choose(task)?;
        let (examples, folds) = self.divide(task).map_err(|error| context.blame(error))?;
        let chosen = self.chosen(&folds)?;
        let validation = watched(context, |control| {
            cross_validate(
                &*learner,
                &Problem { examples: &examples, ..Problem::new(task) },
                &folds,
                chosen,
                control,
                &Clock { deadline: context.deadline, scoring: context.grace.clone() },
            )
        });
        let validation = validation.map_err(|error| context.blame(error))?;
        if context.grace.is_requested() {
            return Err(Failure::Stopped(context.grace.stop()));
        }

        let found = validation.folds.iter().any(|fold| !fold.learned.theory.clauses.is_empty());
        validation.warnings.iter().for_each(|warning| context.warn(warning));
        let page = || cv_page(task, &examples, &folds, &validation, context);
        let reported = report.map(|file| report::save(&file, page()?, context));
        if context.json {
            context.print_json(json(&validation, task, context))?;
        } else {
            context.print(table(&validation))?;
        }
        reported.unwrap_or(Ok(())).map(|()| Exit::after_search(validation.stop(), found))
    }

    /// The files of the folds. `divide` says so if they cannot be listed.
    fn fold_files(&self) -> Vec<PathBuf> {
        let Some(Division::Folder(folder)) = &self.folds else { return Vec::new() };
        fold_files(folder).unwrap_or_default()
    }

    fn divide(&self, task: &Task) -> Result<(Vec<Example>, Folds), Failure> {
        if let Some(Division::Folder(folder)) = &self.folds {
            if !(self.task.pos.is_empty() && self.task.neg.is_empty()) {
                return Err(Failure::usage(
                    "a folder of folds gives the examples, so --pos and --neg cannot",
                ));
            }
            return Ok(read_folds(task, folder)?);
        }
        let examples = task.examples.to_vec()?;
        let groups = Groups::new(&examples, &task.bias);
        let stratified = |count| Folds::stratified(&examples, &groups, count, task.settings.seed);
        let folds = match self.folds {
            Some(Division::Stratified(count)) => stratified(count),
            Some(_) => Folds::leave_one_out(&groups),
            None => match task.examples.fold_labels()? {
                Some(labels) => Folds::given(labels, &groups),
                None => stratified(DEFAULT_FOLDS.min(groups.count()) as u32),
            },
        };
        Ok((examples, folds.map_err(|error| Failure::usage(error.to_string()))?))
    }

    fn chosen<'a>(&'a self, folds: &'a Folds) -> Result<&'a [u32], Failure> {
        let all = folds.numbers();
        match self.fold {
            None => Ok(all),
            Some(fold) if all.contains(&fold) => Ok(self.fold.as_slice()),
            Some(fold) => {
                let (first, last) = (all[0], all[all.len() - 1]);
                Err(Failure::usage(format!(
                    "there is no fold {fold}; they run from {first} to {last}"
                )))
            }
        }
    }
}

fn json(validation: &Validation, task: &Task, context: &Context) -> Value {
    let fold = |FoldResult { number, learned, test, roc_area, .. }: &FoldResult| {
        let object = json!({
            "fold": number,
            "test": figures_json(test),
            "theory": theory_json(&learned.theory),
            "length": learned.theory.length(),
            "bound": bound_json(learned.theory.bound),
            "stop": stop_name(learned.stop),
            "roc_area": roc_area,
            "tuning": learned.tuning.as_ref().map(tuning_json),
        });
        with_layers(object, learned.layering.as_ref())
    };
    let pooled = validation.pooled();
    let measures = pooled.measures();
    json!({
        "folds": validation.folds.iter().map(fold).collect::<Value>(),
        "test": figures_json(&pooled),
        "accuracy": measures.accuracy,
        "leak": leak_json(&pooled),
        "accuracy_sd": validation.spread(),
        "balanced_accuracy": measures.balanced_accuracy,
        "roc_area": validation.roc_area(),
        "stop": stop_name(validation.stop()),
        "settings": settings_json(&task.settings),
        "seed": task.settings.seed,
        "seconds": context.seconds(),
    })
}

fn table(validation: &Validation) -> String {
    let line = |[fold, cells @ ..]: [String; 8]| {
        let cells = cells.map(|cell| format!(" {cell:>8}")).concat();
        format!("{fold:<6}{}\n", cells.trim_end())
    };
    let row = |name: String, figures: &Figures, [clauses, literals]: [String; 2]| {
        let tally = figures.tally;
        let [tp, fn_, tn, fp] = [tally.tp, tally.fn_, tally.tn, tally.fp].map(|it| it.to_string());
        line([name, tp, fn_, tn, fp, percent(figures.measures().accuracy), clauses, literals])
    };
    let headings = ["fold", "tp", "fn", "tn", "fp", "accuracy", "clauses", "literals"];
    let mut text = line(headings.map(String::from));
    for FoldResult { number, learned, test, .. } in &validation.folds {
        let sizes = [learned.theory.clauses.len(), learned.theory.length()];
        text += &row(number.to_string(), test, sizes.map(|size| size.to_string()));
    }
    text += &row("pooled".to_owned(), &validation.pooled(), Default::default());
    let spread = |sd: f64| format!("  (standard deviation over folds {:.1})", 100.0 * sd);
    let spread = validation.spread().map(spread).unwrap_or_default();
    text += &format!("\n{}", measures_table(&validation.pooled(), &spread));
    let ranked = validation.folds.iter().filter(|fold| fold.roc_area.is_some()).count();
    let note = format!("  (mean of {})", counted(ranked as u64, "fold"));
    text += &roc_line(validation.roc_area(), &note);
    let pooled = validation.pooled().tally;
    let faults = [("exhausted", pooled.exhausted), ("errors", pooled.errors)];
    let faults = faults.into_iter().filter(|fault| fault.1 > 0);
    text.extend(
        faults.map(|(name, count)| format!("{name:<18}{count:>7}  (counted as not proved)\n")),
    );
    text.extend(validation.shortfall().map(|shortfall| format!("\n{shortfall}\n")));
    text + &choices_table(validation)
}
