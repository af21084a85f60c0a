//! Files larger than the reader's window, and larger than what is held in memory.

use std::fmt::Write;
use std::ops::ControlFlow;

use ulearn_syntax::{Predicate, Term};
use ulearn_task::{Dataset, Task};

use crate::support::{Folder, proves, task};

/// Each line is padded, so that few examples make a file too large to hold.
const LINES: i64 = 9_000;

fn large(line: impl Fn(i64) -> String) -> String {
    (0..LINES).fold(String::new(), |mut text, number| {
        writeln!(text, "{} /* é. {} */", line(number), " ".repeat(1000)).unwrap();
        text
    })
}

fn assert_counts_up(task: &Task, positive: impl Fn(i64) -> bool) {
    assert!(task.examples.is_streamed() && task.examples.held().count() < 200);
    for _ in 0..2 {
        let examples = task.examples.to_vec().unwrap();
        let found =
            examples.iter().map(|example| (example.atom.args()[0].clone(), example.positive));
        assert!(found.eq((0..LINES).map(|number| (Term::Int(number), positive(number)))));
    }
}

#[test]
fn a_large_file_of_atoms_is_streamed() {
    let folder = Folder::with(&[("t.b", ""), ("t.n", &large(|number| format!("p({number}).")))]);
    assert_counts_up(&folder.load(&["t"]), |_| false);
}

#[test]
fn examples_among_background_are_streamed_with_the_operators_of_their_place() {
    let text = large(|number| match number {
        5000 => ":- op(200, fy, p). pos(p 5000).".to_owned(),
        _ if number % 2 == 0 => format!("pos(p({number})). q({number})."),
        5001.. => format!("neg(p {number})."),
        _ => format!("neg(p({number}))."),
    });
    let folder = Folder::with(&[("t.pl", &(text + ":- op(0, fy, p)."))]);
    let task = folder.load(&["t.pl"]);
    assert_counts_up(&task, |number| number % 2 == 0);
    assert!(proves(&task, "q(8998)"));
}

#[test]
fn a_scan_reports_a_late_error_at_its_line_and_stops_visiting() {
    let text = large(
        |number| if number == 8000 { "  p(a b).".to_owned() } else { format!("p({number}).") },
    );
    let folder = Folder::with(&[("t.f", &text)]);
    let mut seen = 0;
    let errors = folder.load(&["t.f"]).examples.scan(&mut |_| {
        seen += 1;
        ControlFlow::Continue(())
    });
    let place = errors.unwrap_err().0.remove(0).place.unwrap();
    assert_eq!((seen, place.line, place.column), (8000, 8001, 7));
}

#[test]
fn a_file_that_changes_between_scans_is_refused() {
    let folder = Folder::with(&[("t.f", &large(|number| format!("p({number}).")))]);
    let task = folder.load(&["t.f"]);
    folder.write("t.f", "p(0).");
    assert!(
        task.examples.to_vec().unwrap_err().to_string().contains("changed while it was in use")
    );
}

#[test]
fn a_clause_or_a_comment_may_be_longer_than_the_window() {
    let text =
        format!("/* {} */ long([{}z]). last.", "a. ".repeat(200_000), "'a. b', ".repeat(50_000));
    let task = Folder::with(&[("t.pl", &text)]).load(&["t.pl"]);
    assert_eq!(
        task.background.predicates().map(|p| p.to_string()).collect::<Vec<_>>(),
        ["long/1", "last/0"]
    );
}

#[test]
fn an_error_far_along_one_line_is_shown_briefly() {
    let folder = Folder::with(&[("t.pl", &format!("{}q(a b). q(c).", "q(é). ".repeat(50_000)))]);
    let errors = folder.errors(&["t.pl"]);
    assert!(errors.contains("t.pl:1:300005") && errors.len() < 500, "{errors}");
}

/// Full stops that end no clause, and changes of syntax, defeat the second thread's guesses.
#[test]
fn any_number_of_threads_read_the_same_clauses() {
    let text = (0..30_000).fold(String::new(), |text, number| {
        text + &match (number % 7, number % 2003) {
            (_, 0) => {
                format!(":- set_prolog_flag(double_quotes, {}).\n", ["atom", "codes"][number % 2])
            }
            (0, _) => format!("/* q(hidden).\nq(\"{number}\").\n*/\n"),
            (1, _) => format!("q(% no end.\n{number}).\n"),
            _ => format!("q(\"{number}\").\n"),
        }
    });
    let clauses = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let program = pool.install(|| task(&text).background);
        program.clauses(&Predicate::new("q", 1)).collect::<Vec<_>>()
    };
    let alone = clauses(1);
    assert!(alone.len() > 25_000 && alone == clauses(2));
}
