//! `--layered` and the flags that go with it.

use std::num::{NonZeroU64, NonZeroUsize};

use clap::Args;
use ulearn::Layers;
use ulearn::internal::{BITS, CHANCE, DEFAULT_RESERVOIR, Limit, Options, TARGET_ERROR, WINDOW};

use crate::flags::Maybe;

#[derive(Args)]
#[command(next_help_heading = "Layering options")]
pub struct LayerFlags {
    /// Learn from a small sample, then correct the errors on ever larger ones
    #[arg(long)]
    layered: bool,
    /// The size of the concept, which sets the sample sizes [default: fitted to the first layer's error]
    #[arg(long, value_name = "N", requires = "layered", value_parser = bits)]
    bits: Option<f64>,
    /// With --bits, the chance of failure to allow for
    #[arg(long, value_name = "D", requires = "bits", value_parser = chance, default_value_t = Options::default().delta)]
    delta: f64,
    #[arg(long, value_name = "N", requires = "layered", help = format!(
        "The size of the first sample [default: from --bits, or else {}]", Options::FIRST_SAMPLE
    ))]
    first_sample: Option<NonZeroU64>,
    #[arg(long, value_name = "L", requires = "layered", value_parser = window, help = format!(
        "The most examples that one layer is trained on [default: {}, or twice the first sample]", Options::WINDOW
    ))]
    window: Option<NonZeroU64>,
    #[arg(long, value_name = "N", requires = "layered", help = format!(
        "The correct examples that a correction is trained on [default: {DEFAULT_RESERVOIR}, or three for each error]"
    ))]
    reservoir: Option<usize>,
    /// Wait for this many errors before each correction
    #[arg(long, value_name = "N", requires = "layered", default_value_t = Options::default().min_errors)]
    min_errors: NonZeroUsize,
    /// Stop once the measured error is this low, as in 0.001
    #[arg(long, value_name = "E", requires = "layered", value_parser = error)]
    target_error: Option<f64>,
    #[arg(long, value_name = "N", requires = "layered", help = format!(
        "Stop after this many layers [default: {}, or no limit with --target-error]", Options::LAYERS
    ))]
    layers: Option<NonZeroUsize>,
}

fn number(text: &str, Limit { allows, expected }: Limit) -> Result<f64, String> {
    text.parse().ok().filter(|&it| allows(it)).ok_or_else(|| format!("expected {expected}"))
}

pub fn bits(text: &str) -> Result<f64, String> {
    number(text, BITS)
}

pub fn chance(text: &str) -> Result<f64, String> {
    number(text, CHANCE)
}

fn error(text: &str) -> Result<f64, String> {
    number(text, TARGET_ERROR)
}

pub fn window(text: &str) -> Result<NonZeroU64, String> {
    number(text, WINDOW)?;
    text.parse().map_err(|_| format!("expected {}", WINDOW.expected))
}

impl LayerFlags {
    /// How to layer, if the flags ask for that.
    pub fn layers(&self) -> Option<Layers> {
        let layers = Layers::new()
            .maybe(self.bits, Layers::bits)
            .delta(self.delta)
            .maybe(self.first_sample.map(u64::from), Layers::first_sample)
            .maybe(self.window.map(u64::from), Layers::window)
            .maybe(self.reservoir, Layers::reservoir)
            .min_errors(self.min_errors.into())
            .maybe(self.target_error, Layers::target_error)
            .maybe(self.layers.map(usize::from), Layers::layers);
        self.layered.then_some(layers)
    }
}
