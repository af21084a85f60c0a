//! Scorecards.

use ulearn_fit::Pooled;
use ulearn_learner::{Form, Learned};
use ulearn_model::roc_area;
use ulearn_syntax::Cancel;
use ulearn_task::Task;

use ulearn_testing::planted::{Object, fruit, mistakes, text};
use ulearn_testing::{clauses, task, try_learn};

fn vote(object: &Object) -> bool {
    let points = [2, 1, 1, -1, -2].iter().zip(object.has).filter(|(_, has)| *has);
    points.map(|(points, _)| points).sum::<i32>() >= 1
}

fn area(task: &Task, learned: &Learned) -> Option<f64> {
    roc_area(&task.background, &learned.theory, &task.examples, &Cancel::default()).unwrap()
}

#[test]
fn a_planted_vote_is_recovered_and_each_item_counts_once() {
    let task = task(&text(600, 0.0, vote));
    let learned = try_learn(&Pooled(Form::Scorecard), &task).unwrap();
    assert_eq!(mistakes(&task, &learned), 0, "{:#?}", clauses(&learned));
    assert_eq!(area(&task, &learned), Some(1.0));
}

#[test]
fn the_setting_limits_the_items_and_only_scorecards_have_a_roc_area() {
    let task = task(&(text(300, 0.1, vote) + ":- set(items, 3)."));
    let learned = try_learn(&Pooled(Form::Scorecard), &task).unwrap();
    assert_eq!(learned.theory.clauses.len(), 1 + 3);
    assert!((0.7..0.95).contains(&area(&task, &learned).unwrap()));
    assert_eq!(area(&task, &try_learn(&Pooled(Form::Rules), &task).unwrap()), None);
}

#[test]
fn an_item_that_is_always_right_is_not_dropped() {
    let task = task(&text(3000, 0.0, |Object { has, .. }| has[0] || has[1] || has[2] && has[3]));
    assert_eq!(mistakes(&task, &try_learn(&Pooled(Form::Scorecard), &task).unwrap()), 0);
}

#[test]
fn a_predicate_of_the_background_is_never_replaced() {
    let task = task(&(text(100, 0.0, vote) + "points(mine, 1)."));
    let clauses = clauses(&try_learn(&Pooled(Form::Scorecard), &task).unwrap());
    assert!(clauses[1..].iter().all(|clause| clause.starts_with("points_v2(")), "{clauses:#?}");
}

#[test]
fn a_scorecard_avoids_a_costly_condition() {
    let task = task(&fruit(":- predicate_cost(ripe/1, 20). :- set(items, 1)."));
    let card = clauses(&try_learn(&Pooled(Form::Scorecard), &task).unwrap()).concat();
    assert!(card.contains("red(A),soft(A)") && !card.contains("ripe"), "{card}");
}
