//! Calls that only compare two numbers, and those that merely look so.

use ulearn_coverage::{Coverage, Demand, Doubt, Shortcuts};
use ulearn_model::score;
use ulearn_resolver::{Bound, Outcome, ProgramBuilder};
use ulearn_syntax::{Cancel, Clause, Operators, Term, read_term};
use ulearn_task::Example;

const DEFINITIONS: [&str; 10] = [
    "plain(X, Y) :- X >= Y",
    "twice(X, X) :- number(X)",
    "twice(X, Y) :- number(X), number(Y), X =< Y",
    "floats(X, Y) :- not(var(Y)), float(X), float(Y), X > Y, !",
    "ordered(X, Y) :- ( integer(X) -> X @< Y ; \\+ plain(Y, X) )",
    "same(X, Y) :- X =:= Y, X \\== Y",
    "faulty(X, Y) :- X < Y, X < _",
    "near(X, Y) :- X + 1 > Y",
    "positive(X, Y) :- X > 0, X < Y",
    "deep(X, Y) :- twice(X, Y), twice(X, Y), twice(X, Y), X = Y",
];
const CALLS: [&str; 11] =
    ["plain", "twice", "floats", "ordered", "same", "faulty", "near", "positive", "deep", "<", "="];
const VALUES: &str = "-2 0 0.0 -0.0 1 1.0 1.5 3 700.25 1.0e300 9007199254740993 9007199254740992 \
                      9007199254740992.0 100000000000000000000 e abc f(1)";

fn term(text: &str) -> Term {
    read_term(text, &Operators::default()).unwrap().term
}

#[test]
fn every_comparison_has_the_resolvers_verdict_under_every_bound() {
    let values = Vec::from_iter(VALUES.split_whitespace());
    let (mut builder, mut examples) = (ProgramBuilder::new(), Vec::new());
    DEFINITIONS.iter().for_each(|clause| builder.add(&term(clause)).unwrap());
    for number in 0..5 * values.len() {
        let value =
            |step: usize| values[(number + step * (1 + number / values.len())) % values.len()];
        for step in 0..2 {
            builder.add(&term(&format!("holds({number}, {})", value(step)))).unwrap();
        }
        let atom = term(&format!("t({number}, {})", value(0)));
        examples.push(Example { atom, positive: number % 3 == 0 });
    }
    let (program, cancel, mut proved) = (builder.finish(), Cancel::default(), 0);
    for coefficient in [1, 2, 100] {
        let bound = Bound { coefficient, degree: 1 };
        let [quick, plain] = [true, false].map(|order| {
            let shortcuts = Shortcuts { order, ..Shortcuts::default() };
            Coverage::new(&program, &examples, bound, &cancel).with_shortcuts(shortcuts)
        });
        let all = quick.labelled(0..examples.len());
        for (call, constant) in
            CALLS.iter().flat_map(|it| values.iter().map(move |value| (it, value)))
        {
            let bodies = [
                format!("'{call}'(X, {constant})"),
                format!("'{call}'({constant}, X)"),
                format!("holds(N, Y), '{call}'(Y, {constant}), '{call}'(X, Y)"),
            ];
            for body in bodies {
                let clause = Clause::from_term(&term(&format!("t(N, X) :- {body}"))).unwrap();
                let cover = |engine: &Coverage, doubt| {
                    engine.session().worker().cover(&clause, &all, doubt)
                };
                if let [goal] = &clause.body[..] {
                    let session = quick.session();
                    let mut worker = session.worker();
                    let (body, among) = worker.start(&clause.head, &all);
                    let part = worker.part(&body, &quick.literal(goal));
                    let demand =
                        Demand { positives: 0, negatives: usize::MAX, doubt: Doubt::Covered };
                    let expected = cover(&plain, Doubt::Covered).counts();
                    assert_eq!(worker.count(part, &among, demand), Some(expected), "{clause}");
                }
                for doubt in [Doubt::Covered, Doubt::Uncovered] {
                    assert_eq!(
                        cover(&quick, doubt),
                        cover(&plain, doubt),
                        "{clause} under {bound}"
                    );
                }
                let theory = program.with_theory(std::slice::from_ref(&clause)).unwrap();
                let covered = cover(&quick, Doubt::Uncovered);
                for (at, outcome) in
                    score(&theory, bound, &examples, &cancel).outcomes.iter().enumerate()
                {
                    let is_covered =
                        covered.positives.contains(at) || covered.negatives.contains(at);
                    if matches!(outcome, Outcome::Proved | Outcome::Failed) {
                        assert_eq!(
                            is_covered,
                            *outcome == Outcome::Proved,
                            "{clause} on {}",
                            examples[at].atom
                        );
                        proved += usize::from(is_covered);
                    }
                }
            }
        }
    }
    assert!(proved > 5_000, "{proved}");
}
