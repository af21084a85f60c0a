use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_learner::{Control, Learned, Learner, Problem};
use ulearn_progol::Progol;
use ulearn_syntax::{Stop, Term};
use ulearn_task::{Dataset, Example};
use ulearn_testing::{certificate, clauses, labelled, problem, task, try_learn};

pub fn learn(text: &str) -> Learned {
    try_learn(&Progol, &task(text)).unwrap()
}

/// Items 1 to 4 are good, and red and round. Of the others, two are red and three are round.
pub fn shapes(extra: &str) -> String {
    let background = "
        :- modeh(1, good(+item)).
        :- modeb(1, red(+item)). :- modeb(1, round(+item)). :- modeb(1, small(+item)).
        red(1). red(2). red(3). red(4). red(5). red(6).
        round(1). round(2). round(3). round(4). round(7). round(8). round(9).
        small(1). small(2). small(3).\n";
    let positives = labelled("pos", "good(1) good(2) good(3) good(4)");
    let negatives = labelled("neg", "good(5) good(6) good(7) good(8) good(9)");
    format!("{background}{positives}{negatives}{extra}")
}

/// Random graphs, with a noisy concept and more candidates than `nodes` allows.
fn graphs(seed: u64, settings: &str) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut text = format!(
        ":- modeh(1, good(+graph)). :- modeb(*, node(+graph, -node, #colour)).
         :- modeb(*, link(+node, -node, #kind)). :- modeb(1, size(+graph, -size)).
         :- modeb(1, large(+size)). large(S) :- S > 4.
         :- set(i, 3). :- set(clauselength, 5). :- set(nodes, 1500). :- set(noise, 1). {settings}\n"
    );
    for graph in 0..70 {
        let colours: Vec<u32> =
            (0..random.random_range(3..7)).map(|_| random.random_range(0..3)).collect();
        let mut good = random.random_bool(0.1);
        text += &format!("size({graph}, {}).\n", colours.len());
        for (node, colour) in colours.iter().enumerate() {
            let (other, kind) = (random.random_range(0..colours.len()), random.random_range(0..2));
            text += &format!(
                "node({graph}, n{graph}_{node}, {colour}). link(n{graph}_{node}, n{graph}_{other}, {kind}).\n"
            );
            good |= (*colour, kind, colours[other]) == (0, 1, 2);
        }
        text += &labelled(if good { "pos" } else { "neg" }, &format!("good({graph})"));
    }
    text
}

#[test]
fn every_search_order_and_score_finds_a_clean_cover() {
    for search in ["bf", "df", "heuristic"] {
        for evalfn in ["coverage", "accuracy", "laplace", "mestimate", "auto_m", "wracc"] {
            let learned =
                learn(&shapes(&format!(":- set(search, {search}). :- set(evalfn, {evalfn}).")));
            assert_eq!(clauses(&learned), ["good(A):-red(A),round(A)."], "{search} {evalfn}");
        }
    }
}

#[test]
fn compression_charges_for_each_literal() {
    assert_eq!(clauses(&learn(&shapes(":- set(evalfn, compression)."))), ["good(A):-small(A)."]);
}

#[test]
fn thresholds_decide_what_is_acceptable() {
    let short =
        |settings| clauses(&learn(&shapes(&format!(":- set(clauselength, 2). {settings}"))));
    assert_eq!(short(""), ["good(A):-small(A)."]);
    assert!(short(":- set(minpos, 4).").is_empty());
    assert!(short(":- set(minposfrac, 0.9).").is_empty());
    assert!(short(":- set(minscore, 4).").is_empty());
    assert_eq!(short(":- set(minpos, 4). :- set(noise, 2)."), ["good(A):-red(A)."]);
    assert!(short(":- set(minpos, 4). :- set(noise, 2). :- set(minacc, 0.7).").is_empty());
}

#[test]
fn a_clause_that_covers_every_positive_does_not_hide_a_cleaner_one() {
    assert_eq!(clauses(&learn(&shapes(":- set(noise, 5)."))), ["good(A):-red(A),round(A)."]);
}

#[test]
fn uncovered_positives_are_listed_with_the_limit_and_the_nearest_miss() {
    let task = task(&shapes(":- set(clauselength, 2)."));
    let learned = try_learn(&Progol, &task).unwrap();
    assert_eq!(certificate(&task, &learned).uncovered, [Term::compound("good", [Term::Int(4)])]);
    let note = learned.notes[0].to_string();
    assert!(
        ["good(4)", "red(A)", "`noise`", &ulearn_task::Mention::set("clauselength", 3)]
            .iter()
            .all(|word| note.contains(word)),
        "{note}"
    );

    let note = learn(&shapes(":- set(nodes, 2).")).notes[0].to_string();
    assert!(note.contains("`nodes`"), "{note}");
}

#[test]
fn a_seed_is_never_memorised() {
    assert!(
        learn(":- modeh(1, p(#t)). pos(p(a)). pos(p(b)). neg(p(c)).").theory.clauses.is_empty()
    );
}

#[test]
fn layers_limit_how_far_a_chain_reaches() {
    let chain = |i| {
        learn(&format!(
            ":- modeh(1, p(+t)). :- modeb(1, next(+t, -t)). :- modeb(1, end(+t)). :- set(i, {i}).
             next(a, b). next(b, c). end(c). next(x, y). next(y, z). pos(p(a)). neg(p(x))."
        ))
    };
    assert!(chain(2).theory.clauses.is_empty());
    assert_eq!(clauses(&chain(3)), ["p(A):-next(A,B),next(B,C),end(C)."]);
}

#[test]
fn recall_limits_saturation_but_not_coverage() {
    let with_recall = |recall| {
        learn(&format!(
            ":- modeh(1, p(+t)). :- modeb({recall}, has(+t, #c)).
             has(a, dull). has(a, key). has(n, dull). pos(p(a)). neg(p(n))."
        ))
    };
    assert!(with_recall("1").theory.clauses.is_empty());
    assert_eq!(clauses(&with_recall("*")), ["p(A):-has(A,key)."]);
}

#[test]
fn the_body_must_produce_the_outputs_of_the_head() {
    let learned = learn(
        ":- modeh(1, twice(+n, -n)). :- modeb(1, next(+n, -n)). next(A, B) :- B is A + 1.
         pos(twice(1, 3)). pos(twice(5, 7)).",
    );
    assert_eq!(clauses(&learned), ["twice(A,B):-next(A,C),next(C,B)."]);
}

#[test]
fn several_targets_keep_their_background_clauses() {
    let learned = learn(
        ":- modeh(1, p(+t)). :- modeh(1, q(+t)). :- modeb(1, r(+t)). :- modeb(1, not(r(+t))).
         p(z). r(a). pos(p(z)). pos(p(a)). neg(p(b)). pos(q(b)). neg(q(a)).",
    );
    assert_eq!(clauses(&learned), ["p(z).", "p(A):-r(A).", "q(A):-not(r(A))."]);
}

#[test]
fn parts_that_thrash_are_wrapped_in_once() {
    let facts: String = (0..60)
        .map(|n| format!("p(a,{n}). p(b,{n}). p(c,{n}). q(a,{n}). q(b,{n}). q(d,{n}).\n"))
        .collect();
    let task = task(&format!(
        ":- modeh(1, t(+x)). :- modeb(1, p(+x, -y)). :- modeb(1, q(+x, -z)). :- modeb(1, r(+x)).
         :- set(bound, 500). {facts} r(a). r(c). r(d). pos(t(a)). neg(t(b)). neg(t(c)). neg(t(d))."
    ));
    let learned = try_learn(&Progol, &task).unwrap();
    assert_eq!(clauses(&learned), ["t(A):-once(p(A,B)),once(q(A,C)),r(A)."]);
    assert_eq!(certificate(&task, &learned).tally.exhausted, 0);
    assert!(!learned.theory.relies_on_bound);
}

#[test]
fn finite_failure_is_preferred_and_reliance_on_the_bound_is_declared() {
    let text = ":- modeh(1, t(+x)). :- modeb(1, slow(+x)). :- set(bound, 1000).
                slow(a). slow(b) :- slow(b). quick(a). pos(t(a)). neg(t(b)).";
    let reliant = learn(text);
    assert_eq!(clauses(&reliant), ["t(A):-slow(A)."]);
    assert!(reliant.theory.relies_on_bound);
    assert_eq!(clauses(&learn(&format!("{text} :- modeb(1, quick(+x))."))), ["t(A):-quick(A)."]);
}

#[test]
fn an_exploding_bottom_clause_names_its_mode() {
    let task = task(
        ":- modeh(1, t(+x)). :- modeb(*, many(+x, -x)). :- modeb(1, three(+x, +x, +x)).
         many(0, N) :- between(1, 200, N). three(1, 2, 3). pos(t(0)). neg(t(1)).",
    );
    let error = try_learn(&Progol, &task).unwrap_err().to_string();
    assert!(error.contains("three(+x,+x,+x)") && error.contains("too large"), "{error}");
}

#[test]
fn a_cancelled_run_says_why_it_stopped() {
    let (task, control) = (task(&shapes("")), Control::default());
    control.cancel.request(Stop::Timeout);
    assert_eq!(Progol.learn(&problem(&task), &control).unwrap().stop, Stop::Timeout);
}

#[test]
fn pruning_never_loses_the_best_clause() {
    for seed in 0..4 {
        let exhaustive = ":- set(nodes, 10000000). :- set(clauselength, 4).";
        let [pruned, explored] = ["false", "true"].map(|explore| {
            let task = task(&graphs(seed, &format!("{exhaustive} :- set(explore, {explore}).")));
            let examples = task.examples.to_vec().unwrap();
            let atom = &examples.iter().find(|example| example.positive).unwrap().atom;
            let inspection = Progol.inspect(&problem(&task), atom, &Control::default()).unwrap();
            assert!(!inspection.cut_short);
            inspection.best.map(|best| (best.score(), best.clause.length()))
        });
        assert_eq!(pruned, explored, "seed {seed}");
    }
}

#[test]
fn threads_and_shared_caches_change_no_theory() {
    let settings = [
        "",
        ":- set(search, heuristic).",
        ":- set(samplesize, 3).",
        ":- set(strategy, induce_max).",
    ];
    for (seed, settings) in (0..).zip(settings) {
        let task = task(&graphs(seed, settings));
        let all = task.examples.to_vec().unwrap();
        let subsets: Vec<Vec<usize>> =
            (0..3).map(|fold| (0..all.len()).filter(|e| e % 3 != fold).collect()).collect();
        let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let together = pool(8)
            .install(|| Progol.learn_subsets(&problem(&task), &subsets, &Control::default()))
            .unwrap();
        for ((subset, together), threads) in subsets.iter().zip(together).zip([1, 2, 8]) {
            let examples: Vec<Example> = subset.iter().map(|&e| all[e].clone()).collect();
            let alone = Problem { examples: &examples, ..problem(&task) };
            let alone =
                pool(threads).install(|| Progol.learn(&alone, &Control::default())).unwrap();
            assert!(!alone.theory.clauses.is_empty());
            assert_eq!(alone.theory, together.theory, "{settings}");
        }
    }
}
