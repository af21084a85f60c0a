//! `ulearn simulate`.

mod report;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use ulearn::internal::relearner;
use ulearn::{Error, Result};
use ulearn_learner::{Control, Problem};
use ulearn_online::prior::{Prior, Shape};
use ulearn_online::samples::{Delay, Guarantee};
use ulearn_online::teacher::{Curve, Population, Protocol, Teacher, checkpoints};
use ulearn_online::{Enumerative, Horizon, Space, Vocabulary};
use ulearn_task::{Dataset, Diagnostic, EvalFn, Task};

use self::report::Report;
use super::flags::{DesignFlags, LanguageFlags, OnlineName, PriorFlags, between};
use crate::context::Context;
use crate::exit::Exit;
use crate::output::two_files;

/// How many examples Progol is given by default. No delay is proved for it.
const PROGOL_EXAMPLES: usize = 100;

/// Teach random targets to an online learner, and measure its error against 1/sqrt(m)
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn simulate --predicates p/1 --functions 0/0,s/1 --plot curve.svg
  ulearn simulate --predicates p/1 --functions 0/0,s/1 --family polynomial --skip-trivial
  ulearn simulate examples/family --measure literals --learner progol --trials 100")]
pub struct Simulate {
    /// The number of targets
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    trials: u32,
    /// The examples in each trial [default: twice the delay bound, or 100 for progol]
    #[arg(long, value_name = "M", value_parser = clap::value_parser!(u32).range(1..))]
    up_to: Option<u32>,
    /// Draw again when a target gives every example the same label
    #[arg(long)]
    skip_trivial: bool,
    /// Show the learner positives only, and score it on both kinds
    #[arg(long)]
    positives_only: bool,
    /// Where examples come from [default: task if it has examples, else alphabet]
    #[arg(long, value_enum)]
    atoms: Option<Atoms>,
    /// The most symbols in an atom made from the alphabet
    #[arg(long, value_name = "N", default_value_t = 20)]
    largest: usize,
    /// Atoms of n symbols made from the alphabet have weight D^n between them
    #[arg(long, value_name = "D", default_value_t = 0.7, value_parser = between((0.0, 2.0)))]
    decay: f64,
    /// Draw the errors against m
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Draw the work against m
    #[arg(long, value_name = "FILE.svg")]
    plot_work: Option<PathBuf>,
    #[command(flatten)]
    design: DesignFlags,
    #[command(flatten)]
    prior: PriorFlags,
    #[command(flatten)]
    language: LanguageFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Atoms {
    /// The atoms of the task's examples, equally likely, with their labels ignored
    Task,
    /// The ground atoms of the alphabet, the smaller ones likelier
    Alphabet,
}

impl Simulate {
    pub fn run(self, context: &Context) -> Result<Exit> {
        self.language
            .run(context, |task, words, control| self.simulate(task, &words, control, context))
    }

    fn simulate(
        &self,
        task: &Task,
        vocabulary: &Vocabulary,
        control: &Control,
        context: &Context,
    ) -> Result<Exit> {
        let PriorFlags { epsilon, delta, gamma, mean, exponent } = self.prior;
        let design = self.design.design(&self.language, task)?;
        let [plot, plot_work] = two_files([&self.plot, &self.plot_work], task.files())?;
        let space = Space::new(&task.background, vocabulary.language()?, &design);
        let prior = Prior::new(&space.enumeration, Shape { gamma, mean, exponent })?;
        let (population, examples) = self.population(task, vocabulary)?;
        let guarantee = Guarantee { epsilon, delta };

        // The theorems are about the figures, shown both kinds of example.
        let is_figure = self.design.learner == OnlineName::Figure;
        let applies = is_figure && !self.positives_only;
        if self.positives_only && !is_figure && task.settings.evalfn != EvalFn::PosOnly {
            let note = Diagnostic::note("with no negatives, this score calls everything positive");
            context.warn(note.help("`--set evalfn=posonly` is made for that".to_owned()));
        }
        let delay = Delay::new(&prior).examples as usize;
        let theorem_3 = guarantee.average_case(&prior) as usize;
        let default = if is_figure { delay.saturating_mul(2) } else { PROGOL_EXAMPLES };
        let last = self.up_to.map_or(default, |m| m as usize);
        let teacher = Teacher {
            space: &space,
            prior: &prior,
            population: &population,
            protocol: if self.positives_only {
                Protocol::PositivesOnly
            } else {
                Protocol::Labelled
            },
            skip_trivial: self.skip_trivial,
            trials: self.trials as usize,
            checkpoints: &checkpoints(last, &[delay, theorem_3][..2 * usize::from(applies)]),
            epsilon: guarantee.epsilon,
            seed: task.settings.seed,
        };
        let curve = self.teach(&teacher, task, control, context)?;

        let figure = format!("Figure {}", space.figure.number());
        let report = Report {
            learner: if is_figure { figure } else { "Progol".into() },
            teacher: &teacher,
            curve,
            examples,
            guarantee,
            delay: applies.then_some(delay),
            theorem_3: applies.then_some(theorem_3),
            has_horizon: design.horizon != Horizon::None,
        };
        if context.json { context.print_json(report.json()) } else { context.print(&report) }?;
        for (file, chart) in [(plot, report.error_chart()), (plot_work, report.work_chart())] {
            file.map_or(Ok(()), |file| file.write(|out| write!(out, "{chart}")))?;
        }
        Ok(Exit::Done)
    }

    /// The distribution of examples, and its statement in words.
    fn population(&self, task: &Task, words: &Vocabulary) -> Result<(Population, String)> {
        let default = if task.examples.is_empty() { Atoms::Alphabet } else { Atoms::Task };
        let (population, how) = match (self.atoms.unwrap_or(default), words.alphabet()) {
            (Atoms::Task, _) => {
                let atoms = task.examples.to_vec()?.into_iter().map(|example| example.atom);
                let none = || Error::input("--atoms task needs a task with examples");
                (
                    Population::uniform(atoms).ok_or_else(none)?,
                    "uniform over the task's examples".into(),
                )
            }
            (Atoms::Alphabet, Some(alphabet)) => {
                let (largest, decay) = (self.largest, self.decay);
                let population = Population::by_size(alphabet, largest, decay, task.settings.seed)?;
                (population, format!("size n up to {largest} with weight {decay}^n"))
            }
            (Atoms::Alphabet, None) => {
                return Err(Error::input(
                    "with modes, the atoms must come from the task's examples",
                ));
            }
        };
        let statement = format!("{} ground atoms, {how}", population.atoms().len());
        Ok((population, statement))
    }

    fn teach(
        &self,
        teacher: &Teacher,
        task: &Task,
        control: &Control,
        context: &Context,
    ) -> Result<Curve> {
        let (bar, cancel) = (context.progress(), &control.cancel);
        bar.set_length(self.trials.into());
        bar.set_message("trials");
        let problem = Problem::new(task);
        let curve = match self.design.learner {
            OnlineName::Figure => {
                let learner = || Enumerative::new(teacher.space.clone(), cancel.clone());
                teacher.teach(learner, || bar.inc(1), cancel)
            }
            OnlineName::Progol => {
                teacher.teach(|| relearner(&problem, control), || bar.inc(1), cancel)
            }
        };
        Error::if_stopped(cancel)?;
        Ok(curve?)
    }
}
