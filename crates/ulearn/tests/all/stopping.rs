//! Cancelling, timeouts and panics. The work here would never end by itself.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use ulearn::{Cancel, ErrorKind, Progress, Stop, Task};

use crate::own_learner::own;
use crate::support::{FAMILY, GRANDPARENT, clauses};

const MOMENT: Duration = Duration::from_millis(100);

/// One clause is found at once. The next needs a call that does not end.
fn endless() -> Task {
    let text = "
        :- modeh(1, p(+t)). :- modeb(1, q(+t)). :- modeb(1, r(+t)).
        q(1). q(2). r(3). r(4) :- repeat, flag(n, N, N + 1), fail.
        pos(p(1)). pos(p(2)). pos(p(3)). neg(p(4)).";
    Task::builder().text(text).set("bound", 1u64 << 50).build().unwrap()
}

#[test]
fn a_callback_cancels_and_the_best_so_far_is_kept() {
    let (task, cancel) = (endless(), Cancel::new());
    let watch = |progress| {
        if let Progress::Clause { .. } = progress {
            cancel.cancel();
        }
    };
    let learned = task.learning().on_progress(watch).cancel_on(&cancel).run().unwrap();
    assert_eq!(learned.stop(), Stop::Cancelled);
    assert_eq!(clauses(learned.theory())[0], "p(A) :- q(A).");
}

#[test]
fn a_timeout_spoils_neither_the_task_nor_the_switch() {
    let (task, cancel) = (Task::parse(FAMILY).unwrap(), Cancel::new());
    let patient = own(|problem| {
        while !problem.is_stopped() {
            std::thread::sleep(MOMENT / 10);
        }
        problem.parse_theory(GRANDPARENT)
    });
    let learned =
        task.learning().learner(&patient).timeout(MOMENT).cancel_on(&cancel).run().unwrap();
    assert_eq!((learned.stop(), learned.theory().literals()), (Stop::TimedOut, 3));
    let again = task.learning().cancel_on(&cancel).run().unwrap();
    assert_eq!((again.stop(), again.theory()), (Stop::Complete, learned.theory()));
}

#[test]
fn work_that_must_be_whole_fails_when_it_is_stopped() {
    let task = endless();
    let theory = task.parse_theory("p(X) :- r(X).").unwrap();
    let predictor = task.predictor(&theory).timeout(MOMENT);
    assert_eq!(predictor.predict("p(4)").unwrap_err().kind(), ErrorKind::TimedOut);
    assert_eq!(predictor.test().unwrap_err().kind(), ErrorKind::TimedOut);
    let looping = Task::builder().text(":- repeat, fail.\n".repeat(100_000)).timeout(MOMENT);
    assert_eq!(looping.build().unwrap_err().kind(), ErrorKind::TimedOut);
}

#[test]
fn a_switch_thrown_after_building_leaves_the_task_whole() {
    let cancel = Cancel::new();
    let task = Task::builder().text(FAMILY).cancel_on(&cancel).build().unwrap();
    cancel.cancel();
    assert_eq!(clauses(task.learn().unwrap().theory()), [GRANDPARENT]);
}

#[test]
fn a_callers_panic_ends_the_work_and_reaches_the_caller() {
    let (task, faulty) = (endless(), own(|_| panic!("mine")));
    let callback = |_| panic!("mine");
    for learning in [task.learning().on_progress(callback), task.learning().learner(&faulty)] {
        let panic = catch_unwind(AssertUnwindSafe(|| learning.run())).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"mine"));
    }
}
