//! The programs learned from Popper's list tasks, on inputs that they have not seen.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{Scratch, json, ulearn};

const INPUTS: usize = 1000;

/// The arguments of a goal but for its output, and that output; or no output and whether it holds.
enum Case {
    Function(String, String),
    Test(Vec<u32>, bool),
}

/// How many of the random lists, of 1 to 10 numbers from 1 to `largest`, the program gets wrong.
fn mistakes(task: &str, largest: u32, case: fn(Vec<u32>) -> Case) -> usize {
    let (scratch, task) = (Scratch::new(), format!("../shared/popper/synthesis-{task}"));
    let theory = scratch.path("theory.pl");
    ulearn(&["learn", &task, "--set", "effort=2000000", "-o", &theory]).exits(0);

    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let (mut goals, mut expected) = (String::new(), Vec::new());
    for _ in 0..INPUTS {
        let length = random.random_range(1..=10);
        let (goal, answer) =
            match case((0..length).map(|_| random.random_range(1..=largest)).collect()) {
                Case::Function(inputs, output) => {
                    (format!("f({inputs},_)"), Some(format!("f({inputs},{output})")))
                }
                Case::Test(list, holds) => {
                    (format!("f({list:?})"), holds.then(|| format!("f({list:?})")))
                }
            };
        goals += &format!("{goal}.\n");
        expected.push(Vec::from_iter(answer.map(|atom| atom.replace(' ', ""))));
    }
    let goals = scratch.file("goals.pl", &goals);
    let output = json(&["predict", &theory, &task, "--examples", &goals, "--all"]);
    let predictions = output["predictions"].as_array().unwrap();
    assert_eq!(predictions.len(), INPUTS);
    let is_wrong = |(prediction, expected): &(&serde_json::Value, Vec<String>)| {
        let answers = prediction["answers"].as_array().unwrap().iter();
        let mut atoms: Vec<_> = answers.map(|answer| answer["atom"].as_str().unwrap()).collect();
        atoms.dedup();
        atoms != *expected
    };
    predictions.iter().zip(expected).filter(is_wrong).count()
}

fn maps(list: &[u32], output: impl std::fmt::Debug) -> Case {
    Case::Function(format!("{list:?}"), format!("{output:?}"))
}

#[test]
#[ignore = "needs ../shared"]
fn quick_ones_are_right() {
    let contains =
        |list: Vec<u32>| Case::Test(list.clone(), list.contains(&6) || list.contains(&9));
    let dropk = |list: Vec<u32>| {
        let count = 1 + list[0] as usize % list.len();
        Case::Function(format!("{list:?},{count}"), format!("{:?}", &list[count..]))
    };
    assert_eq!(mistakes("contains", 20, contains), 0);
    assert_eq!(mistakes("dropk", 100, dropk), 0);
    assert_eq!(mistakes("length", 100, |list| maps(&list, list.len())), 0);
    assert_eq!(mistakes("reverse", 100, |list| maps(&list, Vec::from_iter(list.iter().rev()))), 0);
    assert_eq!(mistakes("droplast", 100, |list| maps(&list, &list[..list.len() - 1])), 0);
}

#[test]
#[ignore = "needs ../shared"]
fn filter_is_right_on_the_numbers_that_its_background_lists() {
    let evens = |list: Vec<u32>| maps(&list, Vec::from_iter(list.iter().filter(|&n| n % 2 == 0)));
    assert_eq!(mistakes("filter", 10, evens), 0);
}

/// The manual says why the examples allow this.
#[test]
#[ignore = "needs ../shared"]
fn sorted_is_wrong_only_about_the_last_element() {
    let ignoring_last = |list: Vec<u32>| {
        Case::Test(list.clone(), list.len() > 1 && list[..list.len() - 1].is_sorted())
    };
    assert_eq!(mistakes("sorted", 99, ignoring_last), 0);
}
