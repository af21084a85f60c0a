//! Layered learning, on numbers whose labels follow rules with exceptions.

use std::fmt::Write;
use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::{Arc, Mutex};

use ulearn_layered::{Layered, Options, Schedule};
use ulearn_learner::{Control, Ending, Layer, LearnError, Learned, Learner, Problem};
use ulearn_model::Theory;
use ulearn_progol::Progol;
use ulearn_resolver::{Machine, Outcome};
use ulearn_syntax::{Cancel, Clause, Stop};
use ulearn_task::Task;
use ulearn_testing::{certificate, problem, task, term, try_learn};

const DIVISORS: &str = "
    :- modeb(*, divides(#divisor, +number)).
    divides(D, N) :- member(D, [3, 4, 7, 20, 100]), N mod D =:= 0.
";
const LEAP: &str = ":- modeh(1, leap(+number)). :- set(noise, 100000). :- set(minacc, 0.7).";

/// Every fourth year, but not every twentieth, yet every hundredth.
fn is_leap(year: u64) -> bool {
    year.is_multiple_of(4) && (!year.is_multiple_of(20) || year.is_multiple_of(100))
}

/// Examples of `name` for the numbers below `count`, all the positives first.
fn examples(name: &str, count: u64, label: impl Fn(u64) -> bool) -> String {
    let mut text = String::new();
    for (wrapper, wanted) in [("pos", true), ("neg", false)] {
        for number in (0..count).filter(|&number| label(number) == wanted) {
            writeln!(text, "{wrapper}({name}({number})).").unwrap();
        }
    }
    text
}

fn leap_years(more: &str) -> Task {
    task(&format!("{LEAP}{DIVISORS}{more}\n{}", examples("leap", 12_000, is_leap)))
}

/// True for about one number in ten, with no regard to its divisors.
fn is_flipped(number: u64) -> bool {
    let mixed = (number + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32).is_multiple_of(10)
}

fn layered(learner: impl Learner + 'static, task: &Task, options: Options) -> Learned {
    try_learn(&Layered { learner: Box::new(learner), options }, task).unwrap()
}

/// The clauses, with no spaces or full stops.
fn clauses(learned: &Learned) -> Vec<String> {
    ulearn_testing::clauses(learned).iter().map(|clause| clause.replace('.', "")).collect()
}

fn layers(learned: &Learned) -> &[Layer] {
    &learned.layering.as_ref().unwrap().layers
}

fn ending(learned: &Learned) -> Ending {
    learned.layering.as_ref().unwrap().ending
}

fn mistakes(task: &Task, learned: &Learned) -> u64 {
    certificate(task, learned).tally.mistakes()
}

/// A learner that is a closure, given the number of its call.
struct Scripted<F>(Mutex<usize>, F);

impl<F: Fn(usize, &Problem, &Control) -> Learned + Sync> Learner for Scripted<F> {
    fn learn(&self, problem: &Problem, control: &Control) -> Result<Learned, LearnError> {
        let mut calls = self.0.lock().unwrap();
        *calls += 1;
        Ok(self.1(*calls, problem, control))
    }
}

fn scripted<F: Fn(usize, &Problem, &Control) -> Learned + Sync>(script: F) -> Scripted<F> {
    Scripted(Mutex::new(0), script)
}

fn answer(problem: &Problem, clauses: &[&str]) -> Learned {
    let clauses = clauses.iter().map(|text| Clause::from_term(&term(text)).unwrap()).collect();
    let theory = Theory { clauses, bound: problem.settings.bound, relies_on_bound: false };
    Learned::new(theory, Stop::Complete)
}

/// Gives `first` as the first layer, and leaves the corrections to Progol.
fn starting_from(first: &'static [&'static str]) -> impl Learner {
    scripted(move |call, problem, control| match call {
        1 => answer(problem, first),
        _ => Progol.learn(problem, control).unwrap(),
    })
}

#[test]
fn a_window_below_the_best_training_set_gives_geometric_growth() {
    let schedule = Schedule::for_bits(1000.0, 1.0).within(Some(250));
    let layers: Vec<_> = schedule.layers().take(40).collect();
    assert_eq!(layers[0].seen, 250.0);
    assert!(layers.windows(2).all(|pair| (pair[1].seen / pair[0].seen - 1.25).abs() < 1e-9));
    for window in [250, 620, 700] {
        let mut layers = Schedule::for_bits(1000.0, 1.0).within(Some(window)).layers();
        assert!(layers.all(|layer| layer.trained_on < window as f64 + 1e-6));
    }
}

#[test]
fn the_recurrence_stays_accurate_to_its_end() {
    let layers: Vec<_> = Schedule::for_bits(1000.0, 1.0).layers().collect();
    assert!(layers.len() > 70);
    assert!(layers[5..].iter().all(|layer| (layer.trained_on - 615.0).abs() < 1.0));
}

#[test]
fn exceptions_have_exceptions() {
    let task = leap_years("");
    let learned = layered(Progol, &task, Options::default());
    let expected = [
        "leap(A):-divides(4,A),\\+leap_exception_1(A)",
        "leap_exception_1(A):-divides(20,A),\\+leap_exception_1_1(A)",
        "leap_exception_1_1(A):-divides(100,A)",
    ];
    assert_eq!(clauses(&learned), expected);
    let last = layers(&learned).last().unwrap();
    assert_eq!((last.seen + last.tested, last.error()), (12_000, Some(0.0)));
    assert_eq!(ending(&learned), Ending::Data);
}

#[test]
fn flipped_labels_add_no_corrections() {
    let noisy = examples("leap", 12_000, |year| is_leap(year) != is_flipped(year));
    let learned = layered(Progol, &task(&format!("{LEAP}{DIVISORS}{noisy}")), Options::default());
    assert_eq!(mistakes(&leap_years(""), &learned), 0);
    assert_eq!(learned.theory.clauses.len(), 3);
    assert!(layers(&learned).iter().any(|layer| !layer.kept));
}

#[test]
fn an_exception_goes_to_the_clause_that_erred_for_each_target() {
    let fizz = examples("fizz", 6000, |it| {
        it.is_multiple_of(7) || (it.is_multiple_of(3) && !it.is_multiple_of(4))
    });
    let task = leap_years(&format!(":- modeh(1, fizz(+number)).\n{fizz}"));
    let first = &["fizz(N) :- divides(7, N)", "fizz(N) :- divides(3, N)"];
    let learned = layered(starting_from(first), &task, Options::default());
    assert_eq!(mistakes(&task, &learned), 0);
    let theory = clauses(&learned);
    assert_eq!(
        theory[..2],
        ["fizz(A):-divides(7,A)", "fizz(A):-divides(3,A),\\+fizz_exception_1(A)"]
    );
}

#[test]
fn clauses_that_err_together_are_corrected_together() {
    let first = &["leap(N) :- divides(4, N)", "leap(N) :- N mod 4 =:= 0"];
    let task = leap_years("");
    assert_eq!(mistakes(&task, &layered(starting_from(first), &task, Options::default())), 0);
}

#[test]
fn invented_names_avoid_what_the_task_defines_or_calls() {
    let task = leap_years("leap_exception_1(a, b). other :- leap_exception_1_v2(_).");
    let learned = layered(Progol, &task, Options::default());
    assert!(clauses(&learned)[0].ends_with("\\+leap_exception_1_v3(A)"));
    assert_eq!(mistakes(&task, &learned), 0);
}

#[test]
fn a_recursive_first_layer_keeps_its_meaning() {
    // If the exception for 20 also cut the recursion, every later multiple of 4 would be lost.
    let years = examples("leap", 3000, |year| year.is_multiple_of(4) && !year.is_multiple_of(20));
    let direct: &[&str] = &["leap(0)", "leap(N) :- N > 0, M is N - 4, leap(M)"];
    let through_background: &[&str] = &["leap(0)", "leap(N) :- follows_leap(N)"];
    let more = "follows_leap(N) :- N > 0, M is N - 4, once(leap(M)).";
    let task = task(&format!("{LEAP}{DIVISORS}{more}\n{years}"));
    for first in [direct, through_background] {
        let learned = layered(starting_from(first), &task, Options::default());
        assert!(mistakes(&task, &learned) <= 1, "only the fact for 0 may go uncorrected");
        let program = task.background.with_theory(&learned.theory.clauses).unwrap();
        let below = program.reach(&term("leap_base(_), leap_exception_1(_)")).predicates;
        assert!(below.iter().all(|predicate| predicate.name.as_str() != "leap"));
    }
}

#[test]
fn an_exception_that_runs_out_of_steps_is_not_kept() {
    let task = leap_years("spin(N) :- M is N + 1, spin(M). :- set(bound, 200).");
    let learner = scripted(|call, problem, _| match call {
        1 => answer(problem, &["leap(N) :- divides(4, N)"]),
        // Right when tried alone, since a proof that never ends is no match. Under `\+` it ends all.
        _ => answer(problem, &["leap(N) :- divides(20, N) ; spin(N)"]),
    });
    let learned =
        layered(learner, &task, Options { layers: NonZeroUsize::new(3), ..Options::default() });
    assert_eq!(clauses(&learned), ["leap(A):-divides(4,A)"]);
    assert_eq!(ending(&learned), Ending::Layers);
}

#[test]
fn a_correction_with_predicates_of_its_own_goes_in_whole() {
    let task = leap_years("");
    let learner = scripted(|call, problem, _| match call {
        1 => answer(problem, &["leap(N) :- divides(4, N)"]),
        _ => {
            answer(problem, &["leap(N) :- divides(20, N), \\+ inv(N)", "inv(N) :- divides(100, N)"])
        }
    });
    let learned = layered(learner, &task, Options::default());
    assert_eq!(mistakes(&task, &learned), 0);
    assert_eq!(clauses(&learned)[1], "leap_exception_1(A):-leap_part(A)");
}

#[test]
fn an_exception_is_tested_after_the_outputs_are_bound() {
    let mut text = format!(
        ":- modeh(1, next(+number, -number)). :- modeb(1, succ(+number, -number)).{DIVISORS}"
    );
    for number in 0..3000u64 {
        let wrapper = if (number + 1).is_multiple_of(7) { "neg" } else { "pos" };
        writeln!(text, "{wrapper}(next({number}, {})).", number + 1).unwrap();
    }
    let task = task(&text);
    let learned = layered(starting_from(&["next(A, B) :- succ(A, B)"]), &task, Options::default());
    let program = task.background.with_theory(&learned.theory.clauses).unwrap();
    let prove = |goal| Machine::new(Cancel::default()).prove(&program, &term(goal), 1000).outcome;
    assert_eq!([prove("next(5, _)"), prove("next(6, _)")], [Outcome::Proved, Outcome::Failed]);
}

#[test]
fn the_window_holds_and_trained_on_is_what_the_learner_got() {
    let sets = Arc::new(Mutex::new(Vec::new()));
    let record = Arc::clone(&sets);
    let learner = scripted(move |_, problem, control| {
        record.lock().unwrap().push(problem.examples.to_vec().unwrap());
        Progol.learn(problem, control).unwrap()
    });
    let options = Options { window: NonZeroU64::new(90), ..Options::default() };
    let learned = layered(learner, &leap_years(""), options);
    assert!(layers(&learned).len() > 2 && layers(&learned).iter().all(|it| it.trained_on <= 90));
    let mut sets = sets.lock().unwrap();
    sets.dedup();
    let given: usize = sets.iter().map(Vec::len).sum();
    assert_eq!(layers(&learned).iter().map(|it| it.trained_on).sum::<u64>(), given as u64);
}

#[test]
fn samples_follow_the_plan_while_errors_are_plentiful() {
    let noisy = examples("leap", 12_000, |year| is_leap(year) != is_flipped(year));
    let (layers_wanted, min_errors) = (NonZeroUsize::new(5), NonZeroUsize::MIN);
    let options =
        Options { bits: Some(300.0), layers: layers_wanted, min_errors, ..Options::default() };
    let learned = layered(Progol, &task(&format!("{LEAP}{DIVISORS}{noisy}")), options);
    let plan = Schedule::for_bits(300.0, 0.05).layers().take(5).map(|it| it.seen.round() as u64);
    assert_eq!(layers(&learned).iter().map(|it| it.seen).collect::<Vec<_>>(), Vec::from_iter(plan));
}

#[test]
fn it_stops_at_the_target_error() {
    let options = Options { target_error: Some(0.02), ..Options::default() };
    let learned = layered(Progol, &leap_years(""), options);
    assert_eq!((layers(&learned).len(), ending(&learned)), (2, Ending::TargetError));
}

#[test]
fn a_few_examples_all_go_to_the_first_layer() {
    let task = task(&format!("{LEAP}{DIVISORS}{}", examples("leap", 60, is_leap)));
    let learned = layered(Progol, &task, Options::default());
    assert_eq!((layers(&learned)[0].trained_on, layers(&learned)[0].error()), (60, None));
    assert!(learned.notes.iter().any(|note| note.message.contains("none was left")));
}

#[test]
fn a_timeout_leaves_the_layers_so_far() {
    let learner = scripted(|call, problem, control| {
        if call > 1 {
            control.cancel.request(Stop::Timeout);
        }
        Progol.learn(problem, control).unwrap()
    });
    let learned = layered(learner, &leap_years(""), Options::default());
    assert_eq!(clauses(&learned), ["leap(A):-divides(4,A)"]);
    assert_eq!((learned.stop, ending(&learned)), (Stop::Timeout, Ending::Stopped));
}

#[test]
fn the_result_depends_on_the_seed_and_not_on_the_threads() {
    let run = |threads, seed| {
        let task = leap_years(&format!(":- set(seed, {seed})."));
        let learner = Layered { learner: Box::new(Progol), options: Options::default() };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let learned = pool.install(|| learner.learn(&problem(&task), &Control::default())).unwrap();
        (learned.theory, learned.layering)
    };
    assert_eq!(run(1, 1), run(3, 1));
    assert_ne!(run(1, 1), run(1, 2));
}
