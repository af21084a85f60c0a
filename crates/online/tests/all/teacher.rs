//! The sample-size bounds, and the teacher that checks them.

use ulearn_enumerator::{Alphabet, Count, Enumeration, Family, Language, Metric};
use ulearn_online::prior::{Prior, PriorError, Shape};
use ulearn_online::samples::{Delay, Guarantee};
use ulearn_online::teacher::{Curve, Population, Protocol, Teacher};
use ulearn_online::{Design, Enumerative, Horizon, Space};
use ulearn_resolver::Program;
use ulearn_syntax::{Cancel, Predicate, Term};

const GUARANTEE: Guarantee = Guarantee { epsilon: 0.1, delta: 0.05 };
const POLYNOMIAL: Family = Family::Polynomial { degree: 1 };

fn numerals() -> Alphabet {
    let mut alphabet = Alphabet::new(5);
    alphabet.predicates.insert(Predicate::new("p", 1));
    alphabet.add_functions_of(&Term::compound("p", [Term::compound("s", [Term::Int(0)])]));
    alphabet
}

fn prior(alphabet: &Alphabet, family: Family, shape: Shape) -> Result<Prior, PriorError> {
    let language = Language::of_alphabet(alphabet, Metric::default()).unwrap();
    Prior::new(&Enumeration { language, family }, shape)
}

fn teach(design: Design, trials: usize, checkpoints: &[usize], change: fn(&mut Teacher)) -> Curve {
    let prior = prior(&numerals(), design.family, Shape::default()).unwrap();
    let space = Space::new(&Program::default(), prior.enumeration.language.clone(), &design);
    let mut teacher = Teacher {
        space: &space,
        prior: &prior,
        population: &Population::by_size(&numerals(), 20, 0.7, 0).unwrap(),
        protocol: Protocol::Labelled,
        skip_trivial: true,
        trials,
        checkpoints,
        epsilon: GUARANTEE.epsilon,
        seed: 1,
    };
    change(&mut teacher);
    let cancel = Cancel::default();
    teacher.teach(|| Enumerative::new(space.clone(), cancel.clone()), || {}, &cancel).unwrap()
}

#[test]
fn blumers_bound_is_the_formula() {
    // (100 ln 2 + ln 20) / 0.1 = 723.1
    assert_eq!(GUARANTEE.blumer_for_bits(100.0), 724);
    assert_eq!(GUARANTEE.blumer(&(Count::ONE << 100)), 724);
    assert_eq!(GUARANTEE.blumer(&(Count::ONE << 5000)), GUARANTEE.blumer_for_bits(5000.0));
}

/// With p/0 alone |E_i| = 2^(i-1), so with γ = 3, ES = Σ 2·3^-i·(2^i − 1) = 3 and i has mean 1.5.
#[test]
fn a_language_with_closed_forms_gives_them() {
    let mut alphabet = Alphabet::new(0);
    alphabet.predicates.insert(Predicate::new("p", 0));
    let with = |gamma| prior(&alphabet, Family::Exponential, Shape { gamma, ..Shape::default() });
    let prior = with(None).unwrap();
    let found = [prior.beta.unwrap(), prior.gamma, prior.expected_search(usize::MAX), prior.n_f()];
    assert!(found.iter().zip([2.0, 3.0, 3.0, 1.5]).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
    assert_eq!(GUARANTEE.average_case(&prior), 41);

    let holds = |m: u64| {
        let es: f64 =
            (1..=m.isqrt() as i32).map(|i| 2.0 * 3f64.powi(-i) * (2f64.powi(i) - 1.0)).sum();
        es.ln() <= (m as f64).sqrt() / 4.0 - (4.0 * (m as f64).sqrt()).ln()
    };
    let Delay { q, examples } = Delay::new(&prior);
    assert!(!holds(q - 1) && (q..10_000).all(holds));
    assert_eq!(examples, q + 411);

    // ES = 2(γ − 1)/(γ − 2) − 1, most of which lies past the sets that are counted.
    assert!((with(Some(2.01)).unwrap().expected_search(usize::MAX) - 201.0).abs() < 1e-3);
    assert!(matches!(with(Some(1.9)), Err(PriorError::Gamma(_))));
}

#[test]
fn past_the_delay_both_figures_beat_the_promise_and_the_control_does_not() {
    for family in [Family::Exponential, POLYNOMIAL] {
        let delay = Delay::new(&prior(&numerals(), family, Shape::default()).unwrap());
        let design = Design { family, ..Design::default() };
        let curve = teach(design, 60, &[1, delay.examples as usize], |_| {});
        let (first, last) = (curve.points[0], curve.points[1]);
        assert!(first.error > 0.1 && last.error < last.promised(), "{curve:?}");
        assert!(last.majority_error > last.promised(), "{curve:?}");
        assert_eq!(curve.drawn - curve.trivial, 60);
    }
}

#[test]
fn theorem_3_holds_for_the_earliest_consistent_hypothesis() {
    let prior = prior(&numerals(), Family::Exponential, Shape::default()).unwrap();
    let checkpoints = [1, GUARANTEE.average_case(&prior) as usize];
    let design = Design { horizon: Horizon::None, ..Design::default() };
    let curve = teach(design, 500, &checkpoints, |teacher| teacher.skip_trivial = false);
    assert!(curve.points[0].above_epsilon > GUARANTEE.delta);
    assert!(curve.points[1].above_epsilon <= GUARANTEE.delta);
    assert!(curve.drawn == 500 && (100..400).contains(&curve.trivial), "{curve:?}");
}

#[test]
fn from_positives_alone_the_figures_call_everything_positive() {
    let curve = teach(Design::default(), 40, &[100], |t| t.protocol = Protocol::PositivesOnly);
    assert!(curve.points[0].error > 0.3);
    assert_eq!(curve.points[0].error, curve.points[0].majority_error);
}

#[test]
fn the_curve_is_the_same_on_any_number_of_threads() {
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| teach(Design::default(), 50, &[5, 50], |_| {}))
    };
    assert_eq!(run(1), run(3));
}
