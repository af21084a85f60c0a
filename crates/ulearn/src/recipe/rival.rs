//! The theory whose tolerance for mistakes does best on inner folds.

use ulearn_features::Catalogue;
use ulearn_fit::{FLAT_MARGIN, Rival, Validation, flat_rules};
use ulearn_learner::{Choice, Control, LearnError, Learner, Problem};
use ulearn_progol::Progol;
use ulearn_task::Severity;

use super::covering;

/// Where a fold costs a whole run of covering, or the examples are many, there are this few.
const FEW_FOLDS: usize = 3;
const MANY_EXAMPLES: usize = 3000;

/// Nothing if the examples cannot be divided, or time ran out before there was a theory.
pub(super) fn rival(
    catalogue: &Catalogue,
    training: &[usize],
    control: &Control,
) -> Result<Option<Rival>, LearnError> {
    let settings = catalogue.problem.settings;
    let is_limited = settings.newvars.is_some() || settings.language.is_some();
    let needs_covering = is_limited || catalogue.obstacle(training).is_some();
    let is_costly = needs_covering || training.len() >= MANY_EXAMPLES;
    let is_stated = catalogue.problem.bias.stated.contains_key("innerfolds");
    let folds = if is_costly && !is_stated { FEW_FOLDS } else { settings.innerfolds };
    match Validation::of(catalogue, training, folds) {
        None => Ok(None),
        Some(folds) if needs_covering => {
            by_covering(catalogue, training, &folds.first_round(), control)
        }
        Some(folds) => flat_rules(catalogue, training, &folds, control).map(Some),
    }
}

/// Covering at the best `minacc` and `minpos`, for tasks whose theories cannot come from a pool.
fn by_covering(
    catalogue: &Catalogue,
    training: &[usize],
    validation: &Validation,
    control: &Control,
) -> Result<Option<Rival>, LearnError> {
    let counts = catalogue.labels.counts(training.iter().copied());
    let (negatives, positives) = (counts[0] as usize, counts[1] as usize);
    let choice = |minpos, minacc| Choice::Lenient { noise: negatives, minacc, minpos };
    let least = [(positives / 10).max(4), (positives / 40).max(3)];
    let choices: Vec<Choice> =
        least.iter().flat_map(|&minpos| [0.85, 0.72, 0.6].map(|it| choice(minpos, it))).collect();
    let outcomes = covering::outcomes(catalogue, training, validation, &choices, control)?;
    if control.cancel.is_requested() {
        return Ok(None);
    }
    let choice = validation.choose(&Vec::from_iter(&outcomes), FLAT_MARGIN).chosen().choice;
    let (settings, examples) =
        (&choice.applied_to(catalogue.problem.settings), &catalogue.examples_at(training));
    let mut learned =
        Progol.learn(&Problem { settings, examples, ..*catalogue.problem }, control)?;
    // That wrong labels are left uncovered needs no explaining.
    learned.notes.retain(|note| note.severity > Severity::Note);
    Ok(Some(Rival { learned, choice }))
}
