//! Every predicate that `docs/reference/built-ins.md` lists, called with arguments of every kind.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_resolver::{Outcome, Program};
use ulearn_syntax::{Predicate, Term};

use crate::generator::seeds;
use crate::listing::{listed, predicates};
use crate::support::*;

/// `A` and `B` are unbound, and `C` is cyclic.
const ARGUMENTS: &str = r#"[A, B, C, A, B, _, _, _, 0, 1, 2, -1, 97, 55296, 4294967296,
    1152921504606846975, 9223372036854775807, -9223372036854775808, 100000000000000000000, 0.0, -2.5,
    1.0e300, inf, nan, a, '', 'é', 'héllo wörld', '12', "a b", "", '~w~t~a~10|~*c', '~2d~+~3f~r', [], [a],
    [b, a, b], [1, 2], [97, 98], [A|B], [a|b], [a-1, B-2], [[A]], f(A), f(A, B), a/1, f/A, f/300000000000,
    d(A), (d(A) :- B), true, fail, !, (A, B), (d(A) ; throw(A)), \+ A, A^d(A), m:d, [A]>>d(A), atom(A),
    user_error, count, max(A), @>=, xfx, digit(A), alpha, '$ref'(0), '$VAR'(1), quoted(true), {A}]"#;

#[test]
fn every_listed_predicate_and_function_exists() {
    let (program, predicates) = (Program::default(), predicates());
    assert!(predicates.len() > 250);
    assert_eq!(
        Vec::from_iter(predicates.iter().filter(|p| !program.is_builtin(p))),
        [] as [&Predicate; 0]
    );
    for name in listed("Arithmetic functions") {
        let evaluates = |args: &[i64]| {
            let expression = Term::compound(name.as_str(), args.iter().copied().map(Term::Int));
            let goal = Term::compound("is", [Term::var(0), expression]);
            machine().prove(&program, &goal, AMPLE).outcome == Outcome::Proved
        };
        assert!([&[][..], &[0], &[1], &[2, 2]].into_iter().any(evaluates), "{name}");
    }
}

#[test]
fn whatever_the_arguments_a_call_ends_with_an_outcome() {
    let (program, pool) = (program(":- dynamic(d/1). d(1). d(2)."), term(ARGUMENTS));
    let (pool, predicates, functions) =
        (pool.list_items().unwrap(), predicates(), listed("Arithmetic"));
    let cycle = Term::compound(
        "=",
        [pool[2].clone(), Term::list_with_tail([Term::Int(97)], pool[2].clone())],
    );
    let (mut machine, mut faults) = (machine(), Vec::new());
    for seed in seeds(30_000) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut pick = |count: usize| random.random_range(0..count as u32) as usize;
        let goal = if seed % 5 == 0 {
            // The numbers in the pool.
            let args: Vec<Term> = (0..=pick(2)).map(|_| pool[8 + pick(16)].clone()).collect();
            let name = functions[pick(functions.len())].as_str();
            Term::compound("is", [Term::var(0), Term::compound(name, args)])
        } else {
            let Predicate { name, arity } = predicates[pick(predicates.len())].clone();
            Term::compound(name, (0..arity).map(|_| pool[pick(pool.len())].clone()))
        };
        // An error about a cyclic term is slow to report, so it is caught, which exhausts the proof.
        let goal = Term::compound("catch", [goal, Term::var(99), Term::atom("true")]);
        let goal = Term::conjunction([cycle.clone(), goal]);
        let solve = || machine.solve(&program, &goal, 200, |_| ControlFlow::Continue(()));
        match catch_unwind(AssertUnwindSafe(solve)) {
            Ok(proof) if proof.steps <= 200 && proof.outcome != Outcome::Error => {}
            _ => faults.push(goal.to_string()),
        }
    }
    assert_eq!(faults, [""; 0]);
}
