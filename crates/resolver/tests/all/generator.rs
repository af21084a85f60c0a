//! Random programs, dense in the things that compilers get wrong.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// `e/2` is a table of ground facts; the others have rules.
const PREDICATES: [(&str, usize); 5] = [("e", 2), ("p", 1), ("q", 2), ("r", 3), ("s", 0)];

/// The text of a program that defines every predicate it calls, and of a goal.
pub struct Case {
    pub program: String,
    pub goal: String,
}

/// The seeds of a test: `usual` of them, or as many as `ULEARN_CASES` says, for a long run.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("ULEARN_CASES")
        .map_or(usual, |count| count.parse().expect("a number of cases"))
}

pub fn case(seed: u64) -> Case {
    let mut source = Source(Xoshiro256PlusPlus::seed_from_u64(seed));
    let mut program = String::new();
    for _ in 0..=source.below(12) {
        program += &format!("e({}, {}).\n", source.term(1, false), source.term(1, false));
    }
    for (name, arity) in &PREDICATES[1..] {
        let most = if source.below(8) == 0 { 14 } else { 4 };
        for _ in 0..=source.below(most) {
            program += &source.literal(name, *arity);
            let body: Vec<String> = (0..source.below(4)).map(|_| source.goal(2)).collect();
            program +=
                &if body.is_empty() { ".\n".into() } else { format!(" :- {}.\n", body.join(", ")) };
        }
    }
    let goal = if source.below(3) == 0 { source.goal(2) } else { source.call() };
    Case { program, goal }
}

struct Source(Xoshiro256PlusPlus);

impl Source {
    fn below(&mut self, limit: u32) -> u32 {
        self.0.random_range(0..limit)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize]
    }

    fn var(&mut self) -> &'static str {
        self.pick(&["A", "B", "C", "D", "E", "_"])
    }

    fn term(&mut self, depth: u32, vars: bool) -> String {
        if vars && self.below(10) < 7 {
            return self.var().to_owned();
        }
        match self.below(if depth == 0 { 5 } else { 8 }) {
            5 => format!("f({})", self.term(depth - 1, vars)),
            6 => format!("g({}, {})", self.term(depth - 1, vars), self.term(depth - 1, vars)),
            7 => format!("[{}|{}]", self.term(depth - 1, vars), self.term(depth - 1, vars)),
            _ => self.pick(&["0", "1", "2", "a", "a_longer_atom"]).to_owned(),
        }
    }

    fn literal(&mut self, name: &str, arity: usize) -> String {
        let args: Vec<String> = (0..arity).map(|_| self.term(2, true)).collect();
        if arity == 0 { name.to_owned() } else { format!("{name}({})", args.join(", ")) }
    }

    fn call(&mut self) -> String {
        let (name, arity) = if self.below(4) == 0 { PREDICATES[0] } else { self.pick(&PREDICATES) };
        self.literal(name, arity)
    }

    fn goal(&mut self, depth: u32) -> String {
        let kind = self.below(if depth == 0 { 18 } else { 30 });
        let mut part = || self.goal(depth.saturating_sub(1));
        match kind {
            18..=20 => format!("({}, {})", part(), part()),
            21 | 22 => format!("({} ; {})", part(), part()),
            23 => format!("({} -> {} ; {})", part(), part(), part()),
            24 => format!("({} *-> {} ; {})", part(), part(), part()),
            25 => format!("({} -> {})", part(), part()),
            26 => format!("\\+ ({})", part()),
            27 => format!("once({})", part()),
            28 => format!("call({})", part()),
            29 => format!("findall({1}, {0}, {2})", part(), self.var(), self.var()),
            9..=11 => format!("{} = {}", self.term(2, true), self.term(2, true)),
            12 => format!(
                "{} {} {}",
                self.var(),
                self.pick(&["\\=", "==", "\\=="]),
                self.term(1, true)
            ),
            13 => format!("{}({})", self.pick(&["var", "atomic"]), self.var()),
            14 => format!("(atomic({0}), {1} is {0} + 1)", self.var(), self.var()),
            15 => format!("(atomic({0}), {0} < 2)", self.var()),
            16 => "!".to_owned(),
            17 => self.pick(&["!", "true", "fail"]).to_owned(),
            _ => self.call(),
        }
    }
}
