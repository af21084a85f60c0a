//! Random programs, dense in the things that compilers get wrong.

use std::sync::LazyLock;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_syntax::Predicate;

use crate::listing::{listed, predicates};

/// `e/2` is a table of ground facts; the others have rules.
const PREDICATES: [(&str, usize); 5] = [("e", 2), ("p", 1), ("q", 2), ("r", 3), ("s", 0)];

/// `safely/2` hides the details of an error, in which Prologs may differ.
const HELPERS: &str = "
:- dynamic d/1.
safely(Goal, Ending) :- catch(Goal, error(_, _), Ending = error).
";

/// Shapes of goals. The holes are `G` for a goal, `V` a variable, `T` a term, `K` a ground term,
/// `I` a small natural number, `N` an expression, `L` a list, `M` a ground list and `W` a word. `R` is
/// a result that is unified with a variable afterwards, since Prologs differ on ill-typed results.
#[rustfmt::skip]
const GOALS: &[&str] = &[
    "catch(G, ball(K), G)", "catch((G, throw(ball(T))), ball(_), G)", "catch((G ; throw(ball(T))), ball(R), G)",
    "safely(G, R)", "forall(G, G)", "ignore(G)", "findall(T, G, R, L)", "aggregate_all(count, G, R)",
    "bagof(V, e(V, V), R)", "setof(X-Y, Z^(member(X, M), member(Y, M), e(V, Z)), R)",
    "(member(V, L), G)", "(between(I, 3, R), G)", "(G, !, G)", "(V is N, G)", "(N < N -> G ; G)",
    "(assertz(d(T)), G, d(T))", "(d(V), G, asserta(d(T)))", "(retract(d(T)), G)",
];

/// The shapes that hold no goal.
#[rustfmt::skip]
const SIMPLE_GOALS: &[&str] = &[
    "throw(ball(T))", "V is N", "V is N", "safely(V is N, R)", "N < N", "N =< N", "N =:= N", "N =\\= N", "succ(I, R)",
    "member(T, L)", "memberchk(T, M)", "append(L, L, V)", "append(V, V, M)", "select(T, L, V)", "reverse(M, V)",
    "length(L, I)", "nth0(I, M, T)", "nth1(R, M, V)", "last(M, V)", "msort(M, R)", "sort(M, R)", "permutation(M, R)",
    "sort(0, @>=, M, R)", "subtract(M, M, V)", "delete(M, T, V)", "maplist(p, L)", "maplist(q, L, V)", "include(p, M, V)",
    "foldl(r, M, T, V)", "functor(T, R, R)", "functor(V, f, I)", "arg(I, g(T, T), T)", "T =.. R", "copy_term(T, T)",
    "term_variables(T, R)", "compare(R, K, K)", "K @< K", "T =@= T", "ground(T)", "is_list(T)", "call(q, T, T)",
    "atom_length(W, R)", "atom_concat(R, R, W)", "atom_chars(W, R)", "sub_atom(W, I, R, R, R)",
    "assertz(d(T))", "retract(d(T))", "retractall(d(T))", "d(T)",
];

/// The shapes of an argument of any built-in, where `F` is any arithmetic function.
#[rustfmt::skip]
const ARGUMENTS: &[&str] = &[
    "G", "V", "V", "V", "T", "I", "-1", "N", "F", "L", "M", "W", "\"a b\"", "'é~w~a'", "[97, 0'1]", "[T-T, T-T]", "[T|V]",
    "d(T)", "(d(T) :- e(V, V))", "p", "q", "d/1", "V^q(V, V)", "[V]>>p(V)", "count", "max(V)", "@>=", "atom(V)",
];

#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "1", "2", "3", "7", "-5", "A", "B", "2.5", "-0.5", "1152921504606846975", "-9223372036854775808",
    "100000000000000000000",
];

const OPERATIONS: &[&str] = &["+", "-", "*", "+", "-", "*", "/", "//", "mod", "rem", "div", "/\\"];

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

/// Which goals a program may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breadth {
    /// Control, `findall/3`, unification and a little arithmetic: what the oracle can run.
    Core,
    /// Also exceptions, arithmetic, lists, atoms and the database, where SWI-Prolog should agree.
    Portable,
    /// Any built-in, with any arguments.
    Everything,
}

pub fn case(seed: u64) -> Case {
    seeded(seed, Breadth::Core)
}

pub fn seeded(seed: u64, breadth: Breadth) -> Case {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    chosen(&mut |limit| random.random_range(0..limit), breadth)
}

/// The case that these choices lead to. Each is below the limit that `below` is given.
pub fn chosen(below: &mut dyn FnMut(u32) -> u32, breadth: Breadth) -> Case {
    let mut source = Source { below, breadth, results: 0 };
    let mut program = if breadth == Breadth::Core { "" } else { HELPERS }.to_owned();
    if breadth == Breadth::Everything && source.below(4) == 0 {
        program += source.pick(&[":- table p/1.\n", ":- table q/2, s/0.\n", ":- dynamic q/2.\n"]);
    }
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

struct Source<'a> {
    below: &'a mut dyn FnMut(u32) -> u32,
    breadth: Breadth,
    /// How many results have been named.
    results: u32,
}

impl Source<'_> {
    fn below(&mut self, limit: u32) -> u32 {
        (self.below)(limit)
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
        if self.breadth == Breadth::Everything && self.below(3) == 1 {
            return self.any_builtin(depth);
        }
        if self.breadth != Breadth::Core && self.below(5) >= 3 {
            let shapes = if depth > 0 && self.below(2) == 1 { GOALS } else { SIMPLE_GOALS };
            let shape = self.pick(shapes);
            return self.filled(shape, depth);
        }
        let kind = self.below(if depth == 0 { 18 } else { 30 });
        if kind == 29 && self.breadth == Breadth::Portable {
            return self.filled("findall(V, G, R)", depth);
        }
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

    /// A shape with each of its [holes](GOALS) filled.
    fn filled(&mut self, shape: &str, depth: u32) -> String {
        let mut afterwards = String::new();
        let fill = |hole: char| match hole {
            'R' => {
                self.results += 1;
                let result = format!("R{}", self.results);
                afterwards += &format!(", {result} = {}", self.var());
                result
            }
            'G' => format!("({})", self.goal(depth.saturating_sub(1))),
            'V' => self.var().to_owned(),
            'T' => self.term(1, true),
            'K' => self.term(1, false),
            'I' => self.pick(&["0", "1", "2", "3"]).to_owned(),
            'N' => self.expression(2),
            'L' => self.list(true),
            'M' => self.list(false),
            'W' => self.pick(&["a", "ab", "abc", "a_longer_atom", "''", "12"]).to_owned(),
            _ => hole.to_string(),
        };
        let filled: String = shape.chars().map(fill).collect();
        if afterwards.is_empty() { filled } else { format!("({filled}{afterwards})") }
    }

    fn list(&mut self, vars: bool) -> String {
        if vars && self.below(4) == 0 {
            return self.var().to_owned();
        }
        let items: Vec<String> = (0..self.below(5)).map(|_| self.term(1, vars)).collect();
        format!("[{}]", items.join(", "))
    }

    fn expression(&mut self, depth: u32) -> String {
        let kind = self.below(if depth == 0 { 1 } else { 6 });
        let mut part = || self.expression(depth.saturating_sub(1));
        match kind {
            0 | 1 => self.pick(NUMBERS).to_owned(),
            2 => format!("{1}({0})", part(), self.pick(&["-", "abs", "sign", "truncate", "float"])),
            _ => format!("({0}) {2} ({1})", part(), part(), self.pick(OPERATIONS)),
        }
    }

    fn any_builtin(&mut self, depth: u32) -> String {
        static BUILTINS: LazyLock<Vec<Predicate>> = LazyLock::new(predicates);
        let Predicate { name, arity } = &BUILTINS[self.below(BUILTINS.len() as u32) as usize];
        let args = (0..*arity).map(|_| {
            let shape = self.pick(if depth == 0 { &ARGUMENTS[1..] } else { ARGUMENTS });
            if shape == "F" { self.any_function() } else { self.filled(shape, depth) }
        });
        let args = args.collect::<Vec<_>>().join(", ");
        let name = name.as_str().replace('\\', "\\\\");
        if *arity == 0 { name } else { format!("'{name}'({args})") }
    }

    fn any_function(&mut self) -> String {
        static FUNCTIONS: LazyLock<Vec<String>> = LazyLock::new(|| listed("Arithmetic functions"));
        let name = &FUNCTIONS[self.below(FUNCTIONS.len() as u32) as usize];
        let args = self.pick(&["(N)", "(N, N)"]);
        format!("{name}{}", self.filled(args, 0))
    }
}
