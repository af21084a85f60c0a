//! The public ISO conformance cases. Each must give the standard's result or SWI-Prolog's.

use std::path::PathBuf;

use ulearn_syntax::{OpKind, Operators, Reader, Term};

use crate::builtins::result_of;
use crate::support::*;
use crate::swi::{self, RESULT};

/// Runs one case of either suite, in either system.
const DRIVER: &str = r#"
    run_tests(_).
    inria(G, R) :- with_output_to(string(_), result(G, G, R)).

    syntax(Init, Input, R) :-
        result(_, (term_to_atom(I, Init), I), _),
        result(G-Names, atom_to_term(Input, G, Names), Read),
        (   Read = [Goal-Bindings]
        ->  with_output_to(string(Out), result(Bindings, once(Goal), Result)),
            summary(Result, Out, R)
        ;   R = syntax_err
        ).
    summary([], _, fails).
    summary([Bindings], Out, succeeds(Out, Shown)) :-
        msort(Bindings, Sorted), maplist(shown, Sorted, Texts), atomic_list_concat(Texts, ', ', Shown).
    summary(error(Formal), _, error(Kind)) :- functor(Formal, Kind, _).
    % The context of an error is left to each system.
    shown(Name = error(Formal, _), Text) :- nonvar(Formal), !, format(atom(Text), '~w = ~q', [Name, Formal]).
    shown(Name = Value, Text) :- numbervars(Value, 0, _), format(atom(Text), '~w = ~q', [Name, Value]).

    standard(G, Expected, yes) :- copy_term(G, Copy), inria(Copy, R), allowed(Expected, G, R), !.
    allowed(success, _, [_|_]).
    allowed(failure, _, []).
    allowed(impl_defined, _, _).
    allowed(Formal, _, error(Formal)).
    allowed([S|Ss], G, Answers) :-
        findall(G, (member(Bindings, [S|Ss]), maplist(bind, Bindings)), Wanted), Wanted =@= Answers.
    bind(Binding) :- Binding =.. [_, X, X].
"#;

struct Case {
    name: String,
    /// The driver's goal, without its result.
    closure: Term,
    standard: bool,
}

fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../shared/iso")
}

/// The number of cases that conform, and of all cases.
fn judge(suite: &str, cases: &[Case], unread: usize) -> (usize, usize) {
    let program = program(&format!("{RESULT}{DRIVER}"));
    let mut as_swi = 0;
    for Case { name, closure, .. } in cases.iter().filter(|case| !case.standard) {
        let script = format!("{DRIVER} main :- call({closure}, R), report(R).");
        let (ours, theirs) = (result_of(&program, closure), swi::reports(&script).pop().flatten());
        if ours.is_some() && ours == theirs {
            as_swi += 1;
        } else {
            let [ours, theirs] =
                [ours, theirs].map(|result| result.unwrap_or(Term::atom("nothing")));
            report(&format!("{name}: {closure} gives {ours}; SWI-Prolog gives {theirs}"));
        }
    }
    let (standard, total) =
        (cases.iter().filter(|case| case.standard).count(), cases.len() + unread);
    report(&format!(
        "{suite}: of {total}, {standard} as the standard, {as_swi} more as SWI-Prolog"
    ));
    (standard + as_swi, total)
}

#[test]
#[ignore = "needs ../shared and SWI-Prolog"]
fn at_least_95_in_100_cases_conform() {
    let (inria, syntax) = (the_inria_suite(), the_syntax_table());
    assert!(inria.1 > 300 && syntax.1 > 200);
    assert!((inria.0 + syntax.0) * 100 >= (inria.1 + syntax.1) * 95);
}

#[expect(clippy::print_stdout, reason = "the figures in the docs come from this output")]
fn report(line: &str) {
    println!("{line}");
}

fn the_inria_suite() -> (usize, usize) {
    let program = program(&format!("{RESULT}{DRIVER}"));
    let mut operators = Operators::default();
    operators.define(20, OpKind::Xfx, "<--").unwrap();
    let (mut cases, mut unread) = (Vec::new(), 0);
    for entry in std::fs::read_dir(folder().join("inria")).unwrap() {
        let path = entry.unwrap().path();
        let (text, name) = (std::fs::read_to_string(&path).unwrap(), path.file_name().unwrap());
        let mut reader = Reader::new(&text);
        while let Some(read) = reader.next(&operators) {
            let items = read.as_ref().ok().and_then(|read| read.term.list_items());
            let Some(&[goal, expected]) = items.as_deref() else {
                report(&format!("{}: unread: {:?}", name.display(), read.err()));
                unread += 1;
                continue;
            };
            let check = Term::compound("standard", [goal, expected].map(Term::clone));
            if !goal.to_string().contains("prolog_flag") {
                let (name, closure) =
                    (name.display().to_string(), Term::compound("inria", [goal.clone()]));
                cases.push(Case { name, closure, standard: result_of(&program, &check).is_some() });
            }
        }
    }
    judge("INRIA suite", &cases, unread)
}

fn the_syntax_table() -> (usize, usize) {
    let program = program(&format!("{RESULT}{DRIVER}"));
    let table = std::fs::read_to_string(folder().join("syntax-table.txt")).unwrap();
    let mut cases = Vec::new();
    for entry in table.split("TEST: ").skip(1) {
        let field = |label: &str| Some(entry.split_once(label)?.1.split_once("</string>")?.0);
        if entry.contains("<waits/>") || entry.contains("prolog_flag") {
            continue;
        }
        let texts =
            [field("Init   : <string>").unwrap_or("true."), field("Input  : <string>").unwrap()];
        let closure = Term::compound("syntax", texts.map(Term::atom));
        let result = result_of(&program, &closure);
        let standard = match (result.as_ref().and_then(Term::parts), field("Output : <string>")) {
            (Some(("succeeds", [Term::Str(out), Term::Atom(shown)])), Some(texts)) => {
                // A text that starts with a space gives bindings rather than output.
                let ours = if texts.starts_with(' ') { shown.as_str() } else { out };
                texts.split(" or").any(|text| text.trim() == ours)
            }
            (Some((kind, _)), None) => entry.contains(&format!("Output : <{kind}>")),
            _ => false,
        };
        cases.push(Case { name: entry.lines().next().unwrap().to_owned(), closure, standard });
    }
    judge("syntax table", &cases, 0)
}
