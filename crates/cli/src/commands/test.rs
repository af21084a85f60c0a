//! `ulearn test`.

use std::path::PathBuf;

use clap::Args;
use ulearn_analysis::Figures;
use ulearn_learn::Problem;
use ulearn_model::{Theory, certify, roc_area};
use ulearn_task::ExampleSource;

use crate::context::Context;
use crate::exit::{Exit, Failure};
use crate::flags::TaskFlags;
use crate::scores::{
    bound_json, covers_json, figures_json, measures_table, roc_line, warn_of_faults,
};

/// Score a theory on labelled examples
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn test theory.pl examples/trains
  ulearn test theory.pl examples/trains --pos new.f --neg new.n --json")]
pub struct Test {
    /// A file that `learn` wrote, or any file of clauses
    theory: PathBuf,
    /// Use the examples that the task's test_pos and test_neg settings name
    #[arg(long, conflicts_with_all = ["pos", "neg"])]
    held_out: bool,
    #[command(flatten)]
    task: TaskFlags,
}

impl Test {
    pub fn run(self, context: &Context) -> Result<Exit, Failure> {
        let task = self.task.load(context)?;
        let theory =
            self.task.read_theory(task, &self.theory, &task.example_predicates(), context)?;
        let examples = match &task.test_examples {
            _ if !self.held_out => &task.examples,
            Some(examples) => examples,
            None => return Err(Failure::usage("the task sets neither test_pos nor test_neg")),
        };
        if examples.is_empty() {
            return Err(Failure::usage(
                "there are no examples to test on; --pos and --neg give some",
            ));
        }
        let certificate = certify(&task.program, &theory, examples, &context.cancel);
        let certificate = certificate.map_err(|error| context.blame(error))?;
        let area = roc_area(&task.program, &theory, examples, &context.cancel);
        let area = area.map_err(|error| context.blame(error))?;
        let training = self.held_out.then_some(&task.examples as &dyn ExampleSource);
        let problem = Problem { examples, ..Problem::new(task) };
        let figures =
            Figures::held_out(&problem, &theory, certificate.tally, training, &context.cancel);
        let figures = figures.map_err(|error| context.blame(error))?;
        context.check_running()?;
        warn_of_faults(&certificate.faults, context);
        if context.json {
            let mut object = figures_json(&figures);
            object["roc_area"] = area.into();
            object["bound"] = bound_json(theory.bound);
            object["clauses"] = covers_json(&theory, &certificate.clauses);
            context.print_json(object)?;
        } else {
            context.print(table(&figures, &theory, area))?;
        }
        Ok(Exit::Done)
    }
}

fn table(figures: &Figures, theory: &Theory, roc_area: Option<f64>) -> String {
    let tally = figures.tally;
    let mut text = format!("{:<10}{:>10}{:>12}\n", "", "proved", "not proved");
    text += &format!("{:<10}{:>10}{:>12}\n", "positive", tally.tp, tally.fn_);
    text += &format!("{:<10}{:>10}{:>12}\n\n", "negative", tally.fp, tally.tn);
    text += &measures_table(figures, "");
    text += &roc_line(roc_area, "");
    let counts = [("exhausted", tally.exhausted), ("errors", tally.errors)];
    text.extend(counts.map(|(name, count)| format!("{name:<18}{count:>7}\n")));
    text + &format!("{:<18}{:>7}  (bound {})\n", "most steps", tally.max_steps, theory.bound)
}
