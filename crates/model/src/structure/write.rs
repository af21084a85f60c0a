//! A model of classes or numbers as clauses: theory format 2.

use serde::{Deserialize, Serialize};
use ulearn_syntax::{Clause, Operators, Predicate, Term, read_term};

use super::{Guard, Structure, Sum, Tree, Verdict};
use crate::Label;

/// A conjunction about an example.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Body {
    /// The terms that stand for the example.
    pub inputs: Vec<Term>,
    /// The goals. Their other variables are their own.
    pub goals: Vec<Term>,
}

/// The predicate that a model defines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// Its name.
    pub name: String,
    /// Its arity.
    pub arity: usize,
    /// The argument that holds the class or number, from 1. The others are the inputs.
    pub dependent: usize,
    /// What follows the name of each helper predicate, to keep it apart from the background's.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub suffix: String,
}

// The clauses that every model of a kind has. The inputs are left out of each literal.
const CHOSEN: &str = "target(L) :- once(rule(M, _)), L = M";
const SHARES: &str = "probability(C, P) :- once(rule(_, Ns)), classes(Cs), nth1(I, Cs, C), \
    nth1(I, Ns, N), length(Cs, K), sum_list(Ns, T), P is (N + 1 / K) / (T + 1)";
const TOTAL: &str = "target(N) :- base(B), aggregate_all(sum(P), points(P), T), N is B + T";
const WINNER: &str = "target(C) :- aggregate_all(max(S, D), score(D, S), max(_, W)), C = W";
const ODDS: &str = "probability(C, P) :- unit(U), findall(D - S, score(D, S), L), \
    aggregate_all(max(R), member(_ - R, L), M), \
    aggregate_all(sum(exp(U * (Q - M))), member(_ - Q, L), T), \
    member(C - V, L), P is exp(U * (V - M)) / T";
const SCORE: &str =
    "score(C, S) :- base(C, B), aggregate_all(sum(P), points(C, P), T), S is float(B + T)";

/// The helpers that are about an example, and so take the inputs first.
const OF_AN_EXAMPLE: [&str; 4] = ["rule", "probability", "points", "score"];
/// The helpers that are plain facts.
const FIXED: [&str; 3] = ["classes", "base", "unit"];

/// A number as a term: an integer if it is one.
pub fn number_term(number: f64) -> Term {
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    match number.fract() == 0.0 && number.abs() < EXACT {
        true => Term::Int(number as i64),
        false => Term::Float(number),
    }
}

pub(super) fn equal(left: Term, right: Term) -> Term {
    Term::compound("=", [left, right])
}

/// The name of the list of exceptions at this position.
pub(super) fn exception_name(list: usize) -> String {
    if list == 0 { "exception".to_owned() } else { format!("exception_{}", list + 1) }
}

impl<L> Tree<Body, L> {
    /// The tree as goals, in which the variables below `free` are taken. All its conditions must
    /// have the same inputs, with the variables below `shared`.
    pub(super) fn goals(
        &self,
        shared: u32,
        free: &mut u32,
        leaf: &impl Fn(&L) -> Vec<Term>,
    ) -> Vec<Term> {
        match self {
            Tree::Leaf(value) => leaf(value),
            Tree::Fork(body, branches) => {
                let shift = *free - shared;
                let own = |goal: &Term| {
                    goal.substitute(|var| Term::var(var.0 + if var.0 < shared { 0 } else { shift }))
                };
                let test = Term::conjunction(body.goals.iter().map(own));
                *free = test.var_limit().max(*free);
                let [yes, no] = branches
                    .each_ref()
                    .map(|branch| Term::conjunction(branch.goals(shared, free, leaf)));
                vec![Term::compound(";", [Term::compound("->", [test, yes]), no])]
            }
        }
    }
}

impl Target {
    /// The target as a predicate.
    pub fn predicate(&self) -> Predicate {
        Predicate::new(self.name.as_str(), self.arity)
    }

    /// Whether a model that has no suffix may define a helper of this name.
    pub fn is_helper(name: &str) -> bool {
        OF_AN_EXAMPLE.contains(&name) || FIXED.contains(&name) || name.starts_with("exception")
    }

    /// The target's atom for these inputs and this label.
    pub fn atom(&self, inputs: &[Term], label: Term) -> Term {
        let mut args = inputs.to_vec();
        args.insert(self.dependent - 1, label);
        Term::compound(self.name.as_str(), args)
    }

    /// The goal that gives the chance of a class.
    pub fn probability(&self, inputs: &[Term], class: Term, chance: Term) -> Term {
        self.helper("probability", inputs, [class, chance])
    }

    pub(super) fn helper_name(&self, name: &str) -> String {
        format!("{name}{}", self.suffix)
    }

    fn helper(&self, name: &str, inputs: &[Term], rest: impl IntoIterator<Item = Term>) -> Term {
        Term::compound(self.helper_name(name).as_str(), inputs.iter().cloned().chain(rest))
    }

    /// The inputs of any example.
    pub(super) fn inputs(&self) -> Vec<Term> {
        (0..self.arity as u32 - 1).map(Term::var).collect()
    }

    /// One of the clauses above, for this target.
    fn standard(&self, text: &str) -> Clause {
        let read = read_term(text, Operators::standard()).expect("the clause is well formed");
        let inputs = self.inputs();
        let term = read.term.shifted(inputs.len() as u32).rewrite(|term| match term.parts()? {
            ("target", [label]) => Some(self.atom(&inputs, label.clone())),
            (name, args) if OF_AN_EXAMPLE.contains(&name) => {
                Some(self.helper(name, &inputs, args.iter().cloned()))
            }
            (name, args) if FIXED.contains(&name) => {
                Some(self.helper(name, &[], args.iter().cloned()))
            }
            _ => None,
        });
        Clause::from_term(&term).expect("the clause has a head")
    }
}

struct Writer<'a> {
    target: &'a Target,
    /// None for numbers.
    classes: &'a [Term],
}

impl Writer<'_> {
    fn fact(&self, name: &str, args: impl IntoIterator<Item = Term>) -> Clause {
        Clause { head: self.target.helper(name, &[], args), body: Vec::new() }
    }

    fn verdict(&self, verdict: &Verdict) -> [Term; 2] {
        let count = |count: &u64| Term::Int(*count as i64);
        match verdict.label {
            Label::Class(class) => {
                [self.classes[class].clone(), Term::list(verdict.counts.iter().map(count))]
            }
            Label::Number(number) => [number_term(number), count(&verdict.cover())],
        }
    }

    fn guarded(&self, name: &str, guard: &Guard<Body>, rest: &[Term]) -> Clause {
        let Body { inputs, goals } = &guard.condition;
        let unless = guard.unless.map(|list| {
            Term::compound("\\+", [self.target.helper(&exception_name(list), inputs, [])])
        });
        Clause {
            head: self.target.helper(name, inputs, rest.iter().cloned()),
            body: goals.iter().cloned().chain(unless).collect(),
        }
    }

    /// The clause for a tree, whose head has `fixed` and then a variable for each value of a leaf.
    fn tree<L, const N: usize>(
        &self,
        name: &str,
        fixed: Option<&Term>,
        tree: &Tree<Body, L>,
        values: impl Fn(&L) -> [Term; N],
    ) -> Clause {
        let inputs = match tree {
            Tree::Fork(body, _) => body.inputs.clone(),
            Tree::Leaf(_) => self.target.inputs(),
        };
        let shared = inputs.iter().map(Term::var_limit).max().unwrap_or(0);
        let outputs = || (shared..).map(Term::var).take(N);
        let leaf = |leaf: &L| outputs().zip(values(leaf)).map(|(a, b)| equal(a, b)).collect();
        Clause {
            head: self.target.helper(name, &inputs, fixed.cloned().into_iter().chain(outputs())),
            body: tree.goals(shared, &mut (shared + N as u32), &leaf),
        }
    }

    /// The clauses that make a prediction of the first `rule`, after those of the model's own.
    fn first_rule(&self, own: impl IntoIterator<Item = Clause>) -> Vec<Clause> {
        let mut clauses = vec![self.target.standard(CHOSEN)];
        clauses.extend(own);
        if !self.classes.is_empty() {
            clauses.push(self.fact("classes", [Term::list(self.classes.iter().cloned())]));
            clauses.push(self.target.standard(SHARES));
        }
        clauses
    }

    fn sum<T>(&self, sum: &Sum<T>, term: impl Fn(Option<&Term>, &T) -> Clause) -> Vec<Clause> {
        let mut clauses =
            vec![self.target.standard(if self.classes.is_empty() { TOTAL } else { WINNER })];
        clauses.extend(sum.base.iter().enumerate().map(|(score, &base)| {
            self.fact(
                "base",
                self.classes.get(score).cloned().into_iter().chain([number_term(base)]),
            )
        }));
        clauses.extend(sum.terms.iter().map(|(score, it)| term(self.classes.get(*score), it)));
        if sum.terms.is_empty() {
            // Without a clause, calling the predicate would be an error.
            let rest = self.classes.first().cloned().into_iter().chain([Term::Int(0)]);
            let head = self.target.helper("points", &self.target.inputs(), rest);
            clauses.push(Clause { head, body: Vec::new() });
        }
        if !self.classes.is_empty() {
            clauses.push(self.fact("unit", [number_term(sum.unit)]));
            clauses.extend([SCORE, ODDS].map(|text| self.target.standard(text)));
        }
        clauses
    }
}

impl Structure<Body> {
    /// The program that defines `target`, which gives every example exactly one of `classes`, or a
    /// number if there are none. A scorecard's conditions must each succeed once at most.
    pub fn clauses(&self, target: &Target, classes: &[Term]) -> Vec<Clause> {
        let writer = Writer { target, classes };
        let clauses = match self {
            Structure::Rules(rules) => {
                let always = Guard {
                    condition: Body { inputs: target.inputs(), goals: Vec::new() },
                    unless: None,
                };
                let ordered = rules.rules.iter().map(|(guard, verdict)| (guard, verdict));
                let ordered =
                    (ordered.chain([(&always, &rules.otherwise)])).map(|(guard, verdict)| {
                        writer.guarded("rule", guard, &writer.verdict(verdict))
                    });
                let exceptions = rules.exceptions.iter().enumerate().flat_map(|(list, guards)| {
                    let writer = &writer;
                    guards
                        .iter()
                        .map(move |guard| writer.guarded(&exception_name(list), guard, &[]))
                });
                writer.first_rule(ordered.chain(exceptions))
            }
            Structure::Tree(tree) => {
                writer.first_rule([writer.tree("rule", None, tree, |leaf| writer.verdict(leaf))])
            }
            Structure::Scorecard(card) => writer.sum(card, |class, item| {
                let Body { inputs, goals } = &item.condition;
                let rest = class.cloned().into_iter().chain([number_term(item.points)]);
                Clause { head: target.helper("points", inputs, rest), body: goals.clone() }
            }),
            Structure::Boosted(sum) => writer.sum(sum, |class, tree| {
                writer.tree("points", class, tree, |&points| [number_term(points)])
            }),
        };
        clauses.iter().map(Clause::renumbered).collect()
    }
}
