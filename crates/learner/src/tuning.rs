//! What tuning tried, and what it chose.

use std::fmt;

use ulearn_task::{Diagnostic, Objective, Settings};

/// What kind of program a theory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Clauses, which may have negated parts and exceptions.
    Rules,
    /// Conditions that are each worth a few points, and a threshold.
    Scorecard,
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Form::Rules => "rules",
            Form::Scorecard => "scorecard",
        })
    }
}

/// A form and some settings. It is displayed as the flags that ask for it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    /// Nothing for greedy covering.
    pub form: Option<Form>,
    /// Each setting's name and value.
    pub settings: Vec<(&'static str, String)>,
}

impl Choice {
    pub fn new(form: Form) -> Self {
        Choice { form: Some(form), settings: Vec::new() }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.settings.push((name, value.to_string()));
        self
    }

    /// The `--set` flags for its settings.
    pub fn settings_as_flags(&self) -> String {
        let flags = self.settings.iter().map(|(name, value)| format!("--set {name}={value}"));
        flags.collect::<Vec<_>>().join(" ")
    }

    /// `settings` with this choice's values.
    pub fn applied_to(&self, settings: &Settings) -> Result<Settings, Diagnostic> {
        let mut settings = settings.clone();
        self.settings.iter().try_for_each(|(name, value)| settings.set(name, value))?;
        Ok(settings)
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.form {
            Some(form) => write!(f, "--form {form}")?,
            None => f.write_str("--learner progol")?,
        }
        if self.settings.is_empty() { Ok(()) } else { write!(f, " {}", self.settings_as_flags()) }
    }
}

/// How one choice did on the inner folds.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// What was tried.
    pub choice: Choice,
    /// The objective on the held-out examples of all inner folds, from 0 to 1.
    pub score: f64,
    /// How far below the best score its own may lie by chance alone.
    pub noise: f64,
    /// The mean description length of its theories, in literals.
    pub length: f64,
}

/// The record of one tuning.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    /// What the scores measure.
    pub objective: Objective,
    /// The number of inner folds.
    pub folds: usize,
    /// How many times the examples were divided into that many.
    pub rounds: usize,
    /// Every choice that was tried.
    pub trials: Vec<Trial>,
    pub chosen: usize,
    pub best: usize,
}

impl Tuning {
    /// The shortest trial whose score is within noise of the best.
    pub fn chosen(&self) -> &Trial {
        &self.trials[self.chosen]
    }

    /// The trial with the best score. Being the best of many, that score is optimistic.
    pub fn best(&self) -> &Trial {
        &self.trials[self.best]
    }
}
