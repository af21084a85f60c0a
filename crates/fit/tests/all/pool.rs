//! What a pool offers beyond the short parts of bottom clauses.

use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_fit::Pooled;
use ulearn_learner::{Control, Event, Form, Learned, Learner, Observer};
use ulearn_syntax::{Cancel, Stop};
use ulearn_testing::{certificate, clauses, problem, task, try_learn};

/// The theory, and its mistakes.
fn fitted(form: Form, text: &str) -> (Learned, u64) {
    let task = task(text);
    let learned = try_learn(&Pooled(form), &task).unwrap();
    let mistakes = certificate(&task, &learned).tally.mistakes();
    (learned, mistakes)
}

/// Customers, who are labelled by their orders: whether each is late, and its price.
fn shop(is_positive: impl Fn(&[(bool, u32)]) -> bool) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut text = ":- modeh(1, t(+customer)). :- modeb(*, order(+customer, -order)).
        :- modeb(1, late(+order)). :- modeb(1, price(+order, -price)).\n"
        .to_owned();
    for customer in 0..200 {
        let count = random.random_range(0..6);
        let orders = Vec::from_iter(
            (0..count).map(|_| (random.random_bool(0.5), random.random_range(1..3))),
        );
        for (order, (is_late, price)) in (customer * 10..).zip(&orders) {
            writeln!(text, "order(c{customer}, {order}). price({order}, {price}).").unwrap();
            text.extend(is_late.then(|| format!("late({order}).\n")));
        }
        writeln!(text, "{}(t(c{customer})).", if is_positive(&orders) { "pos" } else { "neg" })
            .unwrap();
    }
    text
}

#[test]
fn a_count_has_its_condition_inside() {
    let text = shop(|orders| orders.iter().filter(|it| it.0).count() >= 2);
    let (learned, _) = fitted(Form::Rules, &text);
    assert_eq!(clauses(&learned), ["t(A):-aggregate_all(count,(order(A,B),late(B)),C),C>=2."]);
    assert!(fitted(Form::Rules, &(text + ":- set(summaries, false).")).1 > 0);
}

#[test]
fn a_quantity_is_summed_and_a_key_is_not() {
    let text = shop(|orders| orders.iter().map(|it| it.1).sum::<u32>() < 5);
    let (learned, _) = fitted(Form::Rules, &text);
    assert_eq!(clauses(&learned), ["t(A):-aggregate_all(sum(B),(order(A,C),price(C,B)),D),D<5."]);
    // The keys of the orders rise with the customers.
    let seen = std::cell::Cell::new(0);
    let text = shop(|_| seen.replace(seen.get() + 1) >= 100);
    assert!(fitted(Form::Rules, &(text + ":- set(literalcost, 4).")).1 > 50);
}

#[test]
fn a_scorecard_gives_points_against_a_test_rather_than_for_its_negation() {
    let (learned, mistakes) =
        fitted(Form::Scorecard, &shop(|orders| !orders.iter().any(|it| it.0)));
    assert!(
        mistakes == 0 && !clauses(&learned).concat().contains("\\+"),
        "{:?}",
        clauses(&learned)
    );
}

/// Graphs of coloured nodes, in tables whose modes have no input. The positives have a path of three given colours.
fn graphs() -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut text = ":- set(i, 4). :- set(clauselength, 6). :- modeh(1, t(+graph)).
        :- modeb(*, node(-node, -graph, #colour)). :- modeb(*, edge(-node, -node)).
        :- modeb(1, tag(+node, #tag)).\n"
        .to_owned();
    for graph in 0..150 {
        let colours: [u8; 12] = std::array::from_fn(|_| random.random_range(0..3));
        for (at, colour) in colours.iter().enumerate() {
            writeln!(
                text,
                "node(n{graph}_{at}, g{graph}, {colour}). edge(n{graph}_{at}, n{graph}_{}).",
                at + 1
            )
            .unwrap();
            writeln!(text, "tag(n{graph}_{at}, {}).", random.random_range(0..12)).unwrap();
        }
        let label = if colours.windows(3).any(|it| it == [0, 1, 2]) { "pos" } else { "neg" };
        writeln!(text, "{label}(t(g{graph})).").unwrap();
    }
    text
}

#[test]
fn a_long_part_is_grown_in_a_pool_that_short_ones_fill() {
    let (learned, mistakes) =
        fitted(Form::Rules, &(graphs() + ":- set(parts, 4000). :- set(negation, false)."));
    assert_eq!((learned.theory.length(), mistakes), (6, 0), "{:?}", clauses(&learned));
}

/// Stops the run once the first pool has been fitted.
struct Impatient(Cancel);

impl Observer for Impatient {
    fn observe(&self, event: &Event) {
        if let Event::Progress { unit: "pools", .. } = event {
            self.0.request(Stop::Timeout);
        }
    }
}

#[test]
fn a_run_that_is_stopped_before_its_pool_is_whole_gives_the_theory_of_a_small_one() {
    let (task, observer) =
        (task(&shop(|orders| orders.iter().any(|it| it.0))), Impatient(Cancel::default()));
    let control = Control { cancel: observer.0.clone(), observer: &observer };
    let learned = Pooled(Form::Rules).learn(&problem(&task), &control).unwrap();
    assert_eq!(
        (learned.stop, clauses(&learned)),
        (Stop::Timeout, vec!["t(A):-order(A,B),late(B).".to_owned()])
    );
}

#[test]
fn thresholds_on_many_measurements_leave_room_for_longer_parts() {
    let mut text = String::from(
        ":- modeh(1, t(+box)). :- modeb(1, +number >= #number). :- modeb(*, has(+box, -item)).
         :- modeb(1, red(+item)). :- modeb(1, round(+item)). :- set(parts, 4000).\n",
    );
    for column in 0..30 {
        text += &format!(":- modeb(1, size{column}(+box, -number)).\n");
        text.extend(
            (0..300).map(|at| {
                format!("size{column}(b{at}, {}).\n", (at + 1) * (7919 + column) % 10007)
            }),
        );
    }
    for at in 0..300 {
        let (label, round) = if at % 2 == 0 { ("pos", "x") } else { ("neg", "y") };
        text += &format!(
            "{label}(t(b{at})). has(b{at}, x{at}). has(b{at}, y{at}). red(x{at}). round({round}{at}).\n"
        );
    }
    assert_eq!(clauses(&fitted(Form::Rules, &text).0), ["t(A):-has(A,B),red(B),round(B)."]);
}
