//! Sample sizes, worked out in advance.

use serde::{Serialize, Serializer};
use ulearn_enumerator::{Count, Enumeration, Family};
use ulearn_layered::{Options, Schedule};
use ulearn_online::prior::{Prior, Shape};
use ulearn_online::samples::{Delay, Guarantee};
use ulearn_task::{self as task, Mention};

use crate::internal::{
    BLOCK_DEGREE, EXPONENT, FRACTION, GAMMA, HYPOTHESIS_BITS, MEAN, MOST_BLOCK_DEGREE, MOST_LAYERS,
};
use crate::{Diagnostic, Error, Language, Layers, Result, Task};

/// The sample sizes and errors that the layered-learning paper expects.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LayerPlan {
    bits: f64,
    delta: f64,
    window: Option<u64>,
    /// The paper's b, which is bits + ln(1/delta).
    pub b: f64,
    /// The layers, in order.
    pub layers: Vec<PlannedLayer>,
}

/// What is expected of one layer. Counts are serialised as whole numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PlannedLayer {
    /// The examples in its sample and all earlier ones.
    #[serde(serialize_with = "rounded")]
    pub seen: f64,
    /// The examples that its learner is given.
    #[serde(serialize_with = "rounded")]
    pub trained_on: f64,
    /// The error after it.
    pub error: f64,
}

fn rounded<S: Serializer>(count: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(count.round() as u64)
}

impl Layers {
    /// The schedule for a concept of so many [`bits`](Self::bits), which must be given. It heeds
    /// `delta`, `window`, `target_error` and `layers`.
    pub fn plan(&self) -> Result<LayerPlan> {
        let Options { bits, delta, window, target_error, layers: asked, .. } = self.options()?;
        let bits = bits.ok_or_else(|| Error::input(format!("a plan needs {}", Mention::Bits)))?;
        let window = window.map(u64::from);
        let asked = asked.map(usize::from).or(target_error.is_none().then_some(Options::LAYERS));
        let (schedule, mut layers) = (Schedule::for_bits(bits, delta).within(window), Vec::new());
        for ulearn_layered::Planned { seen, trained_on, error } in
            schedule.layers().take(MOST_LAYERS)
        {
            layers.push(PlannedLayer { seen, trained_on, error });
            if Some(layers.len()) == asked || Some(error) <= target_error {
                return Ok(LayerPlan { bits, delta, window, b: schedule.b(), layers });
            }
        }
        Err(Error::input(match layers.len() {
            MOST_LAYERS => format!(
                "that takes more than {MOST_LAYERS} layers; a larger {} takes fewer",
                Mention::Window
            ),
            count => format!("after layer {count} there would be more than 2^64 examples"),
        }))
    }
}

/// Asks how many examples are enough, by the bounds of the U-learning paper.
///
/// ```
/// let plan = ulearn::Samples::new().bits(100.0).guarantee(0.05, 0.05).plan()?;
/// assert_eq!(plan.blumer, Some(1447));
/// # Ok::<(), ulearn::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Samples {
    guarantee: Guarantee,
    bits: Option<f64>,
    length: Option<usize>,
    language: Option<(Task, Language)>,
    shape: Shape,
    block_degree: Option<u32>,
}

/// What [`Samples::plan`] gives.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SamplePlan {
    /// The error to stay within.
    pub epsilon: f64,
    /// The chance of failing to.
    pub delta: f64,
    /// Blumer's bound, for any consistent learner and every target.
    pub blumer: Option<u64>,
    /// The hypotheses that it is over, in words.
    #[serde(skip)]
    pub hypotheses: String,
    /// The bounds for targets from the language's D_E.
    pub exponential: Option<AverageCase>,
    /// The bounds for targets from its D_P.
    pub polynomial: Option<AverageCase>,
    /// Doubts about the language.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

/// The bounds for targets that are drawn from one prior.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AverageCase {
    /// The prior, in words.
    #[serde(skip)]
    pub prior: String,
    /// In D_E, the factor by which |E_i| grows.
    pub beta: Option<f64>,
    /// The factor by which the chance of E_i falls.
    pub gamma: f64,
    /// The expected number of programs up to the target.
    pub expected_search: f64,
    /// The paper's n_F.
    pub n_f: f64,
    /// The examples that Theorem 3 asks for.
    pub average_case: u64,
    /// The paper's q.
    pub q: u64,
    /// The examples after which the mean error is below 1/√m.
    pub delay: u64,
}

impl Samples {
    /// Nothing to plan for yet: give [`bits`](Self::bits) or a [`language`](Self::language).
    pub fn new() -> Samples {
        Samples::default()
    }

    /// Asks for an error of at most `epsilon` (0.1), except with probability `delta` (0.05).
    pub fn guarantee(self, epsilon: f64, delta: f64) -> Samples {
        Samples { guarantee: Guarantee { epsilon, delta }, ..self }
    }

    /// For Blumer's bound, there are 2^`bits` hypotheses.
    pub fn bits(self, bits: f64) -> Samples {
        Samples { bits: Some(bits), ..self }
    }

    /// For Blumer's bound, the hypotheses are instead the language's programs up to this length.
    pub fn length(self, length: usize) -> Samples {
        Samples { length: Some(length), ..self }
    }

    /// The language that targets are drawn from. The task may be empty.
    pub fn language(self, task: &Task, language: Language) -> Samples {
        Samples { language: Some((task.clone(), language)), ..self }
    }

    /// In D_E, each E_i is this many times less likely than the last. The default is 1.25 times
    /// the growth of |E_i|, rounded up.
    pub fn gamma(self, gamma: f64) -> Samples {
        Samples { shape: Shape { gamma: Some(gamma), ..self.shape }, ..self }
    }

    /// In D_P, E_i has at most i^`degree` programs (2), i is geometric with this `mean` (10), and
    /// a coefficient that exceeds the program's size by x has weight x^-`exponent` (4).
    pub fn polynomial(self, degree: u32, mean: f64, exponent: f64) -> Samples {
        Samples {
            block_degree: Some(degree),
            shape: Shape { mean, exponent, ..self.shape },
            ..self
        }
    }

    /// Works out the bounds that apply.
    pub fn plan(&self) -> Result<SamplePlan> {
        let (Guarantee { epsilon, delta }, Shape { gamma, mean, exponent }) =
            (self.guarantee, self.shape);
        let degree = self.block_degree.unwrap_or(BLOCK_DEGREE);
        let values = [
            ("epsilon", Some(epsilon), FRACTION),
            ("delta", Some(delta), FRACTION),
            ("bits", self.bits, HYPOTHESIS_BITS),
            ("gamma", gamma, GAMMA),
            ("mean", Some(mean), MEAN),
            ("exponent", Some(exponent), EXPONENT),
            ("degree", Some(degree.into()), (-1.0, f64::from(MOST_BLOCK_DEGREE + 1))),
        ];
        for (name, value, (low, high)) in values {
            if let Some(value) = value.filter(|&value| !(low < value && value < high)) {
                let message = format!("`{name}` must be above {low} and below {high}, not {value}");
                return Err(Error::input(message));
            }
        }
        let plan = SamplePlan {
            epsilon,
            delta,
            blumer: self.bits.map(|bits| self.guarantee.blumer_for_bits(bits)),
            hypotheses: self.bits.map(|bits| format!("2^{bits} hypotheses")).unwrap_or_default(),
            ..SamplePlan::default()
        };
        match &self.language {
            Some((task, language)) => task.limits().run(|call| {
                let (vocabulary, warning) = language.vocabulary(task.inner())?;
                let plan = SamplePlan { warnings: call.warnings(warning), ..plan };
                self.over(vocabulary.language()?, degree, plan)
            }),
            None if self.bits.is_some() && self.length.is_none() => Ok(plan),
            None => {
                let (bits, predicates) = (Mention::Bits.with("N"), Mention::Predicates.with("p/1"));
                let help = format!("give {bits}, a task, or an alphabet such as {predicates}");
                Err(task::Diagnostic::error("there is nothing to plan for").help(help).into())
            }
        }
    }

    fn over(
        &self,
        language: ulearn_enumerator::Language,
        degree: u32,
        mut plan: SamplePlan,
    ) -> Result<SamplePlan> {
        if let Some(length) = self.length {
            let programs: Count = language.counts(length)?.iter().sum();
            if programs.is_zero() {
                return Err(Error::input(format!("no program has a length of {length} or less")));
            }
            plan.hypotheses = format!("the {programs} programs up to length {length}");
            plan.blumer = Some(self.guarantee.blumer(&programs));
        }
        let bounds = |family| -> Result<_> {
            let prior =
                Prior::new(&Enumeration { language: language.clone(), family }, self.shape)?;
            let Delay { q, examples: delay } = Delay::new(&prior);
            Ok(Some(AverageCase {
                prior: prior.to_string(),
                beta: prior.beta,
                gamma: prior.gamma,
                expected_search: prior.expected_search(usize::MAX),
                n_f: prior.n_f(),
                average_case: self.guarantee.average_case(&prior),
                q,
                delay,
            }))
        };
        let exponential = bounds(Family::Exponential)?;
        Ok(SamplePlan { exponential, polynomial: bounds(Family::Polynomial { degree })?, ..plan })
    }
}
