//! Random objects, labelled by a rule that the test knows.

use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_learner::{Learned, Learner};
use ulearn_model::certify;
use ulearn_syntax::Cancel;
use ulearn_task::{Dataset, Example, Task};

use crate::{clauses, task, try_learn};

/// Something to be labelled.
pub struct Object {
    /// Which of the properties `p0` to `p7` it has.
    pub has: [bool; 8],
    /// From 0 to 999.
    pub weight: u32,
}

/// A task about `count` objects. Each property is a fact that is stated twice, so it has two
/// proofs. `rule` gives the labels, and each is flipped with chance `noise`.
pub fn text(count: usize, noise: f64, rule: impl Fn(&Object) -> bool) -> String {
    let [mut random, mut flips] = [1, 2].map(Xoshiro256PlusPlus::seed_from_u64);
    let mut text = ":- modeh(1, t(+o)). :- modeb(1, weight(+o, -n)). :- modeb(1, over(+n, #n)).
        over(X, X).
        over(X, Y) :- nonvar(Y), X > Y.\n"
        .to_owned();
    (0..8).for_each(|property| writeln!(text, ":- modeb(1, p{property}(+o)).").unwrap());
    for name in 0..count {
        let object = Object {
            has: [(); 8].map(|()| random.random_bool(0.5)),
            weight: random.random_range(0..1000),
        };
        for property in (0..8).filter(|&property| object.has[property]) {
            write!(text, "p{property}(o{name}). p{property}(o{name}). ").unwrap();
        }
        let label = if rule(&object) != flips.random_bool(noise) { "pos" } else { "neg" };
        writeln!(text, "weight(o{name}, {}). {label}(t(o{name})).", object.weight).unwrap();
    }
    text
}

/// The examples of the task that the theory labels wrongly.
pub fn mistakes(task: &Task, learned: &Learned) -> u64 {
    mistakes_on(task, learned, &task.examples.to_vec().unwrap())
}

/// How many of these examples it labels wrongly.
pub fn mistakes_on(task: &Task, learned: &Learned, examples: &[Example]) -> u64 {
    let certificate =
        certify(&task.background, &learned.theory, &examples.to_vec(), &Cancel::default());
    certificate.unwrap().tally.mistakes()
}

/// Whether some note holds this text.
pub fn notes(learned: &Learned, text: &str) -> bool {
    learned.notes.iter().any(|note| note.to_string().contains(text))
}

/// `ripe` is exactly `red` and `soft`, and that is the target.
pub fn fruit(more: &str) -> String {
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

/// Asserts that the learner takes a longer clause if the prior makes it cost less.
pub fn assert_honours_costs(learner: &dyn Learner) {
    let learned = |more| clauses(&try_learn(learner, &task(&fruit(more))).unwrap());
    assert_eq!(learned(""), ["eat(A):-ripe(A)."]);
    assert_eq!(learned(":- predicate_cost(ripe/1, 3)."), ["eat(A):-red(A),soft(A)."]);
}
