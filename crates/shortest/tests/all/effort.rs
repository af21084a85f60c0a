//! The ways in which the search saves time leave its results as they were.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_shortest::{Pruning, Rule, Shortest};
use ulearn_task::{Loader, Task};
use ulearn_testing::{certificate, clauses, labelled, task, try_learn};

/// Random scenes of pieces that touch, labelled by two rules but for `wrong` of them.
fn scenes(wrong: usize, settings: &[(&str, String)]) -> Task {
    let (mut random, mut text) = (Xoshiro256PlusPlus::seed_from_u64(3), String::new());
    for scene in 0..80 {
        let pieces: [[bool; 4]; 3] =
            std::array::from_fn(|_| std::array::from_fn(|_| random.random_bool(0.4)));
        for (piece, traits) in pieces.iter().enumerate() {
            text += &format!("piece(s{scene}, p{scene}_{piece}).\n");
            text += &format!("touches(p{scene}_{piece}, p{scene}_{}).\n", (piece + 1) % 3);
            for (name, _) in ["red", "big", "flat", "soft"].iter().zip(traits).filter(|it| *it.1) {
                text += &format!("{name}(p{scene}_{piece}).\n");
            }
        }
        let holds = |at: usize| {
            let [own, next] = [pieces[at], pieces[(at + 1) % 3]];
            own[0] && own[1] && next[2] || own[3] && own[2] && own[0]
        };
        let label = if (0..3).any(holds) != (scene < wrong) { "pos" } else { "neg" };
        text += &format!("{label}(fits(s{scene})).\n");
    }
    let loader = Loader::new().text("task.pl", text).set("enable_recursion", "false");
    settings.iter().fold(loader, |loader, (name, value)| loader.set(*name, value)).load().unwrap()
}

#[test]
fn any_number_of_threads_finds_the_same_program_at_any_effort() {
    let pools =
        [1, 2, 5].map(|it| rayon::ThreadPoolBuilder::new().num_threads(it).build().unwrap());
    let divided = Pruning::default().without(Rule::Undivided);
    for (wrong, effort) in [0, 4]
        .into_iter()
        .flat_map(|it| [300, 1_000, 3_000, 10_000, 100_000].map(|effort| (it, effort)))
    {
        let task =
            scenes(wrong, &[("noisy", (wrong > 0).to_string()), ("effort", effort.to_string())]);
        let [alone, others @ ..] = pools.each_ref().map(|pool| {
            let learned = pool.install(|| try_learn(&divided, &task).unwrap());
            (clauses(&learned), learned.optimal, format!("{:?}", learned.notes))
        });
        others.iter().for_each(|other| assert_eq!(*other, alone, "{wrong} wrong, effort {effort}"));
    }
}

#[test]
fn a_pass_in_branches_finds_as_short_a_program() {
    let task = scenes(0, &[]);
    for pruning in [Pruning::default(), Pruning::default().without(Rule::Undivided)] {
        let learned = try_learn(&pruning, &task).unwrap();
        assert_eq!((learned.theory.length(), learned.optimal), (11, true));
        assert_eq!(certificate(&task, &learned).tally.mistakes(), 0);
    }
}

const GROWING: &str = "
    :- modeh(1, f(+list, -list)).
    :- modeb(1, f(+list, -list)).
    :- modeb(1, head(+list, -item)).
    :- modeb(1, tail(+list, -list)).
    :- modeb(1, cons(+item, +list, -list)).
    head([H|_], H). tail([_|T], T). cons(H, T, [H|T]).
    :- set(max_clauses, 2). :- set(max_vars, 4).
";

/// The same program is found either way, though only one way runs the shorter ones to their bound.
#[test]
fn recursions_that_run_away_are_ruled_out_from_their_base_cases() {
    let positives = "f([a,b,c],[c]) f([b,a,c,d],[c,d]) f([c,a,d,b,e],[e]) f([a,b,c,d,e,f,g],[g])";
    let negatives = "f([a,b],[b]) f([a,b,c,d],[d]) f([a,b,c],[a]) f([a,b,c,d,e],[b,c,d,e])";
    let text = format!("{GROWING}{}{}", labelled("pos", positives), labelled("neg", negatives));
    let forwards = Pruning::default().without(Rule::Backwards);
    let under = |bound: &str| task(&format!("{text} :- set(bound, {bound})."));
    let (small, huge) = (under("1000*n"), under("1000000000000*n"));
    let (plain, quick) =
        (try_learn(&forwards, &small).unwrap(), try_learn(&Shortest, &huge).unwrap());
    assert!(plain.optimal && quick.optimal, "{:?}", quick.notes);
    assert_eq!(clauses(&quick), clauses(&plain));
}

/// The chain is slow enough forwards to be tried backwards, where subtraction would lose its way.
#[test]
fn a_recursion_that_adds_floats_is_not_ruled_out() {
    let chain = std::iter::successors(Some(0.1), |it| Some(it + 0.2)).take(9).collect::<Vec<f64>>();
    let levels = (100..3100).map(f64::from).chain(chain[1..].iter().copied());
    let mut text = String::from_iter(levels.map(|it| format!("level({it:?}).\n")));
    let positives = [1, 2, 3, 5, 7].map(|to| ("pos", (0, to)));
    let negatives = [(3, 1), (5, 2), (2, 2), (4, 0)].map(|pair| ("neg", pair));
    for (label, (from, to)) in positives.into_iter().chain(negatives) {
        text += &format!("{label}(f({:?},{:?})).\n", chain[from], chain[to]);
    }
    text += "
        :- modeh(1, f(+n, +n)). :- modeb(1, f(+n, +n)). :- modeb(1, step(+n, -n)).
        :- set(max_clauses, 2). :- set(max_vars, 4).
        step(A, C) :- level(C), plus(A, 0.2, C).";
    let learned = try_learn(&Shortest, &task(&text)).unwrap();
    assert_eq!((learned.theory.length(), learned.optimal), (5, true));
}

#[test]
fn a_theory_of_a_thousand_facts_takes_little_effort() {
    let facts = (0..1000).map(|it| format!("pos(code(k{it},v{})).", it * 7 % 13));
    let task = task(&format!(
        ":- modeh(1, code(#k,#v)). :- set(effort, 500000). {}",
        Vec::from_iter(facts).join("\n")
    ));
    let learned = try_learn(&Shortest, &task).unwrap();
    assert_eq!((learned.theory.length(), learned.optimal), (1000, true));
}
