use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_testing::{clauses, labelled};

use crate::covering::learn;

/// The one theory that is learned under several orders of the positives.
fn in_any_order(background: &str, positives: &str, negatives: &str) -> Vec<String> {
    let mut positives: Vec<&str> = positives.split_whitespace().collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut theories = Vec::new();
    for round in 0..4 {
        match round {
            0 => {}
            1 => positives.reverse(),
            _ => positives.shuffle(&mut random),
        }
        let examples = labelled("pos", &positives.join(" ")) + &labelled("neg", negatives);
        theories.push(clauses(&learn(&format!("{background}\n{examples}"))));
    }
    theories.dedup();
    assert_eq!(theories.len(), 1, "{theories:?}");
    theories.remove(0)
}

#[test]
fn ancestors() {
    let pairs = |keep: fn(u32, u32) -> bool| -> String {
        let all = (1..7).flat_map(|a| (1..7).map(move |b| (a, b)));
        all.filter(|&(a, b)| keep(a, b)).map(|(a, b)| format!("above({a},{b}) ")).collect()
    };
    let theory = in_any_order(
        ":- modeh(1, above(+x, -x)). :- modeb(*, on(+x, -x)). :- modeb(*, above(+x, -x)).
         on(1,2). on(2,3). on(3,4). on(4,5). on(5,6).",
        &pairs(|a, b| a < b),
        &pairs(|a, b| a >= b),
    );
    assert_eq!(theory, ["above(A,B):-on(A,B).", "above(A,B):-on(A,C),above(C,B)."]);
}

#[test]
fn membership_from_examples_with_gaps() {
    let theory = in_any_order(
        ":- modeh(1, in(+item, +list)). :- modeb(1, +list = [-item|-list]). :- modeb(1, in(+item, +list)).
         :- set(i, 3).",
        "in(c,[a,b,c]) in(a,[a,b]) in(d,[a,b,c,d]) in(b,[c,b,a]) in(e,[a,c,d,b,e,f]) in(c,[c]) in(a,[b,a])",
        "in(a,[]) in(a,[b]) in(b,[a,c]) in(f,[a,b,c,d]) in(c,[a,b,d,e,f,g])",
    );
    assert_eq!(theory, ["in(A,B):-B=[A|C].", "in(A,B):-B=[C|D],in(A,D)."]);
}

#[test]
fn an_output_that_is_bound_after_the_recursive_call() {
    let theory = in_any_order(
        ":- modeh(1, len(+list, -n)). :- modeb(1, tail(+list, -list)). :- modeb(1, len(+list, -n)).
         :- modeb(1, next(+n, -n)). :- set(i, 3).
         tail([_|T], T). next(A, B) :- B is A + 1. len([], 0).",
        "len([a],1) len([a,b],2) len([c,a,b],3) len([d,d,d,d,d],5)",
        "len([a],0) len([a,b],1) len([a],2) len([a,b,c],4)",
    );
    assert_eq!(theory, ["len([],0).", "len(A,B):-tail(A,C),len(C,D),next(D,B)."]);
}

#[test]
fn a_base_case_that_is_below_minpos_is_kept_for_the_clause_built_on_it() {
    let theory = in_any_order(
        ":- modeh(1, even(0)). :- modeh(1, even(s(s(+n)))). :- modeb(1, even(+n)). :- set(minpos, 2).",
        "even(0) even(s(s(0))) even(s(s(s(s(0))))) even(s(s(s(s(s(s(0)))))))",
        "even(s(0)) even(s(s(s(0))))",
    );
    assert_eq!(theory, ["even(0).", "even(s(s(A))):-even(A)."]);
}
