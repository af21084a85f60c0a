//! `ulearn plan samples`.

use clap::Args;
use serde_json::{Value, json};
use ulearn_analysis::prior::Prior;
use ulearn_analysis::samples::Delay;
use ulearn_enumerator::{Count, Enumeration, Family};
use ulearn_task::Diagnostic;

use crate::context::Context;
use crate::exit::{Exit, Failure};
use crate::model_flags::{LanguageFlags, PriorFlags, between};

/// Blumer's bound, the average-case bound for a language, and the delay bounds
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn plan samples --bits 100 --epsilon 0.05
  ulearn plan samples --predicates p/1 --functions 0/0,s/1 --length 8")]
pub struct Samples {
    /// For Blumer's bound, there are 2^N hypotheses
    #[arg(long, value_name = "N", value_parser = |text: &str| between(text, 0.0, 1e12))]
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
    pub fn run(self, context: &Context) -> Result<Exit, Failure> {
        let guarantee = self.prior.guarantee();
        let (epsilon, delta) = (guarantee.epsilon, guarantee.delta);
        let mut object = json!({ "epsilon": epsilon, "delta": delta, "blumer": null });
        let mut text =
            format!("For an error of at most {epsilon}, except with probability {delta}:\n");
        let language = match (self.language.is_given() || self.length.is_some(), self.bits) {
            (true, _) => Some(self.language.language(context)?),
            (false, Some(_)) => None,
            (false, None) => {
                let help = "give --bits N, a task, or an alphabet such as --predicates p/1";
                return Err(Diagnostic::error("there is nothing to plan for")
                    .help(help.to_owned())
                    .into());
            }
        };

        let mut blumer =
            self.bits.map(|n| (guarantee.blumer_for_bits(n), format!("2^{n} hypotheses")));
        if let (Some(language), Some(length)) = (&language, self.length) {
            let programs: Count = language.counts(length)?.iter().sum();
            if programs.is_zero() {
                return Err(Failure::usage(format!("no program has a length of {length} or less")));
            }
            let what = format!("the {programs} programs up to length {length}");
            blumer = Some((guarantee.blumer(&programs), what));
        }
        if let Some((examples, hypotheses)) = blumer {
            object["blumer"] = examples.into();
            text +=
                &format!("\nWorst case, over {hypotheses}\n{}", row("Blumer's bound", examples));
        }

        let polynomial = Family::Polynomial { degree: self.language.block_degree };
        for (key, family) in [("exponential", Family::Exponential), ("polynomial", polynomial)] {
            object[key] = Value::Null;
            let Some(language) = language.clone() else { continue };
            let prior = Prior::new(&Enumeration { language, family }, self.prior.shape())?;
            let (average, delay) = (guarantee.average_case(&prior), Delay::new(&prior));
            let (es, n_f, q) = (prior.expected_search(usize::MAX), prior.n_f(), delay.q);
            object[key] = json!({
                "beta": prior.beta, "gamma": prior.gamma, "expected_search": es, "n_f": n_f,
                "average_case": average, "q": q, "delay": delay.examples,
            });
            text += &format!("\nTargets from {prior}\n");
            text += &row(&format!("average case (ES = {es:.2})"), average);
            text += &row(&format!("delay (q = {q}, n_F = {n_f:.2})"), delay.examples);
        }
        if language.is_some() {
            text += "\nAfter the delay the mean error is below 1/sqrt(m), whatever epsilon and delta are.\n";
        }
        if context.json { context.print_json(object) } else { context.print(text) }?;
        Ok(Exit::Done)
    }
}

fn row(name: &str, examples: u64) -> String {
    format!("  {name:<36} {examples:>9} examples\n")
}
