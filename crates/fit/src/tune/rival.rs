//! The rules whose tolerance for mistakes does best on inner folds.

use fixedbitset::FixedBitSet;
use ulearn_features::{Catalogue, Pool};
use ulearn_learner::{Choice, Control, Form, LearnError, Learned, Problem};

use super::{Validation, outcomes};
use crate::form::Model;
use crate::select::flat_path;

/// A longer theory must be better by this many standard errors.
pub const MARGIN: f64 = 0.6;
/// The values of `literalcost` that are tried. The highest are for examples that are many or repeated.
const PRICES: [f64; 10] = [32.0, 16.0, 8.0, 4.0, 3.0, 2.0, 1.5, 1.0, 0.5, 0.25];
/// The price of the theory that a timeout gives.
const RESERVE_PRICE: f64 = 4.0;
/// Prices stop falling once a theory has this many literals beyond twice those of the best so far.
const FRUITLESS_LITERALS: f32 = 30.0;
/// A theory that allows mistakes, and the choice that asks for it.
pub struct Rival {
    /// The theory.
    pub learned: Learned,
    /// What gives it.
    pub choice: Choice,
}

/// Rules at the best price for a literal. They keep to the language that covering had: no negation
/// or exception that the modes lack, and no body longer than a stated `clauselength` allows.
pub fn from_pool(
    catalogue: &Catalogue,
    training: &[usize],
    validation: &Validation,
    control: &Control,
) -> Result<Rival, LearnError> {
    let Problem { bias, settings, .. } = *catalogue.problem;
    let negation = settings.negation && bias.stated.contains_key("negation");
    let max_body = catalogue.max_body.filter(|_| settings.max_body.is_none());
    let choice = |literalcost| Choice::FlatRules { literalcost, negation, max_body };
    let pool = Pool::new(catalogue, training, control)?;
    let fit = |choice: Choice| -> Result<Rival, LearnError> {
        let model = Model::fit(&pool, Form::Rules, &choice.applied_to(settings));
        Ok(Rival { learned: model.learned(&pool)?, choice })
    };
    let reserve = fit(choice(RESERVE_PRICE))?;

    let positives = &pool.positives;
    let models = |pool: &Pool, held_out: &FixedBitSet| {
        let (mut models, mut best) = (Vec::new(), (usize::MAX, 0.0));
        for (price, layers) in PRICES.into_iter().zip(flat_path(pool, negation, PRICES.into_iter()))
        {
            let mistakes = (&layers.cover(pool) ^ positives).intersection_count(held_out);
            let size = layers.size(pool);
            best = if mistakes < best.0 { (mistakes, size) } else { best };
            models.push((choice(price), Model::Rules(layers)));
            if size > 2.0 * best.1 + FRUITLESS_LITERALS {
                break;
            }
        }
        models
    };
    let mut outcomes = outcomes(catalogue, validation, control, models)?;
    if !control.cancel.is_requested() {
        let tried_by_all = outcomes.iter().map(Vec::len).min().unwrap_or(0);
        outcomes.iter_mut().for_each(|fold| fold.truncate(tried_by_all));
        let chosen = fit(validation.choose(outcomes, MARGIN).chosen().choice)?;
        if !control.cancel.is_requested() {
            return Ok(chosen);
        }
    }
    Ok(Rival { learned: Learned { stop: control.cancel.stop(), ..reserve.learned }, ..reserve })
}
