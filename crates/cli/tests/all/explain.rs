use serde_json::Value;

use crate::support::{Scratch, json, ulearn};

const FAMILY: &str = "examples/family";
const GRANDPARENT: &str = "grandparent(A, B) :- parent(A, C), parent(C, B)";

/// What is said of `goal` in this program.
fn explained(program: &str, goal: &str) -> String {
    let scratch = Scratch::new();
    let program = scratch.file("program.pl", program);
    ulearn(&["explain", &program, "--example", goal, "--bound", "1000"]).exits(0).stdout
}

#[test]
fn a_proof_shows_the_clause_and_the_branch_that_ran() {
    let program = "sign(X, minus) :- X < 0, !.\nsign(X, S) :- ( X =:= 0 -> S = zero ; S = plus ).\n\
                   n(-1). n(2).\nbig(X) :- n(X), sign(X, plus), \\+ sign(X, minus).";
    let tree = "\
Proved.
big(2)  % by clause 1, 16 steps
├─ n(2)  % 2 steps
├─ sign(2,plus)  % by clause 2, 3 steps
│  └─ plus=plus  % 1 step
└─ \\+sign(2,minus)  % 5 steps
";
    assert_eq!(explained(program, "big(Which)"), tree);
}

#[test]
fn a_failure_shows_each_clauses_literal_and_what_a_cut_hides() {
    let program = "p(b) :- true, q(b).\np(X) :- q(Y), r(X, Y).\np(X) :- \\+ s(X), q(X).\n\
                   p(X) :- !, r(X, X).\np(_) :- q(_).\nq(1). q(2). r(z, z).\ns(X) :- atom(X).";
    let tree = "\
Not proved.
p(a)  % fails after 7 steps
├─ clause 1 does not match: p(b) :- true, q(b).
├─ clause 2 fails at literal 2 (2 calls, one shown): p(A) :- q(B), r(A,B).
│  └─ r(a,1)  % fails
├─ clause 3 fails at literal 1: p(A) :- \\+ s(A), q(A).
│  └─ \\+s(a)  % fails, because this is proved
│     └─ s(a)  % by clause 1, 2 steps
│        └─ atom(a)  % 1 step
├─ clause 4 fails at literal 2: p(A) :- !, r(A,A).
│  └─ r(a,a)  % fails
└─ clause 5 is not reached: p(A) :- q(B).
";
    assert_eq!(explained(program, "p(a)"), tree);
}

#[test]
fn a_loop_and_an_error_are_traced_to_their_literal() {
    let looping = explained("p :- q, r.\nq.\nr :- r.", "p");
    assert!(looping.contains("clause 1 runs out of steps at literal 2: p :- q, r."), "{looping}");
    let raising = explained("p :- n(X), X > 1, fail.\nn(0). n(a).", "p");
    assert!(raising.contains("a>1  % error"), "{raising}");
}

#[test]
fn the_root_has_the_steps_that_a_query_counts() {
    let scratch = Scratch::new();
    let theory = scratch.file("theory.pl", &format!("{GRANDPARENT}."));
    let goal = "grandparent(ada, ivo)";
    let tree = json(&["explain", FAMILY, "--theory", &theory, "--example", goal]);
    assert_eq!(tree["steps"], json(&["query", FAMILY, "--theory", &theory, "-g", goal])["steps"]);
    assert_eq!(tree["goals"][1]["goal"], "parent(dev,ivo)");
}

#[test]
fn the_bottom_clause_is_that_of_the_example() {
    let found = json(&[
        "explain",
        FAMILY,
        "--bottom",
        "--example",
        "grandparent(hana, kit)",
        "--set",
        "i=1",
    ]);
    assert_eq!(found["bottoms"][0], "grandparent(A,B) :- parent(A,B), female(A), male(B).");
}

/// The cause and the fix of each reason that is given against the clause.
fn reasons(paths: &[&str], clause: &str, settings: &[&str]) -> Vec<String> {
    let settings = settings.iter().flat_map(|setting| ["--set", setting]);
    let args =
        ["explain", "--clause", clause].into_iter().chain(paths.iter().copied()).chain(settings);
    let verdict = json(&args.collect::<Vec<_>>());
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let reasons = verdict["reasons"].as_array().unwrap().iter();
    reasons.map(|reason| format!("{}: {}", text(&reason["cause"]), text(&reason["fix"]))).collect()
}

#[test]
fn each_obstacle_to_a_clause_is_named_with_its_fix() {
    let cases: [(&str, &[&str], &[&str]); 8] = [
        (GRANDPARENT, &[], &[]),
        (GRANDPARENT, &["clauselength=2"], &["clauselength: --set clauselength=3"]),
        (GRANDPARENT, &["i=1"], &["i: --set i=2"]),
        (GRANDPARENT, &["nodes=2"], &["nodes: --set nodes=20"]),
        (GRANDPARENT, &["minpos=7"], &["minpos: --set minpos=6"]),
        ("grandparent(A, B) :- parent(A, C), male(B)", &["minscore=-9"], &["noise: --set noise=3"]),
        (
            "grandparent(A, B) :- parent(A, C), parent(C, B), female(A)",
            &[],
            &["score: add examples that tell the two apart, or change `evalfn`"],
        ),
        (
            "grandparent(A, B) :- parent(A, C), parent(C, B), atom(C)",
            &[],
            &["modes: add a `modeb` declaration of that shape"],
        ),
    ];
    for (clause, settings, expected) in cases {
        assert_eq!(reasons(&[FAMILY], clause, settings), expected, "{clause} {settings:?}");
    }
}

#[test]
fn hooks_and_recall_are_obstacles_too() {
    let scratch = Scratch::new();
    let prune = scratch.file("prune.pl", "prune((_ :- parent(_, _), parent(_, _))).");
    assert_eq!(reasons(&[FAMILY, &prune], GRANDPARENT, &[]), ["prune: loosen `prune/1`"]);
    let task = ":- modeh(1, p(+t)). :- modeb(1, has(+t, #c)).\n\
                has(a, old). has(a, red). has(b, old). pos(p(a)). neg(p(b)).";
    let found = reasons(&[&scratch.file("task.pl", task)], "p(A) :- has(A, red)", &[]);
    assert!(found[0].starts_with("recall: "), "{found:?}");
}

#[test]
fn the_negatives_that_a_clause_covers_are_listed() {
    let run =
        ulearn(&["explain", FAMILY, "--clause", "grandparent(A, B) :- parent(A, B)"]).exits(0);
    let listed =
        "Negatives covered: grandparent(ada,cleo), grandparent(bo,dev), grandparent(fay,jun)\n";
    assert!(run.stdout.contains(listed), "{}", run.stdout);
}

#[test]
fn a_recursive_clause_is_judged_beside_the_learned_base_case() {
    let verdict = json(&[
        "explain",
        "examples/lists",
        "--clause",
        "last_of(A, B) :- tail(A, C), last_of(C, B)",
    ]);
    assert_eq!(verdict["learned"], true);
    assert_eq!(verdict["positives"].as_array().unwrap().len(), 6);
}
