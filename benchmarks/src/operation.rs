//! One use of a feature, which each interface is asked for in its own way.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::parcels::SLOW;

/// What the input is.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Input {
    Prolog,
    Tables,
}

/// A learner, a form or a command.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Feature {
    Learn,
    Shortest,
    Layered,
    Rules,
    Scorecard,
    Tree,
    Boosted,
    Tune,
    Cv,
    Compare,
    Test,
    Predict,
    Check,
    Explain,
    Export,
    Features,
    Stream,
    Speedup,
}

/// The example that is explained, and what is sped up.
pub const EXAMPLE: &str = "late0(p7)";
pub const TARGET: &str = "late0/1";

/// With wrong labels `shortest` might never finish its proof, so it gets this much of the setting `effort`.
pub const NOISY_EFFORT: u64 = 1_000_000;

#[derive(Clone, Parser)]
pub struct Operation {
    pub feature: Feature,
    pub input: Input,
    pub path: PathBuf,
    /// What `learn` gave for the input.
    pub learned: PathBuf,
    /// Whether some labels are wrong, as they are only in what the command line is given.
    #[arg(skip)]
    pub noisy: bool,
}

/// A value as it is written in arguments and in tables.
pub fn name(value: impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden").get_name().to_owned()
}

impl Operation {
    /// Whether it reads `learned`.
    pub fn needs_learned(&self) -> bool {
        use Feature::{Explain, Export, Features, Predict, Test};
        matches!(self.feature, Test | Predict | Explain | Export | Features)
    }

    /// The file that holds a slow definition of [`TARGET`].
    pub fn slow(&self) -> PathBuf {
        self.path.with_added_extension(SLOW)
    }

    /// The arguments from which it is parsed again.
    pub fn arguments(&self) -> Vec<PathBuf> {
        let names = [name(self.feature), name(self.input)].map(PathBuf::from);
        let paths = [self.path.clone(), self.learned.clone()];
        names.into_iter().chain(paths).collect()
    }
}
