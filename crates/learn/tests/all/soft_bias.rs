//! One prior, honoured by the enumerator, the Progol-style learner and the pool.

use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_coverage::Counts;
use ulearn_enumerator::Measure;
use ulearn_fit::Tuned;
use ulearn_learner::{Control, Form, Learner};
use ulearn_online::{Choices, Vocabulary};
use ulearn_progol::Progol;
use ulearn_progol::Scoring;
use ulearn_syntax::Term;

use ulearn_testing::{clauses, problem, task, try_learn};

/// `ripe` is exactly `red` and `soft`, and that is the target.
fn fruit(more: &str) -> String {
    let mut text = format!(
        ":- modeh(1, eat(+f)). :- modeb(1, ripe(+f)). :- modeb(1, red(+f)). :- modeb(1, soft(+f)).
         ripe(F) :- red(F), soft(F).
         red(F) :- F mod 2 =:= 0.
         soft(F) :- F mod 4 < 2. {more}\n"
    );
    for fruit in 0..80 {
        writeln!(text, "{}(eat({fruit})).", if fruit % 4 == 0 { "pos" } else { "neg" }).unwrap();
    }
    text
}

#[test]
fn each_learner_takes_a_longer_clause_that_costs_less() {
    let learners: [&dyn Learner; 3] =
        [&Progol, &ulearn_fit::Pooled(Form::Rules), &ulearn_fit::Pooled(Tuned::default())];
    for learner in learners {
        let learned = |more| clauses(&try_learn(learner, &task(&fruit(more))).unwrap());
        assert_eq!(learned(""), ["eat(A):-ripe(A)."]);
        assert_eq!(learned(":- predicate_cost(ripe/1, 3)."), ["eat(A):-red(A),soft(A)."]);
    }
}

#[test]
fn a_scorecard_avoids_a_costly_condition() {
    let task = task(&fruit(":- predicate_cost(ripe/1, 20). :- set(items, 1)."));
    let card = clauses(&try_learn(&ulearn_fit::Pooled(Form::Scorecard), &task).unwrap()).concat();
    assert!(card.contains("red(A),soft(A)") && !card.contains("ripe"), "{card}");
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

#[test]
fn the_enumerator_lists_each_program_at_its_cost() {
    let task = task(&fruit(":- modeb(1, \\+ ripe(+f)). :- predicate_cost(ripe/1, 3)."));
    let choices = Choices { measure: Measure::Literals, ..Choices::default() };
    let language = Vocabulary::new(&task.program, &task.bias, choices).language().unwrap();
    let mut with_ripe = Vec::new();
    for length in 1..=4 {
        for program in language.programs(length).unwrap().iter() {
            let cost: usize = program.iter().map(|it| task.bias.prior.clause_cost(it)).sum();
            assert_eq!(cost, length, "{program:?}");
            let texts = program.iter().map(|clause| clause.to_string().replace(' ', ""));
            with_ripe.extend(texts.filter(|text| text.contains("ripe")));
        }
    }
    assert_eq!(with_ripe, ["eat(A):-ripe(A).", "eat(A):-\\+ripe(A)."]);
}
