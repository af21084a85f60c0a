use crate::support::{Scratch, ulearn};

const TASK: &str =
    ":- modeh(1, p(+t)).\n:- modeb(1, green(+t)).\ngreen(a).\npos(p(a)).\nneg(p(b)).\n";

#[test]
fn a_correct_task_is_summed_up_in_one_line() {
    let scratch = Scratch::new();
    let run = ulearn(&["check", &scratch.file("task.pl", TASK)]).exits(0);
    let summary = "No mistakes found in 1 background clause, 2 modes, 1 positive and 1 negative.\n";
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), (summary, ""));
}

#[test]
fn a_likely_mistake_exits_with_1_and_has_its_place_in_json() {
    let scratch = Scratch::new();
    let task = scratch.file("task.pl", &TASK.replace("green(+t)", "gren(+t)"));
    let found = ulearn(&["check", &task, "--json"]).exits(1).says("did you mean `green/1`?").json();
    assert_eq!(found["mistakes"], 1);
    assert_eq!(found["diagnostics"][0]["line"], 2);
}

#[test]
fn a_syntax_error_exits_with_2() {
    let scratch = Scratch::new();
    ulearn(&["check", &scratch.file("task.pl", "p(a b).")]).exits(2).says("task.pl:1:5");
}
