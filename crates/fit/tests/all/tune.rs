//! Tuning, and that nothing held out informs it.

use ulearn_fit::Pooled;
use ulearn_fit::Tuned;
use ulearn_learner::{Control, Event, Form, Learned, Learner, Observer, Problem};
use ulearn_syntax::{Cancel, Stop};
use ulearn_task::{Dataset, Example, Task};

use ulearn_testing::planted::{Object, assert_honours_costs, mistakes, mistakes_on, notes, text};
use ulearn_testing::{certificate, clauses, problem, task, try_learn};

fn heavy(object: &Object) -> bool {
    object.weight >= 400 && object.has[0] || object.has[1] && !object.has[2]
}

fn majority_of_seven(object: &Object) -> bool {
    object.has[..7].iter().filter(|has| **has).count() >= 4
}

fn tuned(task: &Task) -> Learned {
    try_learn(&Pooled(Tuned::default()), task).unwrap()
}

fn form(learned: &Learned) -> Option<Form> {
    learned.tuning.as_ref().unwrap().chosen().choice.form()
}

fn training_sets(examples: usize, folds: usize) -> Vec<Vec<usize>> {
    (0..folds).map(|fold| (0..examples).filter(|e| e % folds != fold).collect()).collect()
}

#[test]
fn the_form_follows_the_data_unless_it_is_fixed() {
    let one_rule = tuned(&task(&text(200, 0.05, |object| object.has[0] && object.has[1])));
    assert_eq!((form(&one_rule), one_rule.theory.length()), (Some(Form::Rules), 3));
    let vote = task(&text(300, 0.0, majority_of_seven));
    assert_eq!(form(&tuned(&vote)), Some(Form::Scorecard));
    assert_eq!(
        form(&try_learn(&Pooled(Tuned { form: Some(Form::Rules) }), &vote).unwrap()),
        Some(Form::Rules)
    );
}

#[test]
fn the_choice_is_the_shortest_within_noise_and_gives_the_same_theory_untuned() {
    for task in [heavy, majority_of_seven].map(|rule| task(&text(150, 0.1, rule))) {
        let learned = tuned(&task);
        let tuning = learned.tuning.as_ref().unwrap();
        let as_good =
            |trial: &&ulearn_learner::Trial| trial.loss - tuning.best().loss < trial.noise - 1e-9;
        assert!(
            tuning
                .trials
                .iter()
                .filter(as_good)
                .all(|trial| trial.length >= tuning.chosen().length)
        );

        let settings = &tuning.chosen().choice.applied_to(&task.settings);
        let again = Pooled(form(&learned).unwrap())
            .learn(&Problem { settings, ..problem(&task) }, &Control::default());
        assert_eq!(again.unwrap().theory, learned.theory);
    }
}

/// Every weight is a possible threshold, so a held-out example in the pool would soon show.
#[test]
fn each_fold_gives_what_its_training_examples_alone_give_on_any_thread_count() {
    let mut thresholds = 0;
    // With 400 examples only some are seeds.
    for count in [90, 400] {
        let task = task(&(text(count, 0.1, heavy) + ":- set(innerfolds, 2)."));
        let (examples, subsets) = (task.examples.to_vec().unwrap(), training_sets(count, 5));
        let threads = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let learners: [&dyn Learner; 3] =
            [&Pooled(Tuned::default()), &Pooled(Form::Rules), &Pooled(Form::Scorecard)];
        for learner in learners {
            let shared = threads.install(|| {
                learner.learn_subsets(&problem(&task), &subsets[..2], &Control::default())
            });
            for (subset, shared) in subsets.iter().zip(shared.unwrap()) {
                let alone: Vec<Example> = subset.iter().map(|&at| examples[at].clone()).collect();
                let alone = learner
                    .learn(&Problem { examples: &alone, ..problem(&task) }, &Control::default());
                let alone = alone.unwrap();
                thresholds += clauses(&alone).concat().matches("over(").count();
                assert_eq!((alone.theory, alone.tuning), (shared.theory, shared.tuning));
            }
        }
    }
    assert!(thresholds >= 12, "only {thresholds} thresholds were at stake");
}

#[test]
fn on_random_labels_neither_inner_nor_outer_folds_beat_chance() {
    let task = task(&text(200, 0.5, |_| true));
    let (examples, subsets) = (task.examples.to_vec().unwrap(), training_sets(200, 4));
    let theories = Pooled(Tuned::default())
        .learn_subsets(&problem(&task), &subsets, &Control::default())
        .unwrap();
    let mut wrong = 0;
    for (fold, learned) in theories.iter().enumerate() {
        wrong += mistakes_on(
            &task,
            learned,
            &Vec::from_iter(examples[fold..].iter().step_by(4).cloned()),
        );
        assert!(learned.tuning.as_ref().unwrap().best().score < 0.63);
    }
    // Two standard deviations below the half that guessing gets wrong.
    assert!(wrong > 86, "{wrong}");
}

#[test]
fn rare_positives_are_worth_covering_for_balanced_accuracy_only() {
    // A positive needs p0 and p1, but most objects that have both are negatives.
    let text = text(400, 0.0, |object| object.has[0] && object.has[1] && object.weight % 4 == 0);
    let recall = |text: &str| {
        let task = task(text);
        let tally = certificate(&task, &tuned(&task)).tally;
        tally.tp as f64 / (tally.tp + tally.fn_) as f64
    };
    assert!(recall(&text) < 0.2);
    assert!(recall(&(text + ":- set(objective, balanced).")) > 0.9);
}

#[test]
fn too_few_examples_are_learned_from_untuned() {
    let learned =
        tuned(&task(":- modeh(1, t(+o)). :- modeb(1, p(+o)). p(a). pos(t(a)). neg(t(b))."));
    assert!(learned.tuning.is_none() && notes(&learned, "two examples of each label"));
}

struct StopEarly(Cancel);

impl Observer for StopEarly {
    fn observe(&self, event: &Event) {
        if let Event::Progress { done: 10.., .. } = event {
            self.0.request(Stop::Timeout);
        }
    }
}

#[test]
fn a_timeout_during_the_inner_folds_still_gives_a_theory() {
    let (task, observer) = (task(&text(200, 0.0, heavy)), StopEarly(Cancel::default()));
    let control = Control { cancel: observer.0.clone(), observer: &observer };
    let learned = Pooled(Tuned::default()).learn(&problem(&task), &control).unwrap();
    assert!(learned.stop == Stop::Timeout && learned.tuning.is_none());
    assert!(mistakes(&task, &learned) < 20);
}

#[test]
fn a_longer_clause_is_taken_if_it_costs_less() {
    assert_honours_costs(&Pooled(Form::Rules));
    assert_honours_costs(&Pooled(Tuned::default()));
}
