//! The prior: costs of predicates.

use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_coverage::Counts;
use ulearn_learner::Control;
use ulearn_progol::{Progol, Scoring};
use ulearn_syntax::Term;
use ulearn_testing::planted::{assert_honours_costs, fruit};
use ulearn_testing::{clauses, problem, task, try_learn};

#[test]
fn a_longer_clause_is_taken_if_it_costs_less() {
    assert_honours_costs(&Progol);
}

#[test]
fn a_cost_rules_nothing_out_and_leaves_clauselength_alone() {
    let task = task(&fruit(":- predicate_cost(ripe/1, 100). :- set(clauselength, 2)."));
    assert_eq!(clauses(&try_learn(&Progol, &task).unwrap()), ["eat(A):-ripe(A)."]);
}

#[test]
fn pruning_by_cost_never_loses_the_best_clause() {
    const PROPERTIES: usize = 6;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    for case in 0..60 {
        let evalfn = ["compression", "coverage"][case % 2];
        let search = ["bf", "df", "heuristic"][case % 3];
        let mut text = format!(
            ":- modeh(1, t(+o)). :- set(noise, 99). :- set(evalfn, {evalfn}). :- set(search, {search}).\n"
        );
        let costs = [(); PROPERTIES].map(|()| random.random_range(1..=4u32) as usize);
        for (p, cost) in costs.iter().enumerate() {
            writeln!(text, ":- modeb(1, p{p}(+o)). :- predicate_cost(p{p}/1, {cost}).").unwrap();
        }
        // The seed has every property. An object is its properties as bits, and its label.
        let mut objects = vec![((1 << PROPERTIES) - 1, true)];
        for _ in 0..60 {
            let bits = random.random_range(0..64u32) | random.random_range(0..64u32);
            objects.push((bits, random.random_bool(if bits & 7 == 7 { 0.9 } else { 0.2 })));
        }
        for (name, &(bits, positive)) in objects.iter().enumerate() {
            let has = (0..PROPERTIES).filter(|p| bits >> p & 1 == 1);
            has.for_each(|p| write!(text, "p{p}({name}). ").unwrap());
            writeln!(text, "{}(t({name})).", if positive { "pos" } else { "neg" }).unwrap();
        }
        let counts = |body: u32| {
            let count =
                |label| objects.iter().filter(|o| o.0 & body == body && o.1 == label).count();
            Counts { positives: count(true), negatives: count(false) }
        };
        let task = task(&text);
        let scoring = Scoring::new(&task.settings, counts(0), counts(0));
        let merit = |body: u32| {
            let used = (0..PROPERTIES).filter(|p| body >> p & 1 == 1);
            let cost = 1 + used.map(|p| costs[p]).sum::<usize>();
            (scoring.score(counts(body), cost) as i64, std::cmp::Reverse(cost))
        };
        let best = (0..64u32).filter(|body| body.count_ones() < 4).map(merit).max();

        let seed = Term::compound("t", [Term::Int(0)]);
        let found = Progol.inspect(&problem(&task), &seed, &Control::default()).unwrap().best;
        let found = found.map(|found| {
            (found.score() as i64, std::cmp::Reverse(task.bias.prior.clause_cost(&found.clause)))
        });
        assert_eq!(found, best.filter(|best| best.0 > 0), "{text}");
    }
}
