//! The flags that set up the paper's model: a language, a learner's design and a prior.

use std::ops::ControlFlow;

use clap::{Args, ValueEnum};
use ulearn_analysis::prior::{PriorError, Shape};
use ulearn_analysis::samples::Guarantee;
use ulearn_enumerator::{Family, Function, Language, LanguageError, Measure};
use ulearn_learn::stream::{Choices, Design, Horizon, Ladder, StreamError, Vocabulary};
use ulearn_syntax::{Atom, Operators, Predicate, Term, read_term};
use ulearn_task::{Diagnostic, ExampleSource, Task};

use crate::context::Context;
use crate::exit::Failure;
use crate::flags::{self, TaskFlags};

/// A task, which may be left out, and the language of programs.
#[derive(Args)]
#[command(mut_arg("paths", |paths| paths.required(false)))]
pub struct LanguageFlags {
    #[command(flatten)]
    pub task: TaskFlags,
    /// The alphabet's predicates, as in p/1,q/2 [default: the task's]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = predicate, help_heading = LANGUAGE)]
    predicates: Option<Vec<Predicate>>,
    /// More predicates that programs may call but not define, such as built-ins
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = predicate, help_heading = LANGUAGE)]
    calls: Vec<Predicate>,
    /// The function symbols and constants, as in 0/0,s/1 or '[]/0,[|]/2' [default: the task's]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = function, help_heading = LANGUAGE)]
    functions: Option<Vec<Function>>,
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
    #[arg(long, value_name = "D", default_value_t = 2, value_parser = clap::value_parser!(u32).range(0..=6), help_heading = LANGUAGE)]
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

fn function(text: &str) -> Result<Function, &'static str> {
    let (name, arity) = text.rsplit_once('/').ok_or("expected NAME/ARITY, as in s/1")?;
    let arity: u8 = arity.trim().parse().or(Err("an arity is a whole number up to 255"))?;
    let name = match (name.trim(), arity) {
        ("[|]" | ".", 2) => Term::Atom(Atom::CONS),
        (name, _) => read_term(name, Operators::standard()).or(Err(NOT_A_NAME))?.term,
    };
    match name {
        Term::Var(_) | Term::Compound(_) => Err(NOT_A_NAME),
        _ if arity > 0 && name.name().is_none() => Err("only an atom can take arguments"),
        _ => Ok(Function { arity: arity.into(), name }),
    }
}

const NOT_A_NAME: &str = "a name is an atom or a number, quoted as in Prolog if need be";

fn predicate(text: &str) -> Result<Predicate, &'static str> {
    let Function { arity, name } = function(text)?;
    Ok(Predicate::new(name.name().ok_or("a predicate's name is an atom")?.clone(), arity))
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

    /// Loads the task, which is empty if there is no path, and reads its symbols.
    pub fn load(&self, context: &Context) -> Result<(&'static Task, Vocabulary<'static>), Failure> {
        let mut loader = self.task.loader(context);
        if self.task.paths.is_empty() {
            loader = loader.text("the command line", "");
        }
        let task = flags::load(loader, context)?;
        if let Some(unknown) = self.calls.iter().find(|&call| !task.program.is_defined(call)) {
            return Err(Failure::usage(format!("--calls names {unknown}, which is not defined")));
        }
        let measure = match self.measure {
            MeasureName::Symbols => Measure::Symbols,
            MeasureName::Literals => Measure::Literals,
        };
        let choices = Choices {
            predicates: self.predicates.clone(),
            calls: self.calls.clone(),
            functions: self.functions.clone(),
            variables: self.variables,
            measure,
        };
        let mut vocabulary = Vocabulary::new(&task.program, &task.bias, choices);
        task.examples.scan(&mut |example| {
            vocabulary.notice(&example.atom);
            ControlFlow::Continue(())
        })?;
        let widest = vocabulary.widest_head();
        if widest > self.variables && self.variables == Choices::default().variables {
            let cap = self.variables;
            let message =
                format!("a head has {widest} places, but a clause has only {cap} variables");
            let help = format!("allow the most general head with --variables {widest} or more");
            context.warn(&Diagnostic::warning(message).help(help));
        }
        Ok((task, vocabulary))
    }

    /// The language, for a command that has no other use for the task.
    pub fn language(&self, context: &Context) -> Result<Language, Failure> {
        Ok(self.load(context)?.1.language()?)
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
    pub fn check_read(&self, language: &LanguageFlags) -> Result<(), Failure> {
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
            Some((flag, _)) => Err(Failure::usage(format!(
                "{flag} is for the paper's figures; --learner progol takes its language from the modes"
            ))),
            None => Ok(()),
        }
    }

    /// The design, once it is seen to suit the task.
    pub fn design(&self, language: &LanguageFlags, task: &Task) -> Result<Design, Failure> {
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
        Err(Failure::usage(refusal))
    }
}

/// The prior over targets, and the guarantee asked of a learner.
#[derive(Args)]
pub struct PriorFlags {
    /// The error to stay within
    #[arg(long, default_value_t = 0.1, value_parser = fraction, help_heading = PRIOR)]
    epsilon: f64,
    /// The chance of failing to
    #[arg(long, default_value_t = 0.05, value_parser = fraction, help_heading = PRIOR)]
    delta: f64,
    /// In D_E, each E_i is this many times less likely than the last [default: 1.25 times the growth of |E_i|, rounded up]
    #[arg(long, value_parser = |text: &str| between(text, 1.0, 1e9), help_heading = PRIOR)]
    gamma: Option<f64>,
    /// In D_P, the mean of i, which is geometric
    #[arg(long, default_value_t = Shape::default().mean, value_parser = |text: &str| between(text, 1.0, 1e4), help_heading = PRIOR)]
    mean: f64,
    /// In D_P, c - size(r) = x has weight x^-A
    #[arg(long, value_name = "A", default_value_t = Shape::default().exponent, value_parser = |text: &str| between(text, 3.0, 100.0), help_heading = PRIOR)]
    exponent: f64,
}

/// Parses a number strictly between two others.
pub fn between(text: &str, low: f64, high: f64) -> Result<f64, String> {
    let number = text.parse().ok().filter(|&number| low < number && number < high);
    number.ok_or_else(|| format!("expected a number above {low} and below {high}"))
}

/// Parses a probability that is neither 0 nor 1.
pub fn fraction(text: &str) -> Result<f64, String> {
    between(text, 0.0, 1.0)
}

impl PriorFlags {
    pub fn shape(&self) -> Shape {
        Shape { gamma: self.gamma, mean: self.mean, exponent: self.exponent }
    }

    pub fn guarantee(&self) -> Guarantee {
        Guarantee { epsilon: self.epsilon, delta: self.delta }
    }
}

impl From<LanguageError> for Failure {
    fn from(error: LanguageError) -> Failure {
        let help = "give a task with examples or a head mode, or a flag such as --predicates p/1";
        let help = (error == LanguageError::NoPredicate).then(|| help.to_owned());
        Diagnostic::error(error.to_string()).help(help).into()
    }
}

impl From<StreamError> for Failure {
    fn from(error: StreamError) -> Failure {
        match error {
            StreamError::Language(error) => error.into(),
            StreamError::Learn(error) => error.into(),
            StreamError::Clause(_) => Failure::usage(error.to_string()),
        }
    }
}

impl From<PriorError> for Failure {
    fn from(error: PriorError) -> Failure {
        Failure::usage(error.to_string())
    }
}
