//! `ulearn plan layers`.

use std::num::NonZeroU64;

use clap::Args;
use ulearn::internal::{MOST_LAYERS, Options};
use ulearn::{LayerPlan, PlannedLayer, Result};

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::Maybe;
use crate::layer_flags::{bits, chance, window};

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
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_LAYERS as i64), help = format!(
        "Stop after this many layers [default: {}, or no limit with --epsilon]", Options::LAYERS
    ))]
    layers: Option<u32>,
    /// The most examples that the learner can hold
    #[arg(long, value_name = "L", value_parser = window)]
    window: Option<NonZeroU64>,
}

impl Layers {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let layers = ulearn::Layers::new()
            .bits(self.bits)
            .delta(self.delta)
            .maybe(self.epsilon, ulearn::Layers::target_error)
            .maybe(self.layers, |layers, most| layers.layers(most as usize))
            .maybe(self.window.map(u64::from), ulearn::Layers::window);
        context.show(&layers.plan()?, table)?;
        Ok(Exit::Done)
    }
}

fn table(LayerPlan { layers, b, .. }: &LayerPlan) -> String {
    let mut text = format!("b = bits + ln(1/delta) = {b:.1}\n\n");
    text += "layer         seen   trained on       error       seen/b    trained/b\n";
    for (number, PlannedLayer { seen, trained_on, error, .. }) in (1..).zip(layers) {
        let error = if *error < 1e-4 { format!("{error:.2e}") } else { format!("{error:.5}") };
        let (x, t) = (seen / b, trained_on / b);
        text += &format!(
            "{number:<5} {seen:>12.0} {trained_on:>12.0} {error:>11} {x:>12.3} {t:>12.3}\n"
        );
    }
    let total: f64 = layers.iter().map(|layer| layer.trained_on.round()).sum();
    text + &format!("total {:>12} {total:>12.0}\n", "")
}
