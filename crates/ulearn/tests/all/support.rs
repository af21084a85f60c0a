//! Small tasks whose answers are known.

use ulearn::{Task, TaskBuilder, Theory};

pub const FAMILY: &str = "
    :- modeh(1, grandparent(+person, +person)).
    :- modeb(*, parent(+person, -person)).
    parent(ann, bob). parent(bob, cat). parent(bob, col). parent(cat, dan).
    pos(grandparent(ann, cat)). pos(grandparent(bob, dan)).
    neg(grandparent(ann, bob)). neg(grandparent(ann, dan)). neg(grandparent(cat, ann)).
";

pub const GRANDPARENT: &str = "grandparent(A,B) :- parent(A,C), parent(C,B).";

pub fn flies(animal: u32) -> bool {
    (animal.is_multiple_of(2) && !animal.is_multiple_of(10)) || animal.is_multiple_of(70)
}

/// Birds fly, but for penguins, but for those with a rocket.
pub fn birds() -> TaskBuilder {
    let atoms =
        |label| (0..4000).filter(move |&n| flies(n) == label).map(|n| format!("flies({n})"));
    Task::builder()
        .text(":- modeh(1, flies(+a)).")
        .text(":- modeb(1, bird(+a)). bird(N) :- N mod 2 =:= 0.")
        .text(":- modeb(1, penguin(+a)). penguin(N) :- N mod 10 =:= 0.")
        .text(":- modeb(1, rocket(+a)). rocket(N) :- N mod 70 =:= 0.")
        .positives(atoms(true))
        .negatives(atoms(false))
}

pub fn clauses(theory: &Theory) -> Vec<String> {
    theory.clauses().map(|clause| clause.to_string()).collect()
}
