//! The flags that set up the paper's model: a language, a learner's design and a prior.

use clap::{Args, ValueEnum};
use ulearn::internal::{BLOCK_DEGREE, EXPONENT, FRACTION, GAMMA, MEAN, MOST_BLOCK_DEGREE};
use ulearn::{Error, Language, Result};
use ulearn_enumerator::Family;
use ulearn_learner::Control;
use ulearn_online::prior::Shape;
use ulearn_online::samples::Guarantee;
use ulearn_online::{Choices, Design, Horizon, Ladder, Vocabulary};
use ulearn_task::Task;

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::{self, Maybe, TaskFlags};

/// A task, which may be left out, and the language of programs.
#[derive(Args)]
#[command(mut_arg("paths", |paths| paths.required(false)))]
pub struct LanguageFlags {
    #[command(flatten)]
    pub task: TaskFlags,
    /// The alphabet's predicates, as in p/1,q/2 [default: the task's]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = predicate, help_heading = LANGUAGE)]
    predicates: Option<Vec<String>>,
    /// More predicates that programs may call but not define, such as built-ins
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = predicate, help_heading = LANGUAGE)]
    calls: Vec<String>,
    /// The function symbols and constants, as in 0/0,s/1 or '[]/0,[|]/2' [default: the task's]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = function, help_heading = LANGUAGE)]
    functions: Option<Vec<String>>,
    /// The most variables in one clause
    #[arg(long, value_name = "V", default_value_t = Choices::default().variables, help_heading = LANGUAGE)]
    variables: usize,
    /// What a program's length counts
    #[arg(long, value_enum, default_value_t = MeasureName::Symbols, help_heading = LANGUAGE)]
    measure: MeasureName,
    /// E_i is every program of length i (exponential), or the next block of them (polynomial)
    #[arg(long, value_enum, default_value_t = FamilyName::Exponential, help_heading = LANGUAGE)]
    family: FamilyName,
    /// A polynomial E_i has at most i^D programs
    #[arg(long, value_name = "D", default_value_t = BLOCK_DEGREE, value_parser = clap::value_parser!(u32).range(0..=i64::from(MOST_BLOCK_DEGREE)), help_heading = LANGUAGE)]
    pub block_degree: u32,
}

const LANGUAGE: &str = "Language options";
const LEARNER: &str = "Learner options";
const PRIOR: &str = "Prior options";

#[derive(Clone, Copy, ValueEnum)]
enum MeasureName {
    Symbols,
    Literals,
}

#[derive(Clone, Copy, ValueEnum)]
enum FamilyName {
    Polynomial,
    Exponential,
}

fn function(text: &str) -> Result<String> {
    Language::new().functions([text]).map(|_| text.to_owned())
}

fn predicate(text: &str) -> Result<String> {
    Language::new().predicates([text]).map(|_| text.to_owned())
}

impl LanguageFlags {
    /// Whether anything says what the language is.
    pub fn is_given(&self) -> bool {
        !self.task.paths.is_empty() || !self.task.pos.is_empty() || self.predicates.is_some()
    }

    pub fn family(&self) -> Family {
        match self.family {
            FamilyName::Polynomial => Family::Polynomial { degree: self.block_degree },
            FamilyName::Exponential => Family::Exponential,
        }
    }

    pub fn language(&self) -> Result<Language> {
        let language = Language::new().variables(self.variables).calls(&self.calls)?;
        let language = self.predicates.iter().try_fold(language, Language::predicates)?;
        let language = self.functions.iter().try_fold(language, Language::functions)?;
        Ok(language.when(matches!(self.measure, MeasureName::Literals), Language::by_literals))
    }

    /// Loads the task, which is empty if there is no path.
    pub fn load(&self, context: &Context) -> Result<&'static ulearn::Task> {
        let empty = |task: ulearn::TaskBuilder| task.named_text("the command line", "");
        flags::load(self.task.builder(context).when(self.task.paths.is_empty(), empty), context)
    }

    /// Runs a command on the session's threads, with the task and its symbols.
    pub fn run(
        &self,
        context: &Context,
        command: impl FnOnce(&Task, Vocabulary, &Control) -> Result<Exit> + Send,
    ) -> Result<Exit> {
        ulearn::internal::run(self.load(context)?, |task, control| {
            let (vocabulary, warning) = self.language()?.vocabulary(task)?;
            warning.into_iter().for_each(|warning| context.warn(warning));
            command(task, vocabulary, control)
        })
    }
}

/// Which online learner runs, and how.
#[derive(Args)]
pub struct DesignFlags {
    /// The paper's figure for the family, or Progol run again after each mistake
    #[arg(long, value_enum, default_value_t = OnlineName::Figure, help_heading = LEARNER)]
    pub learner: OnlineName,
    /// T: Figures 3 and 4 try these multiples of a program's size as the bound's coefficient
    #[arg(long, value_name = "T", default_value_t, help_heading = LEARNER)]
    ladder: Ladder,
    /// The k in the bound c*n^k
    #[arg(long, value_name = "K", default_value_t = Design::default().degree, value_parser = clap::value_parser!(u32).range(0..64), help_heading = LEARNER)]
    degree: u32,
    /// The last E_i to look in: paper (m for Figure 2, else the square root of m), a number, or none
    #[arg(long, value_name = "I", default_value = "paper", help_heading = LEARNER)]
    pub horizon: Horizon,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OnlineName {
    Figure,
    Progol,
}

impl DesignFlags {
    /// Refuses the flags that only the figures read, if Progol is to run alone.
    pub fn check_read(&self, language: &LanguageFlags) -> Result<()> {
        let (design, choices) = (Design::default(), Choices::default());
        let given = [
            ("--ladder", self.ladder.to_string() != Ladder::default().to_string()),
            ("--degree", self.degree != design.degree),
            ("--horizon", self.horizon != Horizon::Paper),
            ("--predicates", language.predicates.is_some()),
            ("--calls", !language.calls.is_empty()),
            ("--functions", language.functions.is_some()),
            ("--variables", language.variables != choices.variables),
            ("--measure", matches!(language.measure, MeasureName::Literals)),
            ("--family", matches!(language.family, FamilyName::Polynomial)),
        ];
        match given.iter().find(|flag| flag.1 && self.learner == OnlineName::Progol) {
            Some((flag, _)) => Err(Error::input(format!(
                "{flag} is for the paper's figures; --learner progol takes its language from the modes"
            ))),
            None => Ok(()),
        }
    }

    /// The design, once it is seen to suit the task.
    pub fn design(&self, language: &LanguageFlags, task: &Task) -> Result<Design> {
        let refusal = match self.learner {
            OnlineName::Progol if task.bias.heads.is_empty() => {
                "--learner progol needs a task with mode declarations"
            }
            OnlineName::Figure if language.task.bound.is_some() => {
                "the figures choose the bound themselves; steer them with --ladder and --degree"
            }
            _ => {
                let (ladder, degree, horizon) = (self.ladder.clone(), self.degree, self.horizon);
                return Ok(Design { family: language.family(), ladder, degree, horizon });
            }
        };
        Err(Error::input(refusal))
    }
}

/// The prior over targets, and the guarantee asked of a learner.
#[derive(Args)]
pub struct PriorFlags {
    /// The error to stay within
    #[arg(long, default_value_t = Guarantee::default().epsilon, value_parser = between(FRACTION), help_heading = PRIOR)]
    pub epsilon: f64,
    /// The chance of failing to
    #[arg(long, default_value_t = Guarantee::default().delta, value_parser = between(FRACTION), help_heading = PRIOR)]
    pub delta: f64,
    /// In D_E, each E_i is this many times less likely than the last [default: 1.25 times the growth of |E_i|, rounded up]
    #[arg(long, value_parser = between(GAMMA), help_heading = PRIOR)]
    pub gamma: Option<f64>,
    /// In D_P, the mean of i, which is geometric
    #[arg(long, default_value_t = Shape::default().mean, value_parser = between(MEAN), help_heading = PRIOR)]
    pub mean: f64,
    /// In D_P, c - size(r) = x has weight x^-A
    #[arg(long, value_name = "A", default_value_t = Shape::default().exponent, value_parser = between(EXPONENT), help_heading = PRIOR)]
    pub exponent: f64,
}

/// Parses a number strictly between two others.
pub fn between((low, high): (f64, f64)) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|&number| low < number && number < high);
        number.ok_or_else(|| format!("expected a number above {low} and below {high}"))
    }
}
