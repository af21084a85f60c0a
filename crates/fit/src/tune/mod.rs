//! Choosing the form and the settings by cross-validation within the training examples.

pub mod rival;
mod validation;

use std::sync::atomic::{AtomicU64, Ordering};

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use ulearn_task::{Diagnostic, Settings};

use ulearn_learner::Choice;

pub use self::validation::{Outcome, Validation};
use crate::form::{Model, Pooling, unhonoured};
use crate::scorecard;
use crate::select::{PRICES, select};
use ulearn_features::{Catalogue, Pool};
use ulearn_learner::unread::{Reader, unread};
use ulearn_learner::{Control, Event, Form, LearnError, Learned};

/// A difference in score is noise up to this many of its standard errors.
pub const NOISE: f64 = 0.25;

/// The sizes of scorecard that are tried.
const ITEMS: [usize; 12] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];

/// Tries forms and settings on inner folds of the training examples, and learns from them all with
/// the simplest choice that did as well as the best, within noise. It needs mode declarations.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuned {
    /// The one form to keep to, if any.
    pub form: Option<Form>,
}

impl Tuned {
    /// Every choice, with its theory for this pool. The list of choices is the same for any pool.
    fn models(&self, pool: &Pool, settings: &Settings) -> Vec<(Choice, Model)> {
        let mut models = Vec::new();
        if self.form != Some(Form::Scorecard) {
            let path = select(pool, settings.negation, settings.exceptions, &PRICES);
            for (price, selected) in PRICES.into_iter().zip(path) {
                let choice = |exceptions| Choice::Rules { literalcost: price, exceptions };
                models.push((choice(0), Model::Rules(selected.flat)));
                models.extend(
                    (settings.exceptions > 0)
                        .then(|| (choice(settings.exceptions), Model::Rules(selected.layered))),
                );
            }
        }
        if self.form != Some(Form::Rules) {
            let cards = ITEMS.into_iter().zip(scorecard::fit(pool, settings, &ITEMS));
            models.extend(
                cards.map(|(items, card)| (Choice::Scorecard { items }, Model::Scorecard(card))),
            );
        }
        models
    }
}

/// How the `models` of each inner fold do on its own examples. Every fold has a pool of its own.
fn outcomes(
    catalogue: &Catalogue,
    validation: &Validation,
    control: &Control,
    models: impl Fn(&Pool, &FixedBitSet) -> Vec<(Choice, Model)> + Sync,
) -> Result<Vec<Vec<Outcome>>, LearnError> {
    let (finished, total) = (AtomicU64::new(0), validation.training.len() as u64);
    let on_fold = |(training, held_out): (&Vec<usize>, &FixedBitSet)| {
        if control.cancel.is_requested() {
            return Ok(Vec::new());
        }
        let pool = Pool::new(catalogue, training, control)?;
        let outcome = |(choice, model): (Choice, Model)| Outcome {
            choice,
            proved: model.cover(&pool),
            length: model.size(&pool).into(),
        };
        let outcomes = models(&pool, held_out).into_iter().map(outcome).collect();
        let done = finished.fetch_add(1, Ordering::Relaxed) + 1;
        control.observer.observe(&Event::Progress { done, total, unit: "inner folds" });
        Ok(outcomes)
    };
    let folds = validation.training.par_iter().zip(&validation.held_out);
    let outcomes: Vec<_> = folds.with_max_len(1).map(on_fold).collect();
    outcomes.into_iter().collect()
}

/// `learned`, with a note on why it was not tuned.
pub fn untuned(mut learned: Learned, why: &str) -> Learned {
    learned.notes.push(Diagnostic::warning(format!(
        "{why}, so the theory is the one for the settings as given"
    )));
    learned
}

/// One reason to be [`untuned`].
pub const OUT_OF_TIME: &str = "tuning was stopped before it was done";
/// The other.
pub const TOO_FEW: &str = "tuning needs two examples of each label";

impl Pooling for Tuned {
    fn learn_from(
        &self,
        catalogue: &Catalogue,
        training: &[usize],
        control: &Control,
    ) -> Result<Learned, LearnError> {
        let (settings, cancel) = (catalogue.problem.settings, &control.cancel);
        let Some(validation) = Validation::new(catalogue, training, settings.innerfolds) else {
            let learned =
                self.form.unwrap_or(Form::Rules).learn_from(catalogue, training, control)?;
            return Ok(untuned(learned, TOO_FEW));
        };
        let pool = Pool::new(catalogue, training, control)?;
        // Fitted first, so that a timeout has something to give.
        let reserve = Model::fit(
            &pool,
            self.form.unwrap_or(Form::Scorecard),
            &Settings { exceptions: 0, ..settings.clone() },
        );
        let unread = unread(catalogue.problem, Reader::Pool(self.form));
        let stopped = || {
            let mut learned = reserve.learned(&pool)?;
            learned.notes.extend(unread.clone());
            Ok(untuned(learned, OUT_OF_TIME))
        };
        let outcomes =
            outcomes(catalogue, &validation, control, |pool, _| self.models(pool, settings))?;
        if cancel.is_requested() {
            return stopped();
        }
        let tuning = validation.choose(outcomes, NOISE);
        let choice = &tuning.chosen().choice;
        let model = Model::fit(
            &pool,
            choice.form().expect("every choice from a pool has a form"),
            &choice.applied_to(settings),
        );
        if cancel.is_requested() {
            return stopped();
        }
        let mut learned = model.learned(&pool)?;
        learned.notes.extend(catalogue.obstacle(training).map(unhonoured));
        learned.notes.extend(unread);
        Ok(Learned { tuning: Some(tuning), ..learned })
    }
}
