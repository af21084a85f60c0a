use std::process::Command;

use insta::assert_snapshot;

use ulearn_resolver::{Machine, Outcome};
use ulearn_testing::task;

use crate::parse;

const BACKGROUND: &str = r#"
    :- modeh(1, p(+t))?
    :- modeb(1, absent(+t))?
    :- op(700, xfx, likes).
    :- dynamic seen/1.
    :- table path/2.
    atom(carbon). succ(a, b). close(door). append(x, y, z).
    ann likes 'Zoë'.
    is_atom(X) :- atom(X).
    atoms(Xs) :- findall(X, (member(X, [carbon, tin]), atom(X)), Xs).
    path(X, Y) :- path(X, Z), succ(Z, Y).
    path(X, Y) :- succ(X, Y).
    greeting --> "hi", [there].
    p(X) :- X = replaced.
"#;

fn exported(background: &str, theory: &str) -> String {
    let task = task(background);
    let mut file = Vec::new();
    parse(&task, "theory.pl", theory).unwrap().export(&task, &mut file).unwrap();
    String::from_utf8(file).unwrap()
}

#[test]
fn the_theory_takes_the_place_of_the_backgrounds_definition() {
    let background = ":- modeb(1, absent(+t)). atom(carbon). q(a). p(old). q(X) :- \\+ atom(X).";
    assert_snapshot!(exported(background, "p(X) :- q(X)."));
}

#[test]
#[ignore = "needs SWI-Prolog"]
fn swi_prolog_loads_an_export_in_silence_and_agrees() {
    let theory = "p(X) :- int(X), \\+ absent(X).";
    let file = exported(BACKGROUND, theory);
    let saved = tempfile::Builder::new().suffix(".pl").tempfile().unwrap();
    std::fs::write(&saved, &file).unwrap();
    let goals = [
        ("p(3)", true),
        ("p(replaced)", false),
        ("is_atom(carbon), atoms([carbon])", true),
        ("is_atom(tin)", false),
        ("path(a, b), close(door), append(x, y, z)", true),
        ("seen(_)", false),
        ("likes(ann, X), atom_length(X, 3)", true),
        ("phrase(greeting, [104, 105, there])", true),
    ];
    let reloaded = task(&file);
    for (goal, expected) in goals {
        let read = reloaded.background.read_term("goal", goal).unwrap().term;
        let proof = Machine::new(Default::default()).prove(&reloaded.background, &read, 100_000);
        assert_eq!(proof.outcome == Outcome::Proved, expected, "{goal}");
        let run = Command::new("swipl")
            .args(["-g", &format!("(({goal}) -> write(true) ; write(false))"), "-t", "halt"])
            .arg(saved.path())
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
        assert_eq!(printed, expected.to_string(), "{goal}");
    }
}
