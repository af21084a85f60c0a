//! Random backgrounds, examples and clauses.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_resolver::{Program, ProgramBuilder};
use ulearn_syntax::Clause;
use ulearn_task::Example;
use ulearn_testing::term;

const CONSTANTS: [&str; 7] = ["a", "b", "c", "1", "2", "[a,b]", "f(g(1),2.5)"];

/// Rules that cut, test for variables, leave outputs open, never end, and raise errors.
const RULES: [&str; 13] = [
    "first(X,Y) :- edge(X,Y), !",
    "guess(X,Y) :- var(Y), !, Y = X",
    "guess(X,Y) :- edge(Y,X)",
    "open(X,pair(X,_))",
    "open(a,b)",
    "path(X,Y) :- edge(X,Y)",
    "path(X,Z) :- edge(X,Y), path(Y,Z)",
    "bigger(X,Y) :- X > Y",
    "wrap(X,[X])",
    "count(X,X)",
    "count(X,s(Y)) :- count(X,Y)",
    "inside(X,Y) :- member(Y,X)",
    "apart(X,Y) :- \\+ edge(X,Y)",
];

const GOALS: [&str; 19] = [
    "edge(?,?)",
    "edge(?,?)",
    "colour(?,?)",
    "colour(?,?)",
    "box(?,?,?)",
    "box(?,?,?)",
    "red(?)",
    "first(?,?)",
    "guess(?,?)",
    "open(?,?)",
    "path(?,?)",
    "bigger(?,?)",
    "wrap(?,?)",
    "count(?,?)",
    "inside(?,?)",
    "apart(?,?)",
    "not(red(?))",
    "[?|?] = [a,b]",
    "missing(?)",
];

pub struct Generator(pub Xoshiro256PlusPlus);

impl Generator {
    pub fn new(seed: u64) -> Self {
        Generator(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    fn pick(&mut self, from: &[&'static str]) -> &'static str {
        from.choose(&mut self.0).expect("there is something to pick")
    }

    /// `shape` with each `?` replaced by a constant or, more often if there are any, one of `vars`.
    fn fill(&mut self, shape: &str, vars: &[&'static str]) -> String {
        let mut filled = String::new();
        for c in shape.chars() {
            match c {
                '?' if !vars.is_empty() && self.0.random_bool(0.85) => filled += self.pick(vars),
                '?' => filled += self.pick(&CONSTANTS),
                c => filled.push(c),
            }
        }
        filled
    }

    /// `colour/2` and `box/3` are functions of their first argument; `edge/2` is not.
    pub fn program(&mut self) -> Program {
        let mut clauses: Vec<String> = RULES.map(String::from).to_vec();
        clauses.extend((0..self.0.random_range(1..16)).map(|_| self.fill("edge(?,?)", &[])));
        clauses.extend((0..3).map(|_| self.fill("red(?)", &[])));
        for constant in &CONSTANTS[1..] {
            clauses.push(self.fill(&format!("colour({constant},?)"), &[]));
            clauses.push(self.fill(&format!("box({constant},?,?)"), &[]));
        }
        let mut builder = ProgramBuilder::new();
        for clause in clauses {
            builder.add(&term(&clause)).expect("generated clauses are valid");
        }
        builder.finish()
    }

    /// Examples of different sizes, some repeated, and some of another predicate.
    pub fn examples(&mut self) -> Vec<Example> {
        let example = |_| {
            let shape = self.pick(&["t(?,?)", "t(?,?)", "t(?,?)", "u(?,?)"]);
            Example { atom: term(&self.fill(shape, &[])), positive: self.0.random_bool(0.5) }
        };
        (0..90).map(example).collect()
    }

    pub fn clause(&mut self) -> Clause {
        let head = self.pick(&["t(A,B)", "t(A,B)", "t(A,B)", "t(A,A)", "t(A,1)", "t([A|B],C)"]);
        let length = self.0.random_range(1..=4);
        let goal = |_| {
            let offered = self.0.random_range(7..=GOALS.len());
            let shape = self.pick(&GOALS[..offered]);
            self.fill(shape, &["A", "A", "B", "C", "C", "D", "E"])
        };
        let body: Vec<String> = (0..length).map(goal).collect();
        Clause::from_term(&term(&format!("{head} :- {}", body.join(", ")))).expect("it has a head")
    }
}
