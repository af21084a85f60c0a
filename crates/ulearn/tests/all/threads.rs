//! Calls from several threads, and from ones with small stacks.

use std::sync::{Barrier, mpsc};
use std::thread;

use ulearn::*;

use crate::own_learner::own;
use crate::support::{FAMILY, GRANDPARENT, clauses};

const _: () = {
    const fn shared<T: Send + Sync>() {}
    const fn sent<T: Send>() {}
    shared::<(Task, TaskBuilder, Theory, Learned, Layers, Cancel, Error, Diagnostic)>();
    shared::<(Predictor, Prediction, Score, Progress, Term, Clause, Problem)>();
    shared::<(ulearn::Session, ulearn::Validation, ulearn::Explainer, ulearn::SpedUp)>();
    sent::<(Learning, ulearn::SpeedingUp, ulearn::Query)>();
};

#[test]
fn two_tasks_with_the_same_names_do_not_interfere() {
    let text = |own: &str| {
        format!(
            ":- modeh(1, p(+t)). :- modeb(1, q(+t)). :- modeb(1, r(+t)).
             :- dynamic(q/1). :- dynamic(r/1). pos(p(1)). neg(p(2)). {own}"
        )
    };
    let one = text(":- op(700, xfx, likes). :- assertz(q(1)). r(2). a likes b.");
    let other = text(":- set(bound, 77). :- assertz(r(1)). q(2).");
    let together = Barrier::new(2);
    let run = |text: &str, expected: &str, knows_likes: bool| {
        together.wait();
        for _ in 0..20 {
            let task = Task::parse(text).unwrap();
            let theory = task.learn().unwrap().into_theory();
            assert_eq!(clauses(&theory), [expected]);
            assert_eq!(task.predict(&theory, "a likes b").is_ok(), knows_likes);
            assert_eq!(theory.step_bound(1) == 77, !knows_likes);
        }
    };
    thread::scope(|scope| {
        scope.spawn(|| run(&one, "p(A) :- q(A).", true));
        scope.spawn(|| run(&other, "p(A) :- r(A).", false));
    });
}

#[test]
fn a_call_neither_waits_for_another_on_the_same_task_nor_stops_with_it() {
    let (task, cancel) = (Task::parse(FAMILY).unwrap(), Cancel::new());
    let (started, start) = mpsc::channel();
    let blocking = own(|problem| {
        started.send(()).unwrap();
        while !problem.is_stopped() {
            thread::sleep(std::time::Duration::from_millis(5));
        }
        problem.parse_theory("")
    });
    thread::scope(|scope| {
        let blocked = task.learning().learner(&blocking).threads(1).cancel_on(&cancel);
        let blocked = scope.spawn(|| blocked.run());
        start.recv().unwrap();
        let other = task.learning().threads(1).on_progress(|_| cancel.cancel()).run().unwrap();
        assert_eq!(clauses(other.theory()), [GRANDPARENT]);
        assert_eq!(other.stop(), Stop::Complete);
        assert_eq!(blocked.join().unwrap().unwrap().stop(), Stop::Cancelled);
    });
}

#[test]
fn deep_terms_and_deep_proofs_need_no_deep_stack_of_the_caller() {
    const DEPTH: usize = 20_000;
    let work = || {
        let deep = format!("{}0{}", "s(".repeat(DEPTH), ")".repeat(DEPTH));
        let task = Task::builder()
            .text(":- modeh(1, p(+t)). :- modeb(1, even(+t)). even(0). even(s(s(X))) :- even(X).")
            .text(format!("big({deep}). holds(X) :- X = {deep}."))
            .text(format!("negated :- {} true.", "\\+ ".repeat(150)))
            .positives([format!("p({deep})")])
            .negatives([format!("p(s({deep}))")]);
        let task = task.build().unwrap();
        assert_eq!(clauses(task.learn().unwrap().theory()), ["p(A) :- even(A)."]);

        let theory = task.parse_theory(&format!("p({deep}).")).unwrap();
        assert_eq!(task.parse_theory(&theory.to_string()).unwrap(), theory);
        let (prediction, expected) = (task.predict(&theory, "p(X)").unwrap(), format!("p({deep})"));
        assert_eq!(prediction.answers()[0].to_string(), expected);
        assert!(format!("{prediction:?}{theory:?}").len() > 2 * deep.len());
        let head = theory.clauses().next().unwrap().head();
        assert!(std::collections::HashSet::from([head]).contains(&prediction.answers()[0]));
    };
    thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap().join().unwrap();
}
