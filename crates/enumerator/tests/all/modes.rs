//! Languages declared by modes.

use std::collections::{BTreeMap, BTreeSet};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_enumerator::{Language, Measure, Modes};
use ulearn_syntax::{Clause, Term};
use ulearn_task::{Bias, Mode, Recall, Role};
use ulearn_testing::term;

use crate::brute_force;

fn mode(text: &str) -> Mode {
    Mode::new(Recall::All, &term(text)).unwrap()
}

/// A literal, with the variable in each of its `+` and `-` places.
type Filled<'a> = (Term, Vec<(Term, Role, &'a Term)>);

fn fillings<'a>(mode: &'a Mode, modes: &Modes) -> Vec<Filled<'a>> {
    let mut all = vec![Vec::new()];
    for place in &mode.places {
        let choices: Vec<Term> = match place.role {
            Role::Constant => modes.constants[&place.kind].iter().cloned().collect(),
            _ => (0..modes.variables as u32).map(Term::var).collect(),
        };
        let extended = |so_far: &Vec<Term>| -> Vec<Vec<Term>> {
            choices.iter().map(|choice| [so_far, std::slice::from_ref(choice)].concat()).collect()
        };
        all = all.iter().flat_map(extended).collect();
    }
    let fill = |fillers: Vec<Term>| {
        let literal = mode.template.substitute(|var| fillers[var.index()].clone());
        let uses = fillers.into_iter().zip(&mode.places).map(|(t, p)| (t, p.role, &p.kind));
        (literal, uses.filter(|(_, role, _)| *role != Role::Constant).collect())
    };
    all.into_iter().map(fill).collect()
}

/// Nothing if types or inputs are wrong, and otherwise whether the head's outputs are bound.
fn judge(literals: &[&Filled]) -> Option<bool> {
    let with = |literal: &Filled, role| -> BTreeSet<Term> {
        literal.1.iter().filter(|used| used.1 == role).map(|used| used.0.clone()).collect()
    };
    let mut bound = with(literals[0], Role::Input);
    for literal in &literals[1..] {
        if !with(literal, Role::Input).is_subset(&bound) {
            return None;
        }
        bound.extend(with(literal, Role::Output));
    }
    let mut kinds = BTreeMap::new();
    let mut uses = literals.iter().flat_map(|literal| &literal.1);
    let typed = uses.all(|(var, _, kind)| *kinds.entry(var).or_insert(kind) == kind);
    typed.then(|| with(literals[0], Role::Output).is_subset(&bound))
}

/// Every clause of up to three literals.
fn all_clauses(modes: &Modes) -> BTreeSet<Clause> {
    let goals: Vec<_> = modes.bias.bodies.iter().flat_map(|mode| fillings(mode, modes)).collect();
    let mut all = BTreeSet::new();
    for head in modes.bias.heads.iter().flat_map(|mode| fillings(mode, modes)) {
        let mut clauses = vec![vec![&head]];
        for first in goals.iter().filter(|first| judge(&[&head, first]).is_some()) {
            clauses.push(vec![&head, first]);
            clauses.extend(goals.iter().map(|second| vec![&head, first, second]));
        }
        for literals in clauses.into_iter().filter(|literals| judge(literals) == Some(true)) {
            let body = literals[1..].iter().map(|literal| literal.0.clone()).collect();
            all.insert(Clause { head: head.0.clone(), body }.renumbered());
        }
    }
    all
}

#[test]
fn random_overlapping_modes_agree_with_brute_force() {
    let places = ["+a", "-a", "+b", "-b", "#a", "#b", "x", "f(+a)", "f(#b)"];
    let constants = BTreeMap::from([
        (term("a"), BTreeSet::from(["x", "y", "z", "f(x)"].map(term))),
        (term("b"), BTreeSet::from(["x", "z"].map(term))),
    ]);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    let mut compared = 0;
    for case in 0..24 {
        let mut modes_of = |names: &[&str]| -> Vec<Mode> {
            let mut place = || places.choose(&mut random).unwrap();
            names.iter().map(|name| mode(&format!("{name}({}, {})", place(), place()))).collect()
        };
        let (heads, bodies) = (modes_of(&["p", "p"]), modes_of(&["p", "q", "q", "q"]));
        let bias = Bias { heads, bodies, ..Bias::default() };
        let variables = random.random_range(1..=3);
        let modes = Modes { bias: &bias, constants: constants.clone(), variables };
        let (measure, longest) = [(Measure::Literals, 3), (Measure::Symbols, 11)][case % 2];
        let language = Language::of_modes(&modes, measure.into()).unwrap();
        let clauses = all_clauses(&modes);
        let measured = |clause: &Clause| match measure {
            Measure::Literals => clause.length(),
            Measure::Symbols => clause.size() as usize,
        };
        for length in 1..=longest {
            let set = language.programs(length).unwrap();
            if *set.count() > 3000u32.into() {
                break;
            }
            let mut listed: Vec<_> = set.iter().collect();
            listed.sort();
            let of_length = |n| clauses.iter().filter(|c| measured(c) == n).cloned().collect();
            assert!(listed == brute_force::programs(length, of_length), "{length} of {modes:?}");
            compared += listed.len();
        }
    }
    assert!(compared > 2_000, "only {compared} programs were compared");
}

#[test]
fn a_head_output_must_be_bound_by_the_body() {
    let (heads, bodies) = (vec![mode("age(+person, -years)")], vec![mode("is(+person, -years)")]);
    let bias = Bias { heads, bodies, ..Bias::default() };
    let modes = Modes { bias: &bias, constants: BTreeMap::new(), variables: 5 };
    let language = Language::of_modes(&modes, Measure::Literals.into()).unwrap();
    assert_eq!(language.programs(1).unwrap().iter().count(), 0);
    let expected = Clause::from_term(&term("age(P, Y) :- is(P, Y)")).unwrap();
    assert_eq!(Vec::from_iter(language.programs(2).unwrap().iter()), [[expected]]);
}
