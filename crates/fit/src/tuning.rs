//! Choosing the form and its size by validation within the training examples.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use ulearn_features::FeatureSource;
use ulearn_learner::{Control, Event, LearnError, Tuning};
use ulearn_model::{Forecast, Form, Scores};
use ulearn_syntax::Cancel;
use ulearn_task::Settings;

use crate::choice::Path;
use crate::validation::LEAST_PROGRESS;
use crate::validation::{Outcome, Validation};
use crate::{Choice, Entry, Fit, Training};

/// A model, and how it was chosen.
pub struct Fitted<O> {
    /// The tests that it is built from.
    pub offer: O,
    /// The model.
    pub fit: Fit,
    /// Its form and size.
    pub choice: Choice,
    /// What was tried, unless time ran out before any trial was finished.
    pub tuning: Option<Tuning>,
    /// How the choice did on the held-out examples of the first round of inner folds.
    pub estimate: Option<Scores>,
}

/// One choice's results.
struct Tried {
    outcome: Outcome,
    forecasts: Vec<Forecast>,
    /// The first fold's model.
    fit: Fit,
}

/// The search for the choice that does best on held-out examples.
pub struct Tuner<'a, 's, S> {
    /// Where tests come from. Every inner fold is offered its own.
    pub source: &'s S,
    /// The inner folds.
    pub validation: &'a Validation<'a>,
    /// The settings that are not tuned.
    pub settings: &'a Settings,
    /// The most tests in a readable model.
    pub most_conditions: usize,
    /// A longer model must be better by this many standard errors.
    pub margin: f64,
    /// How the work is watched and stopped.
    pub control: &'a Control<'a>,
}

impl<'a, S: FeatureSource> Tuner<'_, 'a, S> {
    /// Tries the entries, and fits the best choice to all the `examples`, whose tests are `offer`.
    /// If time runs out, the best model that was found on the first inner fold serves instead.
    pub fn learn(
        &self,
        offer: S::Offer<'a>,
        examples: &[usize],
        entries: &[Entry],
    ) -> Result<Fitted<S::Offer<'a>>, LearnError> {
        let (labels, settings, cancel) =
            (self.validation.labels, self.settings, &self.control.cancel);
        let Some(reserve) = self.tune(entries)? else {
            // The smallest model is found at once, so it is worth finishing even now.
            let unstoppable = Cancel::default();
            let training =
                Training::new(&offer, labels, examples, settings.objective, &unstoppable);
            let first = training.path(entries[0], settings).flatten().next();
            let (choice, fit) = first.expect("a path has a first model");
            return Ok(Fitted { offer, fit, choice, tuning: None, estimate: None });
        };
        let training = Training::new(&offer, labels, examples, settings.objective, cancel);
        let fit = (!cancel.is_requested()).then(|| training.fit(reserve.choice, settings));
        Ok(match fit.filter(|_| !cancel.is_requested()) {
            Some(fit) => Fitted { offer, fit, ..reserve },
            None => reserve,
        })
    }

    /// The first inner fold's model for the best of the trials that were finished, if any were.
    fn tune(&self, entries: &[Entry]) -> Result<Option<Fitted<S::Offer<'a>>>, LearnError> {
        let (validation, control) = (self.validation, self.control);
        let offer = |fold: &Vec<usize>| self.source.offer(fold, control);
        let offers: Vec<_> = validation.training.par_iter().with_max_len(1).map(offer).collect();
        let mut offers = offers.into_iter().collect::<Result<Vec<_>, _>>()?;
        let (labels, objective) = (validation.labels, self.settings.objective);
        let trainings = (offers.iter().zip(&validation.training)).map(|(offer, examples)| {
            Training::new(offer, labels, examples, objective, &control.cancel)
        });
        let (trainings, done): (Vec<Training>, _) = (trainings.collect(), AtomicU64::new(0));
        let follow = |entry: &Entry| self.follow(*entry, &trainings, &done);
        let tried: Vec<Tried> = entries.par_iter().with_max_len(1).flat_map_iter(follow).collect();
        drop(trainings);
        if tried.is_empty() {
            return Ok(None);
        }
        let tuning =
            validation.choose(&Vec::from_iter(tried.iter().map(|it| &it.outcome)), self.margin);
        let Tried { forecasts, fit, outcome } =
            tried.into_iter().nth(tuning.chosen).expect("the choice is among the trials");
        let once = validation.held_out_once();
        let estimate = Some(Scores::new(&labels.select(&once), &forecasts[..once.len()]));
        let (offer, choice) = (offers.swap_remove(0), outcome.choice);
        Ok(Some(Fitted { offer, fit, choice, tuning: Some(tuning), estimate }))
    }

    /// Follows one entry's path on all the folds in step, for as long as that is fruitful.
    fn follow(&self, entry: Entry, trainings: &[Training], done: &AtomicU64) -> Vec<Tried> {
        let (settings, validation, control) = (self.settings, self.validation, self.control);
        let mut paths: Vec<Path> = trainings.iter().map(|it| it.path(entry, settings)).collect();
        let (mut tried, mut least, mut size, mut fruitless) = (Vec::new(), f64::MAX, 0.0, 0);
        loop {
            let folds = paths.par_iter_mut().zip(trainings).zip(&validation.held_out);
            let step = folds.with_max_len(1).map(|((path, training), held_out)| {
                let try_out = |(choice, fit): (Choice, Fit)| {
                    (choice, training.forecasts(&fit, held_out), training.size(&fit), fit)
                };
                Some(path.next()?.into_iter().map(try_out).collect::<Vec<_>>().into_iter())
            });
            let Some(mut step) = step.collect::<Option<Vec<_>>>() else { return tried };
            if control.cancel.is_requested() {
                return tried;
            }
            let (first, before) = (tried.len(), (least, size));
            while let Some(folds) = step.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>()
            {
                let mean = |total: f64| total / trainings.len() as f64;
                let length = mean(folds.iter().map(|fold| f64::from(fold.2)).sum());
                let conditions = folds.iter().flat_map(|fold| fold.3.conditions());
                let conditions = mean(conditions.map(|it| it.tests.len() as f64).sum());
                let choice = folds[0].0;
                let is_readable = conditions <= self.most_conditions as f64;
                if !is_readable && first > 0 && choice.form() != Some(Form::Boosted) {
                    continue;
                }
                let (forecasts, fits): (Vec<_>, Vec<_>) =
                    folds.into_iter().map(|it| (it.1, it.3)).unzip();
                let forecasts = forecasts.concat();
                let outcome = validation.outcome(choice, length, &forecasts);
                (least, size) = (least.min(outcome.loss), f64::max(size, length));
                let fit = fits.into_iter().next().expect("there is a fold");
                tried.push(Tried { outcome, forecasts, fit });
            }
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            control.observer.observe(&Event::Progress { done, total: done + 1, unit: "trials" });
            if tried.len() == first {
                return tried;
            }
            if least < before.0 - LEAST_PROGRESS {
                fruitless = 0;
            } else if size > before.1 {
                fruitless += 1;
            }
            if least < LEAST_PROGRESS || fruitless == entry.patience() {
                return tried;
            }
        }
    }
}
