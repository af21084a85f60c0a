//! The online learners, held to the figures as they are printed.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_enumerator::{Enumeration, Family, Language};
use ulearn_learner::Control;
use ulearn_online::{
    Choices, Design, Enumerative, Horizon, OnlineLearner, Relearner, Space, Verdict, Vocabulary,
    Widening,
};
use ulearn_progol::Progol;
use ulearn_resolver::{Bound, Machine, Outcome, Program};
use ulearn_syntax::{Cancel, Clause, Term};
use ulearn_task::{Dataset, Example, Loader, Task};
use ulearn_testing::planted::fruit;
use ulearn_testing::{problem, task, term};

const T: [u64; 3] = [1, 3, 20];

type Hypothesis = (Vec<Clause>, Bound);

/// The figures word for word: no resuming, no screen, no detection of loops.
struct Printed<'a> {
    e: Enumeration,
    b: &'a Program,
    k: u32,
}

fn size(clauses: &[Clause]) -> u64 {
    clauses.iter().map(Clause::size).sum()
}

fn proves(program: &Program, bound: Bound, atom: &Term) -> bool {
    let proof = Machine::new(Cancel::default()).prove(program, atom, bound.budget(atom.size()));
    proof.outcome == Outcome::Proved
}

impl Printed<'_> {
    fn consistent(&self, r: &[Clause], c: u64, examples: &[Example]) -> Option<Hypothesis> {
        let (program, p) =
            (self.b.with_theory(r).unwrap(), Bound { coefficient: c, degree: self.k });
        let agrees = |example: &Example| proves(&program, p, &example.atom) == example.positive;
        examples.iter().all(agrees).then(|| (r.to_vec(), p))
    }

    fn figure_2(&self, examples: &[Example]) -> Option<Hypothesis> {
        let m = examples.len();
        for i in 1..=m {
            for r in self.e.set(i).unwrap().iter() {
                for c in size(&r) + 1..=size(&r) + m as u64 {
                    if let Some(hypothesis) = self.consistent(&r, c, examples) {
                        return Some(hypothesis);
                    }
                }
            }
        }
        None
    }

    /// Figure 3 is this with an empty b.
    fn figure_4(&self, examples: &[Example]) -> Option<Hypothesis> {
        let b: Vec<Clause> = self.b.predicates().flat_map(|p| self.b.clauses(&p)).collect();
        for i in 1..=examples.len().isqrt() {
            for r in self.e.set(i).unwrap().iter() {
                for t in T {
                    if let Some(hypothesis) =
                        self.consistent(&r, t * (size(&r) + size(&b)), examples)
                    {
                        return Some(hypothesis);
                    }
                }
            }
        }
        None
    }
}

fn numerals(count: usize) -> Vec<Term> {
    (0..count).map(|n| term(&format!("p({}0{})", "s(".repeat(n), ")".repeat(n)))).collect()
}

fn language(task: &Task, atoms: &[Term]) -> Language {
    let mut vocabulary = Vocabulary::new(&task.background, &task.bias, Choices::default());
    atoms.iter().for_each(|atom| _ = vocabulary.notice(atom));
    vocabulary.language().unwrap()
}

/// Streams the examples of random targets, and compares the answers after each.
fn compare(background: &str, atoms: &[Term], family: Family, figure: u8, m: usize, last: usize) {
    let task = task(background);
    let e = Enumeration { language: language(&task, atoms), family };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(figure.into());
    let (mut answers, mut trials) = (0, 0);
    while trials < 12 {
        let k = random.random_range(0..=1);
        let Some(r) = e.set(random.random_range(2..=last)).unwrap().draw(&mut random) else {
            continue;
        };
        let bound = Bound { coefficient: size(&r) * T.choose(&mut random).unwrap(), degree: k };
        let target = task.background.with_theory(&r).unwrap();
        let label =
            |atom: &Term| Example { atom: atom.clone(), positive: proves(&target, bound, atom) };
        let all: Vec<Example> = atoms.iter().map(label).collect();
        if all.iter().all(|example| example.positive == all[0].positive) {
            continue;
        }
        trials += 1;
        let design =
            Design { family, ladder: "1,3,20".parse().unwrap(), degree: k, ..Design::default() };
        let space = Space::new(&task.background, e.language.clone(), &design);
        assert_eq!(space.figure.number(), figure);
        let stream: Vec<_> = (0..m).map(|_| all.choose(&mut random).unwrap().clone()).collect();
        answers += compare_on(&Printed { e: e.clone(), b: &task.background, k }, space, &stream);
    }
    assert!(answers > 100, "only {answers} consistent answers were compared");
}

fn compare_on(printed: &Printed, space: Space, stream: &[Example]) -> usize {
    let figure = if space.figure.number() == 2 { Printed::figure_2 } else { Printed::figure_4 };
    let mut learner = Enumerative::new(space, Cancel::default());
    let answered = (1..=stream.len()).filter(|&m| {
        let consistent = learner.observe(&stream[m - 1]).unwrap() == Verdict::Consistent;
        let theory = learner.hypothesis();
        let answer = consistent.then(|| (theory.clauses.clone(), theory.bound));
        assert_eq!(answer, figure(printed, &stream[..m]), "after {:?}", &stream[..m]);
        consistent
    });
    answered.count()
}

#[test]
fn figure_2_is_as_printed() {
    compare("", &numerals(14), Family::Polynomial { degree: 1 }, 2, 26, 24);
}

#[test]
fn figure_3_is_as_printed() {
    compare("", &numerals(14), Family::Exponential, 3, 66, 8);
}

#[test]
fn figure_3_is_as_printed_for_two_arguments() {
    let terms = ["0", "s(0)", "s(s(0))", "s(s(s(0)))"];
    let pairs = terms.iter().flat_map(|x| terms.map(|y| term(&format!("p({x}, {y})"))));
    compare("", &Vec::from_iter(pairs), Family::Exponential, 3, 66, 8);
}

#[test]
fn figure_4_is_as_printed() {
    compare("q(s(0)). q(s(s(s(X)))) :- q(X).", &numerals(14), Family::Exponential, 4, 50, 7);
}

/// With k = 0, `p(0). p(s(X)) :- p(X).` needs a coefficient that Figure 2 reaches only later.
#[test]
fn figure_2_returns_to_an_earlier_program_when_the_coefficients_have_grown() {
    let (task, atoms) = (task(""), numerals(31));
    let e =
        Enumeration { language: language(&task, &atoms), family: Family::Polynomial { degree: 2 } };
    let labelled = [(29, true), (30, false), (0, true), (7, true)].into_iter().cycle().take(26);
    let stream: Vec<_> =
        labelled.map(|(n, positive)| Example { atom: atoms[n].clone(), positive }).collect();
    let design =
        Design { family: e.family, degree: 0, horizon: Horizon::Fixed(9), ..Design::default() };
    let mut learner =
        Enumerative::new(Space::new(&task.background, e.language, &design), Cancel::default());
    let verdicts: Vec<_> = stream.iter().map(|example| learner.observe(example).unwrap()).collect();
    // Size 7 and 23 examples give c = 30, the steps for the numeral 29.
    assert_eq!(
        verdicts[21..24],
        [Verdict::Horizon { last: 9 }, Verdict::Consistent, Verdict::Consistent]
    );
    assert_eq!(learner.hypothesis().bound, Bound { coefficient: 30, degree: 0 });
}

fn stream_of(name: &str) -> Vec<Example> {
    let path = format!("{}/../../examples/streams/{name}.pl", env!("CARGO_MANIFEST_DIR"));
    Loader::new().path(path).load().unwrap().examples.to_vec().unwrap()
}

fn widening<'a>(task: &'a Task, horizon: Horizon) -> Widening<'a> {
    let vocabulary = Vocabulary::new(&task.background, &task.bias, Choices::default());
    Widening::new(
        &task.background,
        vocabulary,
        Design { horizon, ..Design::default() },
        Cancel::default(),
    )
}

fn text(learner: &dyn OnlineLearner) -> String {
    learner.hypothesis().clauses.iter().map(Clause::to_string).collect::<String>().replace(' ', "")
}

#[test]
fn recursion_is_found_from_examples_alone_when_the_horizon_reaches_it() {
    let task = task("");
    for (name, program) in [
        ("even", "even(0).even(s(s(A))):-even(A)."),
        ("all_a", "all_a([]).all_a([a|A]):-all_a(A)."),
    ] {
        let mut learner = widening(&task, Horizon::Paper);
        let verdicts: Vec<_> =
            stream_of(name).iter().map(|e| learner.observe(e).unwrap()).collect();
        assert_eq!(verdicts[62..64], [Verdict::Horizon { last: 7 }, Verdict::Consistent]);
        assert_eq!(text(&learner), program);
    }
}

#[test]
fn no_program_is_taken_twice_and_a_repeated_example_costs_nothing() {
    let (task, stream) = (task(""), stream_of("even"));
    let language = language(&task, &Vec::from_iter(stream.iter().map(|e| e.atom.clone())));
    let space = Space::new(&task.background, language.clone(), &Design::default());
    let mut learner = Enumerative::new(space, Cancel::default());
    stream.iter().for_each(|example| _ = learner.observe(example).unwrap());
    let work = learner.work();
    let mut programs = (1..=8).flat_map(|i| language.programs(i).unwrap().iter());
    let rank = programs.position(|r| r == learner.hypothesis().clauses).unwrap();
    assert_eq!(work.programs, rank as u64 + 1);
    stream.iter().for_each(|example| _ = learner.observe(example).unwrap());
    assert_eq!(learner.work(), work);
}

#[test]
fn one_program_is_consistent_under_one_bound_and_not_under_its_neighbours() {
    let (task, stream) = (task(""), stream_of("small"));
    let mut learner = widening(&task, Horizon::None);
    stream
        .iter()
        .for_each(|example| assert_eq!(learner.observe(example).unwrap(), Verdict::Consistent));
    let theory = learner.hypothesis();
    assert!(theory.relies_on_bound);
    let program = task.background.with_theory(&theory.clauses).unwrap();
    let consistent = |coefficient| {
        let bound = Bound { coefficient, degree: 1 };
        stream.iter().all(|example| proves(&program, bound, &example.atom) == example.positive)
    };
    assert_eq!(theory.bound.coefficient, 90);
    assert_eq!([9, 90, 900].map(consistent), [false, true, false]);
}

#[test]
fn contradictory_labels_end_the_search() {
    let task = task("");
    let mut learner = widening(&task, Horizon::None);
    let verdicts =
        [true, false].map(|positive| learner.observe(&Example { atom: term("p(a)"), positive }));
    assert_eq!(verdicts.map(Result::unwrap), [Verdict::Consistent, Verdict::Contradiction]);
}

#[test]
fn a_base_case_in_the_background_is_kept() {
    let task = task("even(0).");
    let mut learner = widening(&task, Horizon::None);
    stream_of("even").iter().for_each(|example| _ = learner.observe(example).unwrap());
    assert_eq!(text(&learner), "even(0).even(s(s(A))):-even(A).");
}

const PETS: &str = "
    :- modeh(1, pet(+animal)).
    :- modeb(1, size(+animal, #size)).
    :- modeb(1, tame(+animal)).
    size(cat, small). size(dog, small). size(rat, small). size(cow, large). size(elk, large).
    tame(cat). tame(dog). tame(cow).
    neg(pet(elk)). pos(pet(cat)). pos(pet(dog)). neg(pet(rat)). neg(pet(cow)).";

#[test]
fn figure_4_keeps_to_the_modes() {
    let task = task(PETS);
    let mut learner = widening(&task, Horizon::None);
    task.examples
        .to_vec()
        .unwrap()
        .iter()
        .for_each(|example| _ = learner.observe(example).unwrap());
    assert_eq!(text(&learner), "pet(A):-size(A,small),tame(A).");
}

#[test]
fn progol_relearns_only_after_a_mistake() {
    let task = task(PETS);
    let (problem, control) = (problem(&task), Control::default());
    let mut learner = Relearner::new(&Progol, &problem, &control);
    let stream = task.examples.to_vec().unwrap();
    for example in stream.iter().chain(&stream) {
        let (before, theory) = (learner.work().programs, learner.hypothesis());
        let current = task.background.with_theory(&theory.clauses).unwrap();
        let mistake = proves(&current, theory.bound, &example.atom) != example.positive;
        assert_eq!(learner.observe(example).unwrap(), Verdict::Consistent);
        assert_eq!(learner.work().programs, before + u64::from(mistake));
    }
    assert_eq!(learner.hypothesis().clauses[0].body.len(), 2);
}

#[test]
fn the_enumerator_lists_each_program_at_its_cost() {
    let task = task(&fruit(":- modeb(1, \\+ ripe(+f)). :- predicate_cost(ripe/1, 3)."));
    let choices = Choices { measure: ulearn_enumerator::Measure::Literals, ..Choices::default() };
    let language = Vocabulary::new(&task.background, &task.bias, choices).language().unwrap();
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
