//! Inner folds, and the rule by which their results decide.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use ulearn_learner::folds::deal;
use ulearn_task::Objective;

use ulearn_features::{Catalogue, label_weights};
use ulearn_learner::{Choice, Trial, Tuning};

/// A small training set is divided several times, until there are this many held-out verdicts, so
/// that the luck of one division decides less.
const ENOUGH_VERDICTS: usize = 1000;
const MOST_ROUNDS: usize = 3;

/// What one choice gave on one inner fold.
pub struct Outcome {
    /// What was tried.
    pub choice: Choice,
    /// The examples that its theory calls positive. Only the fold's own are looked at.
    pub proved: FixedBitSet,
    /// The description length of its theory, in literals.
    pub length: f64,
}

/// Stratified divisions of one training set, one round after another.
pub struct Validation {
    /// For each fold, the examples outside it, in rising order.
    pub training: Vec<Vec<usize>>,
    /// For each fold, its own examples.
    pub held_out: Vec<FixedBitSet>,
    /// The folds in one round.
    folds: usize,
    /// The positives and the negatives.
    labelled: [FixedBitSet; 2],
    objective: Objective,
}

impl Validation {
    /// Nothing unless there are two different examples of each label. The copies of an example
    /// stay in one fold, whatever their labels.
    pub fn new(catalogue: &Catalogue, examples: &[usize], folds: usize) -> Option<Self> {
        let (settings, labelled) = (catalogue.problem.settings, catalogue.labelled(examples));
        let atom = |example: usize| &catalogue.coverage.examples()[example].atom;
        let mut atoms = IndexSet::new();
        let (mut groups, mut of_a_label) = (Vec::new(), [0; 2]);
        let labels: Vec<bool> = examples.iter().map(|&example| labelled[0][example]).collect();
        for (&example, &label) in examples.iter().zip(&labels) {
            let (group, is_new) = atoms.insert_full(atom(example));
            of_a_label[usize::from(label)] += usize::from(is_new);
            groups.push(group);
        }
        if of_a_label.iter().any(|&count| count < 2) {
            return None;
        }
        let folds = folds.min(atoms.len());
        let mut held_out = Vec::new();
        for round in 0..ENOUGH_VERDICTS.div_ceil(atoms.len()).min(MOST_ROUNDS) {
            let dealt = deal(&labels, &groups, folds, settings.seed.wrapping_add(round as u64));
            let own = |fold| examples.iter().zip(&dealt).filter(move |it| *it.1 == fold);
            held_out.extend((0..folds).map(|fold| catalogue.set(own(fold).map(|it| *it.0))));
        }
        let outside = |fold: &FixedBitSet| {
            examples.iter().copied().filter(|&example| !fold[example]).collect()
        };
        Some(Validation {
            training: held_out.iter().map(outside).collect(),
            held_out,
            folds,
            labelled,
            objective: settings.objective,
        })
    }

    /// The same, divided only once.
    pub fn first_round(mut self) -> Self {
        self.training.truncate(self.folds);
        self.held_out.truncate(self.folds);
        self
    }

    /// Decides from each fold's outcomes, which must list the same choices in the same order.
    ///
    /// Two choices are compared example by example. That is sharper than comparing their scores'
    /// own errors, most of which they share. More rounds add no examples, and do not count as more.
    /// A difference is noise up to `margin` of its standard errors.
    pub fn choose(&self, outcomes: Vec<Vec<Outcome>>, margin: f64) -> Tuning {
        let rounds = outcomes.len() / self.folds;
        let weights = label_weights(self.objective, &self.labelled);
        let examples = self.labelled.iter().map(|set| set.count_ones(..)).sum::<usize>() as f64;
        // For each example, the rounds in which it was labelled wrongly.
        let mistakes = |choice: usize| {
            let mut mistakes = vec![0u8; self.labelled[0].len()];
            for (fold, own) in outcomes.iter().zip(&self.held_out) {
                let wrong = &(&fold[choice].proved ^ &self.labelled[0]) & own;
                wrong.ones().for_each(|example| mistakes[example] += 1);
            }
            mistakes
        };
        let mean = |count: &dyn Fn(usize) -> u32, power: i32| {
            let total = |(set, weight): (&FixedBitSet, f64)| {
                let sum: u64 = set.ones().map(|example| u64::from(count(example))).sum();
                sum as f64 * (weight / rounds as f64).powi(power)
            };
            self.labelled.iter().zip(weights).map(total).sum::<f64>() / examples
        };
        let mistakes: Vec<Vec<u8>> = (0..outcomes[0].len()).map(mistakes).collect();
        let losses: Vec<f64> =
            mistakes.iter().map(|wrong| mean(&|example| wrong[example].into(), 1)).collect();
        let best = least(0..losses.len(), |choice| losses[choice]);

        let trial = |choice: usize| {
            let apart =
                |example: usize| mistakes[choice][example].abs_diff(mistakes[best][example]);
            let mean_square = mean(&|example| u32::from(apart(example)).pow(2), 2);
            let variance = mean_square - (losses[choice] - losses[best]).powi(2);
            let length: f64 = outcomes.iter().map(|fold| fold[choice].length).sum();
            Trial {
                choice: outcomes[0][choice].choice,
                score: 1.0 - losses[choice],
                noise: margin * (variance.max(0.0) / examples).sqrt(),
                length: length / outcomes.len() as f64,
            }
        };
        let trials: Vec<Trial> = (0..losses.len()).map(trial).collect();
        let is_as_good = |&choice: &usize| losses[choice] - losses[best] <= trials[choice].noise;
        let chosen = least((0..trials.len()).filter(is_as_good), |choice| trials[choice].length);
        Tuning { objective: self.objective, folds: self.folds, rounds, trials, chosen, best }
    }
}

/// The first of the choices with the least key.
fn least(choices: impl Iterator<Item = usize>, key: impl Fn(usize) -> f64) -> usize {
    choices.min_by(|&left, &right| key(left).total_cmp(&key(right))).expect("there is a choice")
}
