//! Ordered rules for numbers. A new rule takes some of the examples of an old one, and goes just
//! before it.

use fixedbitset::FixedBitSet;
use ulearn_features::Conjunction;
use ulearn_model::{Guard, Rules};

use crate::Training;
use crate::beam::Beam;
use crate::gain::{Gain, place_of_error, stratify};
use crate::training::mean_and_spread;

const SEARCH: Beam = Beam { width: 3, depth: 3, results: 6, negation: true, floor: f32::MIN };
/// A price is in mistakes, and this many nats of fit count as one.
const NATS_OF_A_MISTAKE: f64 = 2.0;
/// However well the rules fit, errors are taken to have at least this share of the labels' variance.
const LEAST_VARIANCE: f64 = 1e-6;

/// A rule, with the examples that it decides.
struct Slot {
    condition: Conjunction,
    decides: FixedBitSet,
    /// Rules that might go before it, each with the squared error that it would save.
    rivals: Option<Vec<(Conjunction, f64)>>,
}

/// The search, at one price after another.
pub(super) struct NumberSearch<'t> {
    training: &'t Training<'t>,
    /// The labels, in standard deviations from their mean.
    numbers: Vec<f64>,
    negation: bool,
    /// The last is the default.
    slots: Vec<Slot>,
    squared_error: f64,
}

impl<'t> NumberSearch<'t> {
    pub fn new(training: &'t Training<'t>, numbers: &[f64], negation: bool) -> Self {
        let (mean, spread) = mean_and_spread(numbers, training.examples);
        let condition = training.candidates.bare(|head| head.is_general).next();
        let slot = |condition| Slot { condition, decides: training.all.clone(), rivals: None };
        NumberSearch {
            training,
            numbers: numbers.iter().map(|number| (number - mean) / spread).collect(),
            negation,
            slots: condition.map(slot).into_iter().collect(),
            squared_error: training.examples.len() as f64,
        }
    }

    /// Adds each rule that saves more than it costs at this price.
    pub fn lower_price(&mut self, price: f64) -> Rules<Conjunction> {
        let training = self.training;
        while !training.cancel.is_requested() {
            let variance =
                (self.squared_error / training.examples.len() as f64).max(LEAST_VARIANCE);
            let literal_cost = 2.0 * variance * NATS_OF_A_MISTAKE * price;
            let mut best: Option<(f64, usize, Conjunction, f64)> = None;
            for at in 0..self.slots.len() {
                if self.slots[at].rivals.is_none() {
                    self.slots[at].rivals = Some(self.rivals(at, 1.0 / variance));
                }
                for (rival, saving) in self.slots[at].rivals.iter().flatten() {
                    let worth = saving - literal_cost * f64::from(training.candidates.size(rival));
                    if worth > best.as_ref().map_or(0.0, |best| best.0) {
                        best = Some((worth, at, rival.clone(), *saving));
                    }
                }
            }
            let Some((_, at, condition, saving)) = best else { break };
            let (old, cover) = (&mut self.slots[at], training.cover(&condition));
            let decides = &cover & &old.decides;
            old.decides.difference_with(&cover);
            old.rivals = None;
            self.slots.insert(at, Slot { condition, decides, rivals: None });
            self.squared_error -= saving;
        }

        let mut rules = Vec::from_iter(self.slots.iter().map(|slot| {
            let guard = Guard { condition: training.tidied(&slot.condition), unless: None };
            (guard, training.verdict(slot.decides.ones()))
        }));
        let otherwise =
            rules.pop().map_or_else(|| training.verdict(training.all.ones()), |it| it.1);
        Rules { rules, otherwise, exceptions: Vec::new() }
    }

    /// The sum and the number of the labels in a set.
    fn total(&self, set: &FixedBitSet) -> (f64, f64) {
        (set.ones().map(|example| self.numbers[example]).sum(), set.count_ones(..) as f64)
    }

    fn rivals(&self, at: usize, precision: f64) -> Vec<(Conjunction, f64)> {
        let (training, Slot { condition, decides, .. }) = (self.training, &self.slots[at]);
        let (sum, count) = self.total(decides);
        let strata =
            stratify(decides, |it| place_of_error(self.numbers[it] - sum / count, precision));
        let aim = Gain {
            ridge: precision as f32,
            test_cost: (1.0 + training.candidates.lengths().len() as f32).ln() / 2.0,
            ..Gain::new(&strata)
        };
        let beam = Beam { negation: self.negation, ..SEARCH };
        let mut reaching = training.none();
        self.slots[at..].iter().for_each(|slot| reaching.union_with(&slot.decides));
        let rival = |mut rival: Conjunction| {
            let taken = &training.cover(&rival) & decides;
            let (own, members) = self.total(&taken);
            let apart = own - members * sum / count;
            let saving = apart * apart * (1.0 / (members + 1.0) + 1.0 / (count - members + 1.0));
            // Earlier rules may have taken all that one of its tests would keep out.
            for at in (0..rival.tests.len()).rev() {
                let test = rival.tests.remove(at);
                if training.cover(&rival).intersection_count(&reaching) > members as usize {
                    rival.tests.insert(at, test);
                }
            }
            (0.0 < members && members < count).then_some((rival, saving))
        };
        let found = beam.search(training, &strata, &aim, [condition.clone()].into_iter());
        found.into_iter().filter_map(rival).collect()
    }
}
