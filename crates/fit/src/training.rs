//! One training set, as every form sees it.

use fixedbitset::FixedBitSet;
use ulearn_features::{Candidates, Conjunction, Offer};
use ulearn_model::{Forecast, Labels, Structure, Verdict};
use ulearn_syntax::Cancel;
use ulearn_task::Objective;

/// A model over the tests of one offer.
pub type Fit = Structure<Conjunction>;

/// Examples, their labels, and the tests that were offered for them.
pub struct Training<'a> {
    pub(crate) offer: &'a dyn Offer,
    pub(crate) candidates: &'a Candidates,
    pub(crate) labels: &'a Labels,
    pub(crate) examples: &'a [usize],
    /// The examples again.
    pub(crate) all: FixedBitSet,
    /// What an example of each class weighs.
    pub(crate) weights: Vec<f64>,
    pub(crate) cancel: &'a Cancel,
}

/// What a mistake costs on one of these examples, for each class. The mean over the examples is one.
pub fn class_weights(objective: Objective, labels: &Labels, examples: &[usize]) -> Vec<f64> {
    let counts = labels.counts(examples.iter().copied());
    let present = counts.iter().filter(|count| **count > 0).count() as f64;
    let weight = |&count: &u64| match objective {
        Objective::Accuracy => 1.0,
        Objective::Balanced => examples.len() as f64 / (present * count.max(1) as f64),
    };
    counts.iter().map(weight).collect()
}

/// The mean of some numbers, and their standard deviation if it is not zero, or else one.
pub(crate) fn mean_and_spread(numbers: &[f64], examples: &[usize]) -> (f64, f64) {
    let (values, count) = (examples.iter().map(|&at| numbers[at]), examples.len().max(1) as f64);
    let mean = values.clone().sum::<f64>() / count;
    let spread = (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
    (mean, if spread.is_normal() { spread } else { 1.0 })
}

impl<'a> Training<'a> {
    /// `offer` must be for these `examples`, which are in rising order.
    pub fn new(
        offer: &'a dyn Offer,
        labels: &'a Labels,
        examples: &'a [usize],
        objective: Objective,
        cancel: &'a Cancel,
    ) -> Self {
        let mut all = FixedBitSet::with_capacity(labels.examples());
        all.extend(examples.iter().copied());
        let (candidates, weights) =
            (offer.candidates(), class_weights(objective, labels, examples));
        Training { offer, candidates, labels, examples, all, weights, cancel }
    }

    /// A set with no examples in it.
    pub(crate) fn none(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.all.len())
    }

    /// The examples of each class. Numbers have none.
    pub(crate) fn classes(&self) -> Vec<FixedBitSet> {
        let Labels::Classes { of, count } = self.labels else { return Vec::new() };
        let mut classes = vec![self.none(); *count];
        self.examples.iter().for_each(|&example| classes[of[example] as usize].insert(example));
        classes
    }

    /// What an example weighs.
    #[inline]
    pub(crate) fn weight(&self, example: usize) -> f64 {
        match self.labels {
            Labels::Classes { of, .. } => self.weights[of[example] as usize],
            Labels::Numbers(_) => 1.0,
        }
    }

    /// The training examples of which a conjunction holds.
    pub(crate) fn cover(&self, conjunction: &Conjunction) -> FixedBitSet {
        let mut cover = self.candidates.cover(conjunction);
        cover.intersect_with(&self.all);
        cover
    }

    pub(crate) fn verdict(&self, examples: impl Iterator<Item = usize>) -> Verdict {
        Verdict::of(self.labels, &Vec::from_iter(examples), &self.weights)
    }

    /// What a model says of any of the source's examples.
    pub fn forecasts(&self, fit: &Fit, examples: &[usize]) -> Vec<Forecast> {
        fit.forecasts(examples, |conjunction, example| self.candidates.holds(conjunction, example))
    }

    /// The literals in a model's description.
    pub fn size(&self, fit: &Fit) -> f32 {
        let conditions =
            fit.conditions().into_iter().map(|it| self.candidates.size(it)).sum::<f32>();
        conditions
            + match fit {
                // A rule that has exceptions needs a literal to call them.
                Structure::Rules(rules) => {
                    let guards = rules.rules.iter().map(|(guard, _)| guard);
                    let guards = guards.chain(rules.exceptions.iter().flatten());
                    guards.filter(|guard| guard.unless.is_some()).count() as f32
                }
                // These have a head, and literals that add up and compare.
                _ => 3.0,
            }
    }

    /// The conjunction with the same training cover, no needless test, and the roundest thresholds.
    pub(crate) fn tidied(&self, conjunction: &Conjunction) -> Conjunction {
        let (mut tidy, size) = (conjunction.clone(), self.cover(conjunction).count_ones(..));
        for at in (0..tidy.tests.len()).rev() {
            let mut test = tidy.tests.remove(at);
            let without = self.cover(&tidy);
            if without.count_ones(..) > size {
                test.part = self.candidates.centred(test.part as usize, without.ones()) as u32;
                tidy.tests.insert(at, test);
            }
        }
        tidy
    }
}
