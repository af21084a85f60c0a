//! What the calls of a session share.

use std::time::Duration;

use ulearn::{Algorithm, Cancel, ErrorKind, Session, Stop, Task};

use crate::support::FAMILY;

#[test]
fn a_calls_timeout_spares_its_session_whose_own_stop_reaches_every_call() {
    let cancel = Cancel::new();
    let session = Session::builder().threads(1).cancel_on(&cancel).start().unwrap();
    let task = session.task().text(FAMILY).set("bound", 1u64 << 50).build().unwrap();
    let endless = task.query("repeat, flag(n, N, N + 1), fail").timeout(Duration::from_millis(50));
    assert_eq!(endless.run().unwrap().stop, Stop::TimedOut);
    assert_eq!(task.learn().unwrap().stop(), Stop::Complete);
    cancel.cancel();
    assert_eq!(task.check().unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn advice_names_methods_unless_a_session_spells_them_otherwise() {
    let advice = |task: Task| {
        let error = task.learning().algorithm(Algorithm::Shortest).tune().run().unwrap_err();
        format!("{} {error}", task.warnings()[0])
    };
    let text = "q(1). pos(p(1)).";
    let usual = advice(Task::parse(text).unwrap());
    assert!(
        usual.contains("`negatives_file`") && usual.contains("with algorithm(shortest)"),
        "{usual}"
    );
    let session = Session::builder().spelling(|name, _| name.to_uppercase()).start().unwrap();
    let own = advice(session.task().text(text).build().unwrap());
    assert!(own.contains("`NEGATIVES_FILE`") && own.contains("with ALGORITHM or NOISY"), "{own}");
}
