//! Listing, counting and drawing over bare alphabets.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_enumerator::{
    Alphabet, Count, Enumeration, Family, Function, Language, LanguageError, Measure, Metric,
};
use ulearn_syntax::{Clause, Predicate, Term};

use crate::brute_force;

fn numerals() -> Alphabet {
    let mut alphabet = Alphabet::new(5);
    alphabet.predicates.insert(Predicate::new("p", 1));
    alphabet.add_functions_of(&Term::compound("p", [Term::compound("s", [Term::Int(0)])]));
    alphabet
}

fn language(alphabet: &Alphabet) -> Language {
    Language::of_alphabet(alphabet, Metric::default()).unwrap()
}

#[test]
fn numerals_have_the_known_counts() {
    let expected = [0u32, 2, 2, 11, 20, 72, 167, 518, 1338, 3923].map(Count::from);
    assert_eq!(language(&numerals()).counts(10).unwrap(), expected);
}

#[test]
fn random_alphabets_agree_with_brute_force() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut compared = 0;
    for case in 0..80 {
        let measure = if case % 4 == 0 { Measure::Literals } else { Measure::Symbols };
        let (mut alphabet, mut metric) =
            (Alphabet::new(random.random_range(0..=3)), Metric::from(measure));
        for name in ["p", "q"].into_iter().take(random.random_range(1..=2)) {
            alphabet.predicates.insert(Predicate::new(name, random.random_range(0..=2)));
        }
        if random.random() {
            let predicate = Predicate::new("b", random.random_range(0..=2));
            let cost = (predicate.clone(), 1 + random.random_range(0..=2));
            metric.prior = metric.prior.iter().map(|(p, c)| (p.clone(), c)).chain([cost]).collect();
            alphabet.background.insert(predicate);
        }
        for name in ["f", "g", "p"].into_iter().take(random.random_range(0..=3)) {
            let arity = if measure == Measure::Symbols { random.random_range(0..=2) } else { 0 };
            alphabet.functions.insert(Function { arity, name: Term::atom(name) });
        }
        let language = Language::of_alphabet(&alphabet, metric.clone()).unwrap();
        for length in 1..=7 {
            let set = language.programs(length).unwrap();
            if *set.count() > Count::from(3000u32) {
                break;
            }
            let mut listed: Vec<_> = set.iter().collect();
            for (rank, program) in listed.iter().enumerate().step_by(7) {
                assert_eq!(set.get(&Count::from(rank)).as_ref(), Some(program));
            }
            listed.sort();
            let expected =
                brute_force::programs(length, |n| brute_force::clauses(&alphabet, &metric, n));
            assert!(listed == expected, "length {length} of {alphabet:?}, {metric:?}");
            compared += listed.len();
        }
    }
    assert!(compared > 30_000, "only {compared} programs were compared");
}

#[test]
fn polynomial_blocks_cut_the_same_order_and_never_mix_lengths() {
    let language = language(&numerals());
    let whole: Vec<_> = (1..=9).flat_map(|n| language.programs(n).unwrap().iter()).collect();
    for degree in 0..=3 {
        let family = Family::Polynomial { degree };
        let enumeration = Enumeration { language: language.clone(), family };
        let (mut sets, mut listed) = (enumeration.sets(), Vec::new());
        while listed.len() < whole.len() {
            let set = sets.advance().unwrap();
            let block: Vec<_> = set.iter().collect();
            assert!((1..=sets.index().pow(degree)).contains(&block.len()));
            let size = |program: &Vec<Clause>| program.iter().map(Clause::size).sum::<u64>();
            assert!(block.iter().all(|program| size(program) == set.length() as u64));
            if sets.index() < 20 {
                assert!(enumeration.set(sets.index()).unwrap().iter().eq(block.clone()));
            }
            listed.extend(block);
        }
        assert!(listed == whole);
    }
}

#[test]
fn draws_are_uniform() {
    let set = language(&numerals()).programs(6).unwrap();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let mut seen: BTreeMap<_, f64> = set.iter().map(|program| (program, 0.0)).collect();
    for _ in 0..72 * 200 {
        *seen.get_mut(&set.draw(&mut random).unwrap()).unwrap() += 1.0;
    }
    let chi_square: f64 = seen.values().map(|times| (times - 200.0).powi(2) / 200.0).sum();
    // With 71 degrees of freedom, one sample in a thousand is above 113.6.
    assert!(chi_square < 113.6, "{chi_square}");
}

#[test]
fn a_vast_set_is_counted_drawn_from_and_begun_without_being_listed() {
    let set = language(&numerals()).programs(Language::LONGEST).unwrap();
    assert!(*set.count() > Count::from(u128::MAX));
    let drawn = set.draw(&mut Xoshiro256PlusPlus::seed_from_u64(3)).unwrap();
    assert_eq!(drawn.iter().map(Clause::size).sum::<u64>(), Language::LONGEST as u64);
    assert_eq!(set.iter().nth(5), set.get(&Count::from(5u8)));
}

#[test]
fn what_cannot_be_enumerated_is_refused() {
    let refusal = |alphabet, measure| Language::of_alphabet(alphabet, Metric::from(measure)).err();
    let (numerals, empty) = (numerals(), Alphabet::new(5));
    assert_eq!(refusal(&numerals, Measure::Literals), Some(LanguageError::Infinite));
    assert_eq!(refusal(&empty, Measure::Symbols), Some(LanguageError::NoPredicate));
    assert_eq!(language(&numerals).programs(usize::MAX).err(), Some(LanguageError::TooLong));
}
