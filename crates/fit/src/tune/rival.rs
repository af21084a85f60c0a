//! The theory whose tolerance for mistakes does best on inner folds.

use fixedbitset::FixedBitSet;
use ulearn_task::{EvalFn, Severity};

use super::validation::Validation;
use super::{Choice, covering, outcomes};
use crate::form::{Model, examples_at, obstacle};
use crate::select::flat_path;
use ulearn_features::{Catalogue, Pool};
use ulearn_learner::{Control, Form, LearnError, Learned, Learner, Problem};
use ulearn_progol::Progol;

/// A longer theory must be better by this many standard errors.
const MARGIN: f64 = 0.6;
/// The values of `literalcost` that are tried. The highest are for examples that are many or repeated.
const PRICES: [f64; 10] = [32.0, 16.0, 8.0, 4.0, 3.0, 2.0, 1.5, 1.0, 0.5, 0.25];
/// The price of the theory that a timeout gives.
const RESERVE_PRICE: f64 = 4.0;
/// Prices stop falling once a theory has this many literals beyond twice those of the best so far.
const FRUITLESS_LITERALS: f32 = 30.0;
/// Where a fold costs a whole run of covering, or the examples are many, there are this few.
const FEW_FOLDS: usize = 3;
const MANY_EXAMPLES: usize = 3000;

/// A theory that allows mistakes, and the flags that ask for it.
pub(super) struct Rival {
    pub learned: Learned,
    pub choice: Choice,
}

/// Nothing if the examples cannot be divided, or time ran out before there was a theory.
pub(super) fn rival(
    catalogue: &Catalogue,
    training: &[usize],
    control: &Control,
) -> Result<Option<Rival>, LearnError> {
    let settings = catalogue.problem.settings;
    let is_limited = settings.newvars.is_some() || settings.language.is_some();
    let needs_covering = is_limited || obstacle(catalogue, training, control)?.is_some();
    let is_costly = needs_covering || training.len() >= MANY_EXAMPLES;
    let is_stated = catalogue.problem.bias.stated.contains_key("innerfolds");
    let folds = if is_costly && !is_stated { FEW_FOLDS } else { settings.innerfolds };
    match Validation::new(catalogue, training, folds) {
        None => Ok(None),
        Some(folds) if needs_covering => {
            by_covering(catalogue, training, &folds.first_round(), control)
        }
        Some(folds) => from_pool(catalogue, training, &folds, control).map(Some),
    }
}

/// Rules at the best price for a literal. They keep to the language that covering had: no negation
/// or exception that the modes lack, and no body longer than a stated `clauselength` allows.
fn from_pool(
    catalogue: &Catalogue,
    training: &[usize],
    validation: &Validation,
    control: &Control,
) -> Result<Rival, LearnError> {
    let Problem { bias, settings, .. } = *catalogue.problem;
    let negation = settings.negation && bias.stated.contains_key("negation");
    let choice = |price: f64| {
        let rules = Choice::new(Form::Rules).with("literalcost", price);
        let flat = rules.with("exceptions", 0).with("negation", negation);
        match catalogue.max_body.filter(|_| settings.max_body.is_none()) {
            Some(most) => flat.with("max_body", most),
            None => flat,
        }
    };
    let pool = Pool::new(catalogue, training, control)?;
    let fit = |choice: Choice| -> Result<Rival, LearnError> {
        let model = Model::fit(&pool, Form::Rules, &choice.applied_to(settings)?);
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
        let chosen = fit(validation.choose(outcomes, MARGIN).chosen().choice.clone())?;
        if !control.cancel.is_requested() {
            return Ok(chosen);
        }
    }
    Ok(Rival { learned: Learned { stop: control.cancel.stop(), ..reserve.learned }, ..reserve })
}

/// Covering at the best `minacc` and `minpos`, for tasks whose theories cannot come from a pool.
fn by_covering(
    catalogue: &Catalogue,
    training: &[usize],
    validation: &Validation,
    control: &Control,
) -> Result<Option<Rival>, LearnError> {
    let [positives, negatives] = catalogue.labelled(training).map(|set| set.count_ones(..));
    let choice = |minpos: usize, minacc: f64| {
        let lenient =
            Choice::default().with("evalfn", EvalFn::Compression).with("noise", negatives);
        // Several seeds compete, since one with a wrong label may still give a passable clause.
        lenient.with("minacc", minacc).with("minpos", minpos).with("samplesize", 8)
    };
    let least = [(positives / 10).max(4), (positives / 40).max(3)];
    let choices: Vec<Choice> =
        least.iter().flat_map(|&minpos| [0.85, 0.72, 0.6].map(|it| choice(minpos, it))).collect();
    let outcomes = covering::outcomes(catalogue, training, validation, &choices, control)?;
    if control.cancel.is_requested() {
        return Ok(None);
    }
    let choice = validation.choose(outcomes, MARGIN).chosen().choice.clone();
    let (settings, examples) =
        (&choice.applied_to(catalogue.problem.settings)?, &examples_at(catalogue, training));
    let mut learned =
        Progol.learn(&Problem { settings, examples, ..*catalogue.problem }, control)?;
    // That wrong labels are left uncovered needs no explaining.
    learned.notes.retain(|note| note.severity > Severity::Note);
    Ok(Some(Rival { learned, choice }))
}
