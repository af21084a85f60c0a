//! Tuning greedy covering, for tasks whose theories cannot come from a pool.

use indexmap::IndexSet;
use ulearn_coverage::certify::score;
use ulearn_resolver::Outcome::Proved;
use ulearn_task::Diagnostic;

use super::validation::{Outcome, Validation};
use super::{Choice, NOISE, OUT_OF_TIME, untuned};
use crate::form::{by_covering, examples_at};
use ulearn_features::Catalogue;
use ulearn_learner::{Control, Event, LearnError, Learned, Learner, Problem};
use ulearn_progol::Progol;

/// The shares of the negatives that are tried as `noise`, after the task's own value.
const NOISE_SHARES: [f64; 3] = [0.0, 0.02, 0.1];

/// The task's own settings come first, so they win a tie.
fn choices(problem: &Problem, negatives: usize) -> Vec<Choice> {
    let settings = problem.settings;
    let shares = NOISE_SHARES.map(|share| (share * negatives as f64) as usize);
    let noises: IndexSet<usize> = [settings.noise].into_iter().chain(shares).collect();
    let least = IndexSet::from([settings.minpos, settings.minpos.max(3)]);
    let choice = |noise, minpos| Choice::default().with("noise", noise).with("minpos", minpos);
    noises.iter().flat_map(|noise| least.iter().map(move |minpos| choice(noise, minpos))).collect()
}

/// How covering does on each inner fold under each choice. It is incomplete after cancellation.
pub(super) fn outcomes(
    catalogue: &Catalogue,
    training: &[usize],
    validation: &Validation,
    choices: &[Choice],
    control: &Control,
) -> Result<Vec<Vec<Outcome>>, LearnError> {
    let (examples, cancel) = (examples_at(catalogue, training), &control.cancel);
    let problem = Problem { examples: &examples, ..*catalogue.problem };
    let prior = &problem.bias.prior;
    let local = |example: &usize| {
        training.binary_search(example).expect("inner folds divide the training set")
    };
    let subsets: Vec<Vec<usize>> =
        validation.training.iter().map(|fold| fold.iter().map(local).collect()).collect();
    let mut outcomes: Vec<Vec<Outcome>> = subsets.iter().map(|_| Vec::new()).collect();
    for (done, choice) in (0..).zip(choices).take_while(|_| !cancel.is_requested()) {
        control.observer.observe(&Event::Progress {
            done,
            total: choices.len() as u64,
            unit: "settings",
        });
        let settings = &choice.applied_to(problem.settings)?;
        let theories = Progol.learn_subsets(
            &Problem { settings, ..problem },
            &subsets,
            &control.unobserved(),
        )?;
        for ((Learned { theory, .. }, own), outcomes) in
            theories.iter().zip(&validation.held_out).zip(&mut outcomes)
        {
            let own: Vec<usize> = own.ones().collect();
            let scored = score(
                &problem.program.with_theory(&theory.clauses)?,
                theory.bound,
                &examples_at(catalogue, &own),
                cancel,
            );
            let proved =
                own.into_iter().zip(scored.outcomes).filter(|(_, outcome)| *outcome == Proved);
            let proved = catalogue.set(proved.map(|(example, _)| example));
            outcomes.push(Outcome {
                choice: choice.clone(),
                proved,
                length: theory.clauses.iter().map(|it| prior.clause_cost(it) as f64).sum(),
            });
        }
    }
    Ok(outcomes)
}

pub(super) fn tune(
    catalogue: &Catalogue,
    training: &[usize],
    validation: &Validation,
    obstacle: &str,
    control: &Control,
) -> Result<Learned, LearnError> {
    let (examples, cancel) = (examples_at(catalogue, training), &control.cancel);
    let problem = Problem { examples: &examples, ..*catalogue.problem };
    let choices = choices(&problem, examples.iter().filter(|example| !example.positive).count());
    let as_given = Progol.learn(&problem, &control.unobserved())?;
    let outcomes = outcomes(catalogue, training, validation, &choices, control)?;
    if !cancel.is_requested() {
        let tuning = validation.choose(outcomes, NOISE);
        let settings = &tuning.chosen().choice.applied_to(problem.settings)?;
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
