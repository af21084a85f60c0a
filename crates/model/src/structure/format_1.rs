//! A model of true and false as clauses that prove the positives: theory format 1.
//!
//! Each body has one input, the example's atom.

use ulearn_syntax::{Clause, Predicate, Term};

use super::write::{equal, exception_name, number_term};
use super::{Body, Guard, Structure, Tree};
use crate::{Label, helper};

const TRUE: Label = Label::Class(1);

/// The clauses that prove each of `heads` whose points reach `threshold`.
fn totals(heads: &[Term], points: &str, threshold: f64) -> Vec<Clause> {
    let total = |head: &Term| {
        let [each, score] = [0, 1].map(|number| Term::var(head.var_limit() + number));
        let sum = [
            Term::compound("sum", [each.clone()]),
            Term::compound(points, [head.clone(), each]),
            score.clone(),
        ];
        let reaches = Term::compound(">=", [score, number_term(threshold)]);
        Clause { head: head.clone(), body: vec![Term::compound("aggregate_all", sum), reaches] }
    };
    heads.iter().map(total).collect()
}

fn tree_clause<L>(
    head: &Term,
    points: &str,
    tree: &Tree<Body, L>,
    worth: impl Fn(&L) -> f64,
) -> Clause {
    let shared = head.var_limit();
    let leaf = |leaf: &L| vec![equal(Term::var(shared), number_term(worth(leaf)))];
    Clause {
        head: Term::compound(points, [head.clone(), Term::var(shared)]),
        body: tree.goals(shared, &mut (shared + 1), &leaf),
    }
}

impl Structure<Body> {
    /// The program that proves the examples which this calls the second of two classes.
    ///
    /// `heads` are the most general atoms of the targets. Trees can have only one, which must be
    /// the input of each of their conditions. Rules must all be for the second class. No helper
    /// gets a name that `is_taken`.
    pub fn proving(&self, heads: &[Term], is_taken: impl Fn(&Predicate) -> bool) -> Vec<Clause> {
        let free = |name: &str, arity| helper(name, arity, &is_taken).name.as_str().to_owned();
        let points = free("points", 2);
        // Points are whole, and the second class must score above the first.
        let threshold = |base: &[f64]| (base[0] - base[1]).floor() + 1.0;
        let everything = |is_positive: bool| {
            let facts = heads.iter().map(|head| Clause { head: head.clone(), body: Vec::new() });
            facts.filter(|_| is_positive).collect()
        };
        let (threshold, scoring): (f64, Vec<Clause>) = match self {
            Structure::Rules(rules) => {
                let call = |list: usize, atom: &Term| {
                    Term::compound(free(&exception_name(list), 1).as_str(), [atom.clone()])
                };
                let clause = |guard: &Guard<Body>, list: Option<usize>| {
                    let (atom, goals) = (&guard.condition.inputs[0], &guard.condition.goals);
                    let unless = guard.unless.map(|next| Term::compound("\\+", [call(next, atom)]));
                    let head = list.map_or_else(|| atom.clone(), |list| call(list, atom));
                    Clause { head, body: goals.iter().cloned().chain(unless).collect() }
                };
                let first = rules.rules.iter().map(|(guard, _)| guard).collect();
                let lists = rules.exceptions.iter().map(Vec::from_iter).zip((0..).map(Some));
                let mut clauses = Vec::new();
                for (mut guards, list) in [(first, None)].into_iter().chain(lists) {
                    guards.sort_by_key(|guard| guard.condition.inputs[0].predicate());
                    clauses.extend(guards.into_iter().map(|guard| clause(guard, list)));
                }
                return clauses;
            }
            Structure::Tree(Tree::Leaf(verdict)) => return everything(verdict.label == TRUE),
            Structure::Tree(tree) => {
                // A leaf's points are its percentage of positives, kept on the side of its verdict.
                let worth = |verdict: &super::Verdict| {
                    let percent = (100.0 * verdict.forecast().probabilities[1]).round();
                    if verdict.label == TRUE { percent.max(51.0) } else { percent.min(50.0) }
                };
                (51.0, vec![tree_clause(&heads[0], &points, tree, worth)])
            }
            Structure::Scorecard(card) => {
                let items = card.terms.iter().map(|(_, item)| {
                    let args = [item.condition.inputs[0].clone(), number_term(item.points)];
                    let head = Term::compound(points.as_str(), args);
                    Clause { head, body: item.condition.goals.clone() }
                });
                (threshold(&card.base), items.collect())
            }
            Structure::Boosted(sum) => {
                let trees = sum
                    .terms
                    .iter()
                    .map(|(_, tree)| tree_clause(&heads[0], &points, tree, |points| *points));
                (threshold(&sum.base), trees.collect())
            }
        };
        if scoring.is_empty() {
            return everything(threshold <= 0.0);
        }
        totals(heads, &points, threshold).into_iter().chain(scoring).collect()
    }
}
