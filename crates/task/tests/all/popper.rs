//! Popper's folders and bias files.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_task::{Loader, Role, Signature, Task};

use crate::support::{Folder, labels, proves, shown};

fn bias(text: &str) -> Result<Task, String> {
    Loader::new().text("bias.pl", text).load().map_err(|errors| errors.to_string())
}

fn names(signatures: &[Signature]) -> String {
    let name = |s: &Signature| {
        let types: Vec<String> = s.types.iter().flatten().map(ToString::to_string).collect();
        format!("{}:{}", s.predicate, types.join(","))
    };
    signatures.iter().map(name).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_folder_is_its_three_files() {
    let folder = Folder::with(&[
        (
            "bias.pl",
            "\u{feff}head_pred(last,1).\r\nbody_pred(pos,1). body_pred(absent,1). max_vars(4). enable_pi.",
        ),
        ("bk.pl", "pos(1). pos(2)."),
        ("exs.pl", "pos(last(2)). neg(last(1))."),
        ("test.pl", "pos(last(9))."),
    ]);
    let task = folder.load(&[""]);
    assert_eq!(labels(&task.examples), "+last(2) -last(1)");
    assert!(proves(&task, "pos(2), \\+ absent(1)"));
    assert_eq!((task.settings.max_vars, task.settings.enable_pi), (Some(4), true));
    let overridden = folder.loader(&[""]).set("max_vars", "5").load().unwrap();
    assert_eq!(overridden.settings.max_vars, Some(5));
}

#[test]
fn rules_derive_declarations() {
    let task = bias(
        "head_pred(f,2). type(f,(ex,n)). direction(f,(in,out)).
         %* a block
            comment *%
         named(one;two). named(three). hidden(two). arity(1..2).
         body_pred(P,1) :- named(P), not hidden(P).
         body_pred(p,A+1) :- arity(A), A != 1.
         type(P,(n,)) :- named(P).
         direction(P,(out,)) :- named(P). direction(p,(in,in,out)).",
    )
    .unwrap();
    let popper = task.bias.popper.as_ref().unwrap();
    assert_eq!(names(&popper.heads), "f/2:ex,n");
    assert_eq!(names(&popper.bodies), "p/3: one/1:n three/1:n");
    assert_eq!(popper.heads[0].directions, Some(vec![Role::Input, Role::Output]));
    assert_eq!(shown(&task.warnings), "");
}

#[test]
fn the_usual_constraint_is_kept_and_others_are_named() {
    let task = bias(
        "head_pred(f,1).
         :- clause(C), #count{V : var_type(C,V,ex)} != 1.
         :- clause(R), #count{X : clause_var(R,X), var_type(R,X,state)} != 1.
         :- clause(C), #count{V : var_type(C,V,list)} > 1.
         :- body_literal(0,_,2,_).
         bad_body(p,Vars) :- vars(_,Vars).
         enable_recursoin.",
    )
    .unwrap();
    let unique = &task.bias.popper.as_ref().unwrap().unique_types;
    assert_eq!(unique.iter().map(ToString::to_string).collect::<Vec<_>>(), ["ex", "state"]);
    let warnings = shown(&task.warnings);
    assert_eq!(task.warnings.len(), 4, "{warnings}");
    for part in [
        "`:- body_literal(0,_,2,_).` is ignored",
        "bias.pl:4:10",
        "bad_body",
        "`enable_recursion`?",
    ] {
        assert!(warnings.contains(part), "{warnings}");
    }
}

#[test]
fn mistakes_are_errors_with_a_place() {
    let deep = format!("head_pred(f,1).\ntype(f,{}).", "(".repeat(100_000));
    for (text, expected) in [
        ("head_pred(f,1).\nbody_pred(p 1).", "`1` was not expected"),
        ("head_pred(f,1).\nbody_pred(p,1)", "no full stop"),
        ("head_pred(f,1).\nbody_pred(p,two).", "names no predicate"),
        ("head_pred(f,1).\ndirection(f,(up,)).", "`in` or `out`"),
        ("head_pred(f,1).\nmax_vars(99).", "from 1 to 32"),
        ("head_pred(f,1).\nbody_pred(P,1).", "gets no value"),
        ("head_pred(f,1).\nbody_pred(p,1) :- not body_pred(p,1).", "own negation"),
        ("head_pred(f,1).\nbody_pred(p,1..999999999999).", "derives too much"),
        (&deep, "was not expected"),
    ] {
        let error = bias(text).err().unwrap_or_default();
        assert!(error.contains(expected) && error.contains("bias.pl:2:1"), "{error}");
    }
    assert!(bias("body_pred(p,1).").err().unwrap().contains("no `head_pred`"));
}

#[test]
fn a_mutated_bias_is_read_or_refused_without_a_panic() {
    let sample = "#const n = 2 . head_pred ( f , n ) . w ( 1 .. 3 ; a , - 1 ) . %* a %* b *% *% \
        body_pred ( P , | N - 1 | ) :- w ( P , N * 2 ) , not not w ( N ; P ) , 0 < N ** 2 <= 9 . \
        max_vars ( S ) :- S = #sum { X , a : w ( X ) ; 1 } , w ( Y ) : w ( Y , _ ) ; #true . \
        { w ( \"s\" ) } :- not 1 #count { X : w ( X \\ 2 ) } 2 .";
    let words: Vec<&str> = sample.split(' ').collect();
    let (mut random, mut read) = (Xoshiro256PlusPlus::seed_from_u64(0), 0);
    for _ in 0..3000 {
        let mut mutant = words[..random.random_range(words.len() / 2..words.len())].to_vec();
        mutant.truncate(mutant.iter().rposition(|word| *word == ".").unwrap() + 1);
        for _ in 0..random.random_range(0..3) {
            let at = random.random_range(0..mutant.len());
            mutant[at] = words[random.random_range(0..words.len())];
        }
        read += usize::from(bias(&mutant.join(" ")).is_ok());
    }
    assert!((100..2900).contains(&read), "{read} were read");
}
