//! `--layered`: its flags, and the account of the layers in words and as JSON.

use std::num::{NonZeroU64, NonZeroUsize};

use clap::Args;
use serde_json::{Value, json};
use ulearn_learn::layered::{DEFAULT_RESERVOIR, Ending, Layer, Layering, Options};
use ulearn_learn::{Layered, Learner};

/// The most bits that a concept may be said to have.
const MOST_BITS: f64 = 1e12;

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

fn number(text: &str, allowed: impl Fn(f64) -> bool, expected: &str) -> Result<f64, String> {
    text.parse().ok().filter(|&it| allowed(it)).ok_or_else(|| format!("expected {expected}"))
}

pub fn bits(text: &str) -> Result<f64, String> {
    let expected = format!("a number from 1 to {MOST_BITS:e}");
    number(text, |bits| (1.0..=MOST_BITS).contains(&bits), &expected)
}

pub fn chance(text: &str) -> Result<f64, String> {
    number(text, |chance| 0.0 < chance && chance < 1.0, "a number above 0 and below 1")
}

fn error(text: &str) -> Result<f64, String> {
    number(text, |error| (0.0..1.0).contains(&error), "a share from 0 to below 1, as in 0.001")
}

pub fn window(text: &str) -> Result<NonZeroU64, &'static str> {
    let window = text.parse().ok().filter(|window: &NonZeroU64| window.get() >= 2);
    window.ok_or(
        "expected a whole number from 2, to hold an error and an example to contrast it with",
    )
}

impl LayerFlags {
    /// The learner, layered if the flags ask for that.
    pub fn wrap(&self, learner: Box<dyn Learner>) -> Box<dyn Learner> {
        let LayerFlags {
            layered,
            bits,
            delta,
            first_sample,
            window,
            reservoir,
            min_errors,
            target_error,
            layers,
        } = *self;
        let options = Options {
            bits,
            delta,
            first_sample,
            window,
            reservoir,
            min_errors,
            target_error,
            layers,
        };
        if layered { Box::new(Layered { learner, options }) } else { learner }
    }
}

/// Adds the keys `layers` and `layers_ended` to a result, if it is layered.
pub fn with_layers(mut object: Value, layering: Option<&Layering>) -> Value {
    let layer = |layer: &Layer| {
        json!({
            "seen": layer.seen,
            "trained_on": layer.trained_on,
            "error": layer.error(),
            "tested": layer.tested,
            "predicted": layer.predicted,
            "kept": layer.kept,
        })
    };
    if let Some(Layering { layers, ending }) = layering {
        object["layers"] = layers.iter().map(layer).collect();
        object["layers_ended"] = ending_names(*ending).0.into();
    }
    object
}

fn ending_names(ending: Ending) -> (&'static str, &'static str) {
    match ending {
        Ending::TargetError => ("target_error", "the target error was reached"),
        Ending::Layers => ("layers", "the limit on layers was reached"),
        Ending::Data => ("data", "the examples ran out"),
        Ending::Stopped => ("stopped", "learning was cut short"),
    }
}

/// A table of the layers, for the top of a theory file.
pub fn layers_table(Layering { layers, ending }: &Layering) -> String {
    let row = |[layer, cells @ .., remark]: [String; 7]| {
        format!("{layer:<5}{}  {remark}\n", cells.map(|cell| format!(" {cell:>11}")).concat())
    };
    let percent = |share: Option<f64>| share.map_or("-".into(), |it| format!("{:.4}%", 100.0 * it));
    let headings = ["layer", "seen", "trained on", "tested on", "error", "predicted", ""];
    let mut text = row(headings.map(String::from));
    for (number, layer) in (1u64..).zip(layers) {
        let counts = [number, layer.seen, layer.trained_on, layer.tested];
        let [number, seen, trained_on, tested] = counts.map(|count| count.to_string());
        let [error, predicted] = [layer.error(), layer.predicted].map(percent);
        let remark = if layer.kept { "" } else { "not kept" }.to_owned();
        text += &row([number, seen, trained_on, tested, error, predicted, remark]);
    }
    format!("{text}Layering ended because {}.", ending_names(*ending).1)
}
