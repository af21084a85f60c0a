//! A learned theory with its certified figures, as a theory file and as JSON.

use serde_json::{Value, json};
use ulearn_analysis::Figures;
use ulearn_learn::{LearnError, Learned, Problem};
use ulearn_model::{Certificate, Comments, certify_in_time};
use ulearn_syntax::Stop;
use ulearn_task::{Diagnostic, ExampleSource, Task};

use crate::context::Context;
use crate::exit::{Exit, Failure};
use crate::figures::counted;
use crate::layered::{layers_table, with_layers};
use crate::output::OutputFile;
use crate::scores::{
    bound_json, cover_words, covers_json, figures_json, figures_words, settings_json, theory_json,
    warn_of_faults,
};
use crate::stopping::stop_name;
use crate::tuning::{tuning_json, tuning_words};

/// The most uncovered positives that a theory file names.
const MOST_NAMED: usize = 20;

/// What `learn` has to show.
pub struct Summary<'a> {
    pub task: &'a Task,
    pub learned: Learned,
    /// Absent if a timeout or Ctrl-C left no time to prove every example.
    pub train: Option<Certificate>,
    /// The figures that go with `train`.
    pub figures: Option<Figures>,
    /// The counts on the examples that `test_pos` and `test_neg` name.
    pub test: Option<Figures>,
}

impl<'a> Summary<'a> {
    /// Proves the task's examples with the plain resolver, and shows the warnings that arise.
    pub fn new(task: &'a Task, mut learned: Learned, context: &Context) -> Result<Self, Failure> {
        learned.notes.iter().for_each(|note| context.warn(note));
        let (Context { cancel, grace, .. }, theory) = (context, &learned.theory);
        let check = |examples: &dyn ExampleSource, is_test| -> Result<_, LearnError> {
            let Some(certificate) =
                certify_in_time(&task.program, theory, examples, cancel, grace)?
            else {
                return Ok(None);
            };
            warn_of_faults(&certificate.faults, context);
            let (problem, tally) = (Problem { examples, ..Problem::new(task) }, certificate.tally);
            let figures = match is_test {
                true => Figures::held_out(&problem, theory, tally, Some(&task.examples), grace),
                false => Figures::new(&problem, theory, tally, grace),
            };
            let is_late = grace.is_requested() || figures.is_err() && cancel.is_requested();
            Ok(if is_late { None } else { Some((certificate, figures?)) })
        };
        let (train, figures) = check(&task.examples, false)?.unzip();
        let test = task.test_examples.as_ref().map(|examples| check(examples, true)).transpose()?;
        if train.is_none() {
            context.warn(
                &Diagnostic::warning("there was no time to count what the theory covers")
                    .help("`ulearn test` counts it".to_owned()),
            );
            learned.stop = context.cancel.stop();
        }
        Ok(Summary { task, learned, train, figures, test: test.flatten().map(|test| test.1) })
    }

    /// Writes the theory and `json` where the flags ask, and gives the exit code.
    pub fn deliver(
        &self,
        json: Value,
        file: Option<&OutputFile>,
        context: &Context,
    ) -> Result<Exit, Failure> {
        let found = !self.learned.theory.clauses.is_empty();
        let text = self.learned.theory.to_file(&self.comments());
        // An earlier theory in the file is worth more than none.
        let saved =
            file.filter(|_| found).map(|file| file.write(|out| out.write_all(text.as_bytes())));
        let printed = match saved {
            _ if context.json => context.print_json(json),
            Some(Ok(())) => Ok(()),
            None | Some(Err(_)) => context.print(text),
        };
        saved.transpose()?;
        printed?;
        let when = match self.learned.stop {
            Stop::Complete => "",
            Stop::Timeout => " before the time ran out",
            Stop::Interrupted => " before the search was interrupted",
        };
        match file.map(|file| file.path().display()) {
            Some(path) if found => {
                let size = (self.learned.stop != Stop::Complete).then(|| self.size());
                let lines = Vec::from_iter(
                    size.into_iter().chain([self.totals()]).chain(self.test_totals()),
                );
                context.inform(format_args!("Wrote {path}. {}", lines.join("\n")));
            }
            Some(path) => context
                .inform(format_args!("No theory was found{when}, so {path} was not written.")),
            None if found => {}
            None => context.inform(format_args!("No theory was found{when}.")),
        }
        Ok(Exit::after_search(self.learned.stop, found))
    }

    pub fn json(&self, context: &Context) -> Value {
        let (Learned { theory, stop, optimal, .. }, train) = (&self.learned, self.train.as_ref());
        let uncovered =
            |train: &Certificate| Value::from_iter(train.uncovered.iter().map(|it| it.to_string()));
        let object = json!({
            "theory": theory_json(theory),
            "length": theory.length(),
            "bound": bound_json(theory.bound),
            "relies_on_bound": theory.relies_on_bound,
            "train": self.figures.as_ref().map(figures_json),
            "test": self.test.as_ref().map(figures_json),
            "clauses": train.map(|train| covers_json(theory, &train.clauses)),
            "uncovered": train.map(uncovered),
            "stop": stop_name(*stop),
            "optimal": optimal,
            "tuning": self.learned.tuning.as_ref().map(tuning_json),
            "settings": settings_json(&self.task.settings),
            "seed": self.task.settings.seed,
            "seconds": context.seconds(),
        });
        with_layers(object, self.learned.layering.as_ref())
    }

    /// The training totals, as a sentence.
    pub fn totals(&self) -> String {
        match &self.figures {
            Some(train) => format!("Training: {}.", figures_words(train)),
            None => "Its coverage was not counted.".to_owned(),
        }
    }

    fn test_totals(&self) -> Option<String> {
        self.test.as_ref().map(|test| format!("Test: {}.", figures_words(test)))
    }

    /// The size of the theory and what is claimed for it, as a sentence.
    pub fn size(&self) -> String {
        let Learned { theory, stop, optimal, .. } = &self.learned;
        let clauses = counted(theory.clauses.len() as u64, "clause");
        let literals = counted(theory.length() as u64, "literal");
        let claim = match stop {
            Stop::Complete if *optimal => ", proved to be the fewest in this language",
            Stop::Complete => "",
            Stop::Timeout => ": the best when the time ran out",
            Stop::Interrupted => ": the best when the search was interrupted",
        };
        format!("{clauses}, {literals}{claim}.")
    }

    fn comments(&self) -> Comments {
        let mut footer = vec![self.size(), self.totals()];
        footer.extend(self.test_totals());
        let mut covers = Vec::new();
        if let Some(train) = &self.train {
            covers.extend(train.clauses.iter().map(|it| it.map(cover_words).unwrap_or_default()));
            footer.extend(uncovered_lines(train));
        }
        let tuning = self.learned.tuning.iter().map(tuning_words);
        let header =
            Vec::from_iter(tuning.chain(self.learned.layering.iter().map(layers_table))).join("\n");
        Comments { header, clauses: covers, footer: footer.join("\n") }
    }
}

fn uncovered_lines(train: &Certificate) -> Vec<String> {
    let mut lines: Vec<_> =
        train.uncovered.iter().take(MOST_NAMED).map(|it| format!("  {it}")).collect();
    let others = train.tally.fn_ - lines.len() as u64;
    if others > 0 {
        lines.push(format!("  and {others} more"));
    }
    if !lines.is_empty() {
        lines.insert(0, "Positives not covered:".to_owned());
    }
    lines
}
