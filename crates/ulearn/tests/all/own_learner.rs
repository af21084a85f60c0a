//! Learners from outside the crate.

use std::error::Error as _;
use std::io;

use ulearn::{Algorithm, Error, ErrorKind, Layers, Learner, Problem, Result, Task, Theory};

use crate::support::{FAMILY, birds, clauses};

struct Own<F>(F);

impl<F: Fn(&Problem) -> Result<Theory> + Sync> Learner for Own<F> {
    fn learn(&self, problem: &Problem) -> Result<Theory> {
        self.0(problem)
    }
}

pub fn own(learn: impl Fn(&Problem) -> Result<Theory> + Sync) -> impl Learner {
    Own(learn)
}

#[test]
fn layering_makes_exceptions_from_a_learner_of_single_tests() {
    let best_test = own(|problem| {
        let mut tried = Vec::new();
        for mode in problem.body_modes() {
            let clause = format!("flies(X) :- {}(X).", mode.name().unwrap());
            let theory = problem.parse_theory(&clause)?;
            tried.push((problem.test(&theory)?.mistakes(), theory));
        }
        Ok(tried.into_iter().min_by_key(|(mistakes, _)| *mistakes).unwrap().1)
    });
    let task = birds().build().unwrap();
    let flat = task.learning().learner(&best_test).run().unwrap();
    assert_eq!(clauses(flat.theory()), ["flies(A) :- bird(A)."]);
    let layered = task.learning().learner(&best_test).layered(Layers::new()).run().unwrap();
    let expected = [
        "flies(A) :- bird(A), \\+ flies_exception_1(A).",
        "flies_exception_1(A) :- penguin(A), \\+ flies_exception_1_1(A).",
        "flies_exception_1_1(A) :- rocket(A).",
    ];
    assert_eq!(clauses(layered.theory()), expected);
    assert_eq!(layered.score().unwrap().mistakes(), 0);
}

#[test]
fn a_learner_that_passes_the_problem_on_changes_nothing() {
    let task = birds().set("noise", 4000).build().unwrap();
    let layered = || task.learning().layered(Layers::new());
    let relay = own(|problem| problem.learn_with(Algorithm::Progol));
    assert_eq!(
        layered().learner(&relay).run().unwrap().theory(),
        layered().run().unwrap().theory()
    );
    assert_eq!(layered().learner(&relay).tune().run().unwrap_err().kind(), ErrorKind::Input);
}

#[test]
fn a_learner_sees_the_task() {
    let look = own(|problem| {
        assert_eq!((problem.positives().count(), problem.negatives().count()), (2, 3));
        assert_eq!(problem.setting("clauselength").unwrap(), "4");
        let head = problem.head_modes().next().unwrap();
        assert_eq!(head.to_string(), "grandparent(+person,+person)");
        assert_eq!(Vec::from_iter(problem.body_modes().map(|it| it.args().len())), [2]);
        problem.parse_theory("grandparent(X, Y) :- grandparent(X, Y).")
    });
    let more = ":- modeb(1, male(+person)). :- determination(grandparent/2, parent/2).";
    let task = Task::builder().text(FAMILY).text(more).set("bound", 99).build().unwrap();
    let learned = task.learning().learner(&look).run().unwrap();
    assert!(learned.theory().relies_on_bound());
    assert!(learned.warnings()[0].message().contains("ran out of steps"));
}

#[test]
fn a_learners_error_comes_back_through_the_wrappers() {
    let failing = own(|_| Err(Error::other(io::Error::from(io::ErrorKind::HostUnreachable))));
    let task = birds().build().unwrap();
    let error =
        task.learning().learner(&failing).layered(Layers::new()).revise().run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Other);
    let cause: &io::Error = error.source().unwrap().downcast_ref().unwrap();
    assert_eq!(cause.kind(), io::ErrorKind::HostUnreachable);
}
