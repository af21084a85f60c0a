//! What the score `posonly` means to a learner that otherwise counts only literals.

use ulearn_learner::{Control, Functional, LearnError, Learned, Learner, Problem, functional};
use ulearn_model::certify;
use ulearn_task::{Diagnostic, Settings, advice};

use super::{Shortest, UNASKED_EFFORT};

/// Under `posonly`, a longer program that gives each positive one answer, where the answers that
/// it spares pay for its length. They are weighed as the covering learner weighs them.
pub(super) fn prefer_function(
    mut free: Learned,
    problem: &Problem,
    control: &Control,
) -> Result<Learned, LearnError> {
    let (examples, cancel) = (problem.examples_to_cover()?, &control.cancel);
    if !functional::looks_functional(problem.bias, &examples) {
        let message = "the shortest learner reads `posonly` only as a preference for functions, and these positives are not those of one";
        let help = advice!("`", Algorithm = "progol", "` weighs each clause's generality");
        free.notes.push(Diagnostic::warning(message).help(help.to_owned()));
        return Ok(free);
    }
    let others = functional::other_answers(problem, &free.theory, &examples, cancel)?;
    let saving: f64 = others.iter().map(|others| (others.len() as f64).ln_1p()).sum();
    if saving < 1.0 {
        return Ok(free);
    }
    let effort = problem.settings.effort.or(Some(UNASKED_EFFORT));
    let settings = &Settings { functional: true, effort, ..problem.settings.clone() };
    let strict =
        Functional(Box::new(Shortest)).learn(&Problem { settings, ..*problem }, control)?;
    let fits = certify(problem.background, &strict.theory, &examples, cancel)?;
    let pays = (strict.theory.length() as f64) < free.theory.length() as f64 + saving;
    let is_function = functional::other_answers(problem, &strict.theory, &examples, cancel)?
        .iter()
        .all(|it| it.is_empty());
    Ok(match fits.complete && fits.tally.mistakes() == 0 && pays && is_function {
        true => strict,
        false => Learned { stop: cancel.stop(), ..free },
    })
}
