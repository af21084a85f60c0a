use std::io::Write;
use std::process::Command;

use dashu_int::IBig;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use ulearn_syntax::{Atom, Clause, OpKind, Operators, Term, WriteOptions, read_term};

/// A large `ULEARN_CASES` makes a fuzzer of these tests.
fn config() -> ProptestConfig {
    let cases = std::env::var("ULEARN_CASES").map_or(5000, |cases| cases.parse().unwrap());
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn names() -> impl Strategy<Value = Atom> {
    let awkward =
        r"a e f [] {} [|] ! ; , | - - + * = ^ ** :- \+ \ $ # mod dynamic is /* é É 日 → ' ~ @ post";
    prop_oneof![
        8 => prop::sample::select(awkward.split(' ').collect::<Vec<_>>()).prop_map(Atom::new),
        1 => texts().prop_map(|text| Atom::new(&text)),
    ]
}

fn texts() -> impl Strategy<Value = String> {
    prop::collection::vec(any::<char>(), 0..4).prop_map(String::from_iter)
}

/// Terms whose variables are numbered as the reader numbers them.
fn terms() -> impl Strategy<Value = Term> {
    let leaf = prop_oneof![
        5 => names().prop_map(Term::Atom),
        1 => (0..30u32).prop_map(Term::var),
        2 => (-2..3i64).prop_map(Term::Int),
        1 => any::<i128>().prop_map(|int| Term::integer(IBig::from(int))),
        1 => prop_oneof![any::<f64>(), -9.0..9.0, Just(f64::NEG_INFINITY)].prop_map(Term::Float),
        1 => texts().prop_map(|text| Term::Str(text.into())),
    ];
    let tree = leaf.prop_recursive(5, 30, 2, |inner| {
        (names(), prop::collection::vec(inner, 1..4))
            .prop_map(|(name, args)| Term::compound(name, args))
    });
    tree.prop_map(|head| Clause { head, body: Vec::new() }.renumbered().head)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn write_then_read_is_the_identity(term in terms(), spaced: bool, ignore_ops: bool, custom: bool) {
        let mut operators = Operators::default();
        let extra = [(500, OpKind::Fy, "#"), (200, OpKind::Yfx, "~"), (200, OpKind::Yf, "post"), (9, OpKind::Xf, "e"), (700, OpKind::Xfx, "→"), (300, OpKind::Xfy, "'"), (300, OpKind::Fy, "É"), (300, OpKind::Fx, "/*"), (100, OpKind::Xf, "")];
        for (priority, kind, name) in extra.into_iter().filter(|_| custom) {
            operators.define(priority, kind, name).unwrap();
        }
        let options = WriteOptions { operators: &operators, spaced, ignore_ops, ..WriteOptions::default() };
        for text in [term.display(&options).to_string(), term.display_as_clause(&options).to_string()] {
            prop_assert_eq!(read_term(&text, &operators).map(|read| read.term), Ok(term.clone()), "{}", text);
        }
    }

    #[test]
    fn whatever_is_read_is_written_so_that_it_reads_the_same(
        text in r"(([-+*=^,;|!()\[\]{}aX_1]|:-|f\(|mod|dynamic|0'|0x|1\.0e|'\\[x1u]1') ?){1,7}"
    ) {
        if let Ok(read) = read_term(&text, Operators::standard()) {
            prop_assert_eq!(crate::term(&read.term.to_string()), read.term);
        }
    }

    #[test]
    fn any_text_is_read_to_its_end(text in "[a-cX0-2 \n\r.,|()\\[\\]{}'\"`\\\\%/*+=:é→-]{0,30}") {
        crate::fuzzed::check(&text);
    }
}

/// The term as nested lists of numbers, on whose syntax every Prolog agrees.
fn spelled_out(term: &Term) -> Term {
    let codes = |text: &str| Term::list(text.chars().map(|c| Term::Int(u32::from(c).into())));
    match (term, term.parts()) {
        (_, Some((name, args))) => {
            Term::compound("t", [codes(name), Term::list(args.iter().map(spelled_out))])
        }
        (Term::Str(text), _) => Term::compound("s", [codes(text)]),
        _ => term.clone(),
    }
}

#[test]
#[ignore = "needs SWI-Prolog"]
fn swi_prolog_reads_what_is_written_as_the_same_term() {
    let mut runner = TestRunner::new(config());
    let (strategy, mut file) = (terms(), tempfile::NamedTempFile::new().unwrap());
    for index in 0..5000 {
        let term = strategy.new_tree(&mut runner).unwrap().current();
        let options = WriteOptions { spaced: index % 2 == 0, ..WriteOptions::default() };
        writeln!(file, "c(({}),{}).", term.display(&options), spelled_out(&term)).unwrap();
    }
    let goal = format!(
        "assertz((s(T,T) :- (var(T) ; number(T)), !)),
         assertz((s(T,s(C)) :- string(T), !, string_codes(T,C))),
         assertz((s(T,t(C,S)) :- T =.. [N|A], (N == [] -> C = [91,93] ; atom_codes(N,C)), maplist(s,A,S))),
         read_file_to_terms({}, Cases, [encoding(utf8)]),
         forall((member(c(T,E),Cases), s(T,S), S \\== E), (print(T), nl)), length(Cases,N), print(N)",
        Atom::new(file.path().to_str().unwrap())
    );
    let output = Command::new("swipl").args(["-q", "-g", &goal, "-t", "halt"]).output().unwrap();
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert_eq!(String::from_utf8_lossy(&output.stdout), "5000", "{complaints}");
}
