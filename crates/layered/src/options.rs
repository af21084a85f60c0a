//! The options of layering, and the values that they may take.

use std::num::{NonZeroU64, NonZeroUsize};

use ulearn_task::Diagnostic;

/// The values that an option may take.
pub struct Limit {
    /// Whether this is one.
    pub allows: fn(f64) -> bool,
    /// What they are, as a noun phrase.
    pub expected: &'static str,
}

/// For [`Options::bits`].
pub const BITS: Limit =
    Limit { allows: |bits| (1.0..=1e12).contains(&bits), expected: "a number from 1 to 1e12" };

/// For [`Options::delta`].
pub const CHANCE: Limit = Limit {
    allows: |chance| 0.0 < chance && chance < 1.0,
    expected: "a number above 0 and below 1",
};

/// For [`Options::target_error`].
pub const TARGET_ERROR: Limit = Limit {
    allows: |error| (0.0..1.0).contains(&error),
    expected: "a share from 0 to below 1, as in 0.001",
};

/// For [`Options::window`].
pub const WINDOW: Limit = Limit {
    allows: |window| window >= 2.0,
    expected: "a whole number from 2, to hold an error and an example to contrast it with",
};

/// How layering goes. The defaults suit a task of which nothing is known.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The size of the concept. Without it, the schedule is fitted to the first layer's error.
    pub bits: Option<f64>,
    /// With `bits`, the chance of failure that the schedule allows for.
    pub delta: f64,
    /// The size of the first sample, in place of the one that `bits` or the data suggest.
    pub first_sample: Option<NonZeroU64>,
    /// The most examples that one layer is trained on.
    pub window: Option<NonZeroU64>,
    /// The correct examples that one correction is trained on. Without it,
    /// [`DEFAULT_RESERVOIR`](super::DEFAULT_RESERVOIR) or three for each error, whichever is more.
    pub reservoir: Option<usize>,
    /// A sample grows past its scheduled size until it has this many errors.
    pub min_errors: NonZeroUsize,
    /// The measured error that is low enough.
    pub target_error: Option<f64>,
    /// The most layers that are tried. Without it or a target error, [`Options::LAYERS`].
    pub layers: Option<NonZeroUsize>,
}

impl Options {
    /// The default number of layers.
    pub const LAYERS: usize = 10;
    /// The default first sample, given at least three times as many examples.
    pub const FIRST_SAMPLE: u64 = 500;
    /// The default window, unless twice the first sample is more.
    pub const WINDOW: u64 = 4000;

    /// Fails if a value is outside its limit.
    pub fn check(&self) -> Result<(), Diagnostic> {
        let values = [
            ("bits", self.bits, BITS),
            ("delta", Some(self.delta), CHANCE),
            ("target_error", self.target_error, TARGET_ERROR),
            ("window", self.window.map(|window| window.get() as f64), WINDOW),
        ];
        for (name, value, Limit { allows, expected }) in values {
            if let Some(value) = value.filter(|value| !allows(*value)) {
                let error = Diagnostic::error(format!("`{name}` cannot be {value}"));
                return Err(error.help(format!("it takes {expected}")));
            }
        }
        Ok(())
    }
}

impl Default for Options {
    fn default() -> Self {
        Options {
            bits: None,
            delta: 0.05,
            first_sample: None,
            window: None,
            reservoir: None,
            min_errors: NonZeroUsize::new(20).expect("it is not zero"),
            target_error: None,
            layers: None,
        }
    }
}
