//! `ulearn plan samples`.

use clap::Args;
use ulearn::internal::HYPOTHESIS_BITS;
use ulearn::{AverageCase, Result, SamplePlan};

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::Maybe;
use crate::papers::flags::{LanguageFlags, PriorFlags, between};

/// Blumer's bound, the average-case bound for a language, and the delay bounds
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn plan samples --bits 100 --epsilon 0.05
  ulearn plan samples --predicates p/1 --functions 0/0,s/1 --length 8")]
pub struct Samples {
    /// For Blumer's bound, there are 2^N hypotheses
    #[arg(long, value_name = "N", value_parser = between(HYPOTHESIS_BITS))]
    bits: Option<f64>,
    /// For Blumer's bound, the hypotheses are the language's programs up to this length
    #[arg(long, value_name = "I", conflicts_with = "bits")]
    length: Option<usize>,
    #[command(flatten)]
    prior: PriorFlags,
    #[command(flatten)]
    language: LanguageFlags,
}

impl Samples {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let PriorFlags { epsilon, delta, gamma, mean, exponent } = self.prior;
        let mut samples = ulearn::Samples::new()
            .guarantee(epsilon, delta)
            .maybe(self.bits, ulearn::Samples::bits)
            .maybe(self.length, ulearn::Samples::length)
            .maybe(gamma, ulearn::Samples::gamma)
            .polynomial(self.language.block_degree, mean, exponent);
        if self.language.is_given() || self.length.is_some() {
            samples = samples.language(self.language.load(context)?, self.language.language()?);
        }
        let plan = samples.plan()?;
        context.warn_of(&plan.warnings);
        context.show(&plan, text)?;
        Ok(Exit::Done)
    }
}

fn text(plan: &SamplePlan) -> String {
    let row = |name: &str, examples: &u64| format!("  {name:<36} {examples:>9} examples\n");
    let SamplePlan { epsilon, delta, hypotheses, .. } = plan;
    let mut text = format!("For an error of at most {epsilon}, except with probability {delta}:\n");
    if let Some(examples) = &plan.blumer {
        text += &format!("\nWorst case, over {hypotheses}\n{}", row("Blumer's bound", examples));
    }
    for case in plan.exponential.iter().chain(&plan.polynomial) {
        let AverageCase { prior, expected_search, n_f, average_case, q, delay, .. } = case;
        text += &format!("\nTargets from {prior}\n");
        text += &row(&format!("average case (ES = {expected_search:.2})"), average_case);
        text += &row(&format!("delay (q = {q}, n_F = {n_f:.2})"), delay);
    }
    if plan.exponential.is_some() {
        text += "\nAfter the delay the mean error is below 1/sqrt(m), whatever epsilon and delta are.\n";
    }
    text
}
