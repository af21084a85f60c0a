//! Greedy covering, tuned or not, for tasks whose rules cannot come from a pool.

use indexmap::IndexSet;
use ulearn_features::Catalogue;
use ulearn_fit::{OUT_OF_TIME, Outcome, Pooling, TOO_FEW, Tuned, Validation, untuned};
use ulearn_learner::{Choice, Control, Event, Form, LearnError, Learned, Learner, Problem};
use ulearn_model::{Forecast, Label, score};
use ulearn_progol::Progol;
use ulearn_resolver::Outcome::Proved;
use ulearn_task::{Diagnostic, Severity};

/// The shares of the negatives that are tried as `noise`, after the task's own value.
const NOISE_SHARES: [f64; 3] = [0.0, 0.02, 0.1];
/// With more examples than this, covering them costs too much for a note.
const MOST_DIAGNOSED: usize = 2000;

/// A theory that is chosen as a whole where it can be, and otherwise found by covering.
pub(super) struct WholeOrCovering {
    pub form: Option<Form>,
    pub tune: bool,
}

impl Pooling for WholeOrCovering {
    fn learn_from(
        &self,
        catalogue: &Catalogue,
        training: &[usize],
        control: &Control,
    ) -> Result<Learned, LearnError> {
        let may_cover = matches!(self.form, None | Some(Form::Rules));
        let Some(obstacle) = catalogue.obstacle(training).filter(|_| may_cover) else {
            let mut learned = match self.form {
                Some(form) if !self.tune => form.learn_from(catalogue, training, control),
                form => Tuned { form }.learn_from(catalogue, training, control),
            }?;
            if learned.theory.clauses.is_empty() {
                learned.notes.extend(diagnosis(catalogue, training, control)?);
            }
            return Ok(learned);
        };
        let folds = catalogue.problem.settings.innerfolds;
        if self.tune
            && let Some(validation) = Validation::of(catalogue, training, folds)
        {
            return tune(catalogue, training, &validation, obstacle, control);
        }
        let problem = Problem { examples: &catalogue.examples_at(training), ..*catalogue.problem };
        let mut learned = Progol.learn(&problem, control)?;
        learned.notes.push(by_covering(obstacle));
        Ok(if self.tune { untuned(learned, TOO_FEW) } else { learned })
    }
}

/// Why covering finds no clause either, if it does not. It tries wider languages, as a pool does not.
fn diagnosis(
    catalogue: &Catalogue,
    training: &[usize],
    control: &Control,
) -> Result<Option<Diagnostic>, LearnError> {
    let is_whole = training.len() == catalogue.labels.examples();
    if !is_whole || training.len() > MOST_DIAGNOSED || control.cancel.is_requested() {
        return Ok(None);
    }
    let problem = Problem { examples: &catalogue.examples_at(training), ..*catalogue.problem };
    let Learned { theory, notes, .. } = Progol.learn(&problem, &control.unobserved())?;
    let note = notes.into_iter().find(|note| note.severity == Severity::Note);
    Ok(note.filter(|_| theory.clauses.is_empty()))
}

fn by_covering(obstacle: &str) -> Diagnostic {
    Diagnostic::warning(format!(
        "the task has {obstacle}, so its rules are found by greedy covering"
    ))
}

/// The task's own settings come first, so they win a tie.
fn choices(problem: &Problem, negatives: usize) -> Vec<Choice> {
    let settings = problem.settings;
    let shares = NOISE_SHARES.map(|share| (share * negatives as f64) as usize);
    let noises: IndexSet<usize> = [settings.noise].into_iter().chain(shares).collect();
    let least = IndexSet::from([settings.minpos, settings.minpos.max(3)]);
    let choices = |&noise| least.iter().map(move |&minpos| Choice::Covering { noise, minpos });
    noises.iter().flat_map(choices).collect()
}

/// How covering does on the inner folds under each choice. It is incomplete after cancellation.
pub(super) fn outcomes(
    catalogue: &Catalogue,
    training: &[usize],
    validation: &Validation,
    choices: &[Choice],
    control: &Control,
) -> Result<Vec<Outcome>, LearnError> {
    let (examples, cancel) = (catalogue.examples_at(training), &control.cancel);
    let problem = Problem { examples: &examples, ..*catalogue.problem };
    let prior = &problem.bias.prior;
    let local = |example: &usize| {
        training.binary_search(example).expect("inner folds divide the training set")
    };
    let subsets: Vec<Vec<usize>> =
        validation.training.iter().map(|fold| fold.iter().map(local).collect()).collect();
    let mut outcomes = Vec::new();
    for (done, choice) in (0..).zip(choices).take_while(|_| !cancel.is_requested()) {
        control.observer.observe(&Event::Progress {
            done,
            total: choices.len() as u64,
            unit: "settings",
        });
        let settings = &choice.applied_to(problem.settings);
        let theories = Progol.learn_subsets(
            &Problem { settings, ..problem },
            &subsets,
            &control.unobserved(),
        )?;
        let (mut forecasts, mut length) = (Vec::new(), 0.0);
        for (Learned { theory, .. }, own) in theories.iter().zip(&validation.held_out) {
            let program = theory.over(problem.background)?;
            let scored = score(&program, theory.bound, &catalogue.examples_at(own), cancel);
            forecasts.extend(scored.outcomes.into_iter().map(|outcome| Forecast {
                label: Label::Class(usize::from(outcome == Proved)),
                probabilities: Default::default(),
            }));
            length += theory.clauses.iter().map(|it| prior.clause_cost(it) as f64).sum::<f64>();
        }
        outcomes.push(validation.outcome(*choice, length / subsets.len() as f64, &forecasts));
    }
    Ok(outcomes)
}

fn tune(
    catalogue: &Catalogue,
    training: &[usize],
    validation: &Validation,
    obstacle: &str,
    control: &Control,
) -> Result<Learned, LearnError> {
    let (examples, cancel) = (catalogue.examples_at(training), &control.cancel);
    let problem = Problem { examples: &examples, ..*catalogue.problem };
    let choices = choices(&problem, examples.iter().filter(|example| !example.positive).count());
    let as_given = Progol.learn(&problem, &control.unobserved())?;
    let outcomes = outcomes(catalogue, training, validation, &choices, control)?;
    if !cancel.is_requested() {
        let tuning = validation.choose(&Vec::from_iter(&outcomes), 0.0);
        let settings = &tuning.chosen().choice.applied_to(problem.settings);
        let mut learned = match settings == problem.settings {
            true => as_given.clone(),
            false => Progol.learn(&Problem { settings, ..problem }, control)?,
        };
        if !cancel.is_requested() {
            learned.notes.push(by_covering(obstacle));
            let given = problem.settings;
            let tuned =
                [("noise", given.noise, settings.noise), ("minpos", given.minpos, settings.minpos)];
            for (name, given, chosen) in tuned.into_iter().filter(|tuned| tuned.1 != tuned.2) {
                learned.notes.extend(problem.bias.stated.get(name).map(|place| {
                    let message = format!("tuning put `{name}` at {chosen}, in place of {given}");
                    Diagnostic::warning(message).at(place.clone())
                }));
            }
            return Ok(Learned { tuning: Some(tuning), ..learned });
        }
    }
    Ok(untuned(Learned { stop: cancel.stop(), ..as_given }, OUT_OF_TIME))
}

#[cfg(test)]
mod tests {
    use ulearn_fit::Pooled;
    use ulearn_testing::planted::{mistakes, notes};
    use ulearn_testing::{task, try_learn};

    use super::*;

    const ANCESTORS: &str = "
        :- modeh(*, anc(+p, -p)). :- modeb(*, par(+p, -p)). :- modeb(*, anc(+p, -p)).
        par(a, b). par(b, c). par(c, d). par(d, e).
        pos(anc(a, b)). pos(anc(b, c)). pos(anc(c, d)). pos(anc(d, e)). pos(anc(a, c)).
        pos(anc(b, d)). pos(anc(c, e)). pos(anc(a, d)). pos(anc(b, e)). pos(anc(a, e)).
        neg(anc(b, a)). neg(anc(c, a)). neg(anc(e, d)). neg(anc(d, b)). neg(anc(a, a)).";

    #[test]
    fn a_recursive_task_falls_back_on_covering_and_has_its_settings_tuned() {
        let task = task(ANCESTORS);
        for (form, tune) in [(Some(Form::Rules), false), (None, true)] {
            let learned = try_learn(&Pooled(WholeOrCovering { form, tune }), &task).unwrap();
            assert_eq!((mistakes(&task, &learned), learned.theory.clauses.len()), (0, 2));
            assert!(notes(&learned, "recursion, so its rules are found by greedy covering"));
            let chosen = learned.tuning.map(|tuning| tuning.chosen().choice);
            assert_eq!(matches!(chosen, Some(Choice::Covering { .. })), tune);
        }
    }
}
