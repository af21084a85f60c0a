//! `ulearn plan layers`.

use std::num::NonZeroU64;

use clap::Args;
use serde_json::{Value, json};
use ulearn_learn::layered::{Options, Planned, Schedule};

use crate::context::Context;
use crate::exit::{Exit, Failure};
use crate::layer_flags::{bits, chance, window};

/// The longest schedule that is printed.
const MOST_LAYERS: u32 = 100_000;

/// The sample sizes and expected errors of `learn --layered`
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn plan layers --bits 10000
  ulearn plan layers --bits 10000 --window 2000 --epsilon 0.01")]
pub struct Layers {
    /// The size of the concept
    #[arg(long, value_name = "N", value_parser = bits)]
    bits: f64,
    /// The chance of failure to allow for
    #[arg(long, value_name = "D", value_parser = chance, default_value_t = Options::default().delta)]
    delta: f64,
    /// Stop once the expected error is this low
    #[arg(long, visible_alias = "target-error", value_name = "E", value_parser = chance)]
    epsilon: Option<f64>,
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_LAYERS)), help = format!(
        "Stop after this many layers [default: {}, or no limit with --epsilon]", Options::LAYERS
    ))]
    layers: Option<u32>,
    /// The most examples that the learner can hold
    #[arg(long, value_name = "L", value_parser = window)]
    window: Option<NonZeroU64>,
}

impl Layers {
    pub fn run(self, context: &Context) -> Result<Exit, Failure> {
        let schedule = Schedule::for_bits(self.bits, self.delta).within(self.window.map(u64::from));
        let (layers, b) = (self.plan(schedule)?, schedule.b());
        if context.json {
            let layer = |&Planned { seen, trained_on, error }: &Planned| {
                let [seen, trained_on] = [seen, trained_on].map(|count| count.round() as u64);
                json!({ "seen": seen, "trained_on": trained_on, "error": error })
            };
            let layers: Value = layers.iter().map(layer).collect();
            context.print_json(json!({
                "bits": self.bits, "delta": self.delta, "window": self.window, "b": b, "layers": layers,
            }))?;
        } else {
            context.print(table(&layers, b))?;
        }
        Ok(Exit::Done)
    }

    fn plan(&self, schedule: Schedule) -> Result<Vec<Planned>, Failure> {
        let asked = self.layers.map(|layers| layers as usize);
        let asked = asked.or(self.epsilon.is_none().then_some(Options::LAYERS));
        let mut layers = Vec::new();
        for layer in schedule.layers().take(MOST_LAYERS as usize) {
            layers.push(layer);
            if Some(layers.len()) == asked || Some(layer.error) <= self.epsilon {
                return Ok(layers);
            }
        }
        Err(Failure::usage(match layers.len() {
            count if count == MOST_LAYERS as usize => {
                format!("that takes more than {count} layers; a larger --window takes fewer")
            }
            count => format!("after layer {count} there would be more than 2^64 examples"),
        }))
    }
}

fn table(layers: &[Planned], b: f64) -> String {
    let mut text = format!("b = bits + ln(1/delta) = {b:.1}\n\n");
    text += "layer         seen   trained on       error       seen/b    trained/b\n";
    for (number, Planned { seen, trained_on, error }) in (1..).zip(layers) {
        let error = if *error < 1e-4 { format!("{error:.2e}") } else { format!("{error:.5}") };
        let (x, t) = (seen / b, trained_on / b);
        text += &format!(
            "{number:<5} {seen:>12.0} {trained_on:>12.0} {error:>11} {x:>12.3} {t:>12.3}\n"
        );
    }
    let total: f64 = layers.iter().map(|layer| layer.trained_on.round()).sum();
    text + &format!("total {:>12} {total:>12.0}\n", "")
}
