//! From the clauses of theory format 2, which a user may have edited, back to their structure.

use ulearn_syntax::{Clause, Term};

use super::write::{exception_name, number_term};
use super::{Body, Guard, Item, Rules, Structure, Sum, Target, Tree, Verdict};
use crate::{Form, Label};

/// Deeper trees than this are refused by the resolver too.
const DEEPEST: usize = 1000;

/// The value of a term that is a number.
pub fn term_number(term: &Term) -> Option<f64> {
    match *term {
        Term::Int(number) => Some(number as f64),
        Term::Float(number) => number.is_finite().then_some(number),
        _ => None,
    }
}

impl Target {
    fn clauses_of<'c>(&self, name: &str, clauses: &'c [Clause]) -> Vec<&'c Clause> {
        let name = self.helper_name(name);
        clauses.iter().filter(|it| it.head.name().is_some_and(|it| it.as_str() == name)).collect()
    }

    /// The classes that a model's clauses list. A model of numbers has none.
    pub fn classes(&self, clauses: &[Clause]) -> Vec<Term> {
        let listed = self.clauses_of("classes", clauses).into_iter();
        let listed = listed.filter_map(|fact| fact.head.args().first()?.list_items()).flatten();
        let scored = self.clauses_of("base", clauses).into_iter();
        let scored = scored.filter_map(|fact| match fact.head.args() {
            [class, _] => Some(class),
            _ => None,
        });
        listed.chain(scored).cloned().collect()
    }
}

struct Reader<'a> {
    target: &'a Target,
    clauses: &'a [Clause],
    classes: &'a [Term],
}

impl Reader<'_> {
    /// The head's inputs, and its other arguments.
    fn split<'c>(&self, clause: &'c Clause) -> Option<(&'c [Term], &'c [Term])> {
        clause.head.args().split_at_checked(self.target.arity - 1)
    }

    fn class(&self, term: &Term) -> Option<usize> {
        self.classes.iter().position(|class| class == term)
    }

    fn verdict(&self, values: &[&Term]) -> Option<Verdict> {
        let count = |term: &Term| match *term {
            Term::Int(count) => u64::try_from(count).ok().filter(|count| *count < 1 << 48),
            _ => None,
        };
        let [label, counts] = values else { return None };
        if self.classes.is_empty() {
            let label = Label::Number(term_number(label)?);
            return Some(Verdict { label, counts: vec![count(counts)?] });
        }
        let counts: Vec<u64> =
            counts.list_items()?.into_iter().map(count).collect::<Option<_>>()?;
        let label = Label::Class(self.class(label)?);
        (counts.len() == self.classes.len()).then_some(Verdict { label, counts })
    }

    /// A clause's guard, which may name one of the lists of exceptions in `lists`.
    fn guard(&self, clause: &Clause, lists: std::ops::Range<usize>) -> Option<Guard<Body>> {
        let called = clause.body.last().and_then(|goal| match goal.parts()? {
            ("\\+", [call]) => call.name(),
            _ => None,
        });
        let is_called = |&list: &usize| {
            called.is_some_and(|it| it.as_str() == self.target.helper_name(&exception_name(list)))
        };
        let unless = lists.into_iter().find(is_called);
        let goals = &clause.body[..clause.body.len() - usize::from(unless.is_some())];
        Some(Guard { condition: body(self.split(clause)?.0, goals), unless })
    }

    fn rules(&self) -> Option<Rules<Body>> {
        let lists = (0..).map(|list| self.target.clauses_of(&exception_name(list), self.clauses));
        let lists: Vec<Vec<&Clause>> = lists.take_while(|list| !list.is_empty()).collect();
        let rule = |clause: &Clause| {
            let verdict = self.verdict(&Vec::from_iter(self.split(clause)?.1))?;
            Some((self.guard(clause, 0..lists.len())?, verdict))
        };
        let rules = self.target.clauses_of("rule", self.clauses).into_iter().map(rule);
        let mut rules: Vec<_> = rules.collect::<Option<_>>()?;
        let exceptions = lists.iter().enumerate().map(|(at, list)| {
            list.iter().map(|clause| self.guard(clause, at + 1..lists.len())).collect()
        });
        let (_, otherwise) = rules.pop()?;
        Some(Rules { rules, otherwise, exceptions: exceptions.collect::<Option<_>>()? })
    }

    fn sum<T>(&self, term: impl Fn(&Clause) -> Option<T>) -> Option<Sum<T>> {
        let numbers = |name: &str| -> Option<Vec<f64>> {
            let facts = self.target.clauses_of(name, self.clauses).into_iter();
            facts.map(|fact| term_number(fact.head.args().last()?)).collect()
        };
        let scored = |clause: &Clause| {
            let score = match self.classes {
                [] => 0,
                _ => self.class(self.split(clause)?.1.first()?)?,
            };
            Some((score, term(clause)?))
        };
        let terms = self.target.clauses_of("points", self.clauses).into_iter().map(scored);
        let base = numbers("base").filter(|base| base.len() == self.classes.len().max(1))?;
        let unit = numbers("unit")?.first().copied().unwrap_or(1.0);
        Some(Sum { base, terms: terms.collect::<Option<_>>()?, unit })
    }

    fn structure(&self, form: Form) -> Option<Structure<Body>> {
        let tree_of = |clause: &Clause| Some((self.split(clause)?.0.to_vec(), clause.body.clone()));
        Some(match form {
            Form::Rules => Structure::Rules(self.rules()?),
            Form::Tree => {
                let (inputs, goals) =
                    tree_of(self.target.clauses_of("rule", self.clauses).first()?)?;
                let goal = Term::conjunction(goals);
                Structure::Tree(tree(&inputs, &goal, 0, &|values| self.verdict(values))?)
            }
            Form::Scorecard => Structure::Scorecard(self.sum(|clause| {
                let (inputs, rest) = self.split(clause)?;
                Some(Item {
                    condition: body(inputs, &clause.body),
                    points: term_number(rest.last()?)?,
                })
            })?),
            Form::Boosted => Structure::Boosted(self.sum(|clause| {
                let (inputs, goals) = tree_of(clause)?;
                tree(&inputs, &Term::conjunction(goals), 0, &|values| term_number(values.first()?))
            })?),
        })
    }
}

/// The body with its variables numbered from those of the inputs.
fn body<'t>(inputs: &[Term], goals: impl IntoIterator<Item = &'t Term>) -> Body {
    let head = Term::compound("inputs", inputs.iter().cloned());
    let clause = Clause { head, body: goals.into_iter().cloned().collect() }.renumbered();
    Body { inputs: clause.head.args().to_vec(), goals: clause.body }
}

fn tree<L>(
    inputs: &[Term],
    goal: &Term,
    depth: usize,
    leaf: &impl Fn(&[&Term]) -> Option<L>,
) -> Option<Tree<Body, L>> {
    if let Some((";", [first, no])) = goal.parts().filter(|_| depth < DEEPEST) {
        let ("->", [test, yes]) = first.parts()? else { return None };
        let branches = [tree(inputs, yes, depth + 1, leaf)?, tree(inputs, no, depth + 1, leaf)?];
        return Some(Tree::Fork(body(inputs, test.conjuncts()), Box::new(branches)));
    }
    let values = goal.conjuncts().into_iter().map(|equation| equation.args().get(1));
    Some(Tree::Leaf(leaf(&values.collect::<Option<Vec<_>>>()?)?))
}

/// The clauses in a form that tells nothing of how they were typed or arranged.
fn normal(clauses: &[Clause]) -> Vec<Clause> {
    let plain = |literal: &Term| literal.rewrite(|term| term_number(term).map(number_term));
    let mut clauses: Vec<Clause> =
        clauses.iter().map(|clause| clause.map_literals(plain).renumbered()).collect();
    clauses.sort_by_cached_key(Clause::predicate);
    clauses
}

impl Structure<Body> {
    /// The structure of this form that the clauses state, if they state one and nothing else.
    /// Parsing is loose: what makes it safe is that writing the result must give the clauses back.
    pub fn read(form: Form, target: &Target, clauses: &[Clause]) -> Option<Structure<Body>> {
        let classes = target.classes(clauses);
        let distinct: indexmap::IndexSet<&Term> = classes.iter().collect();
        if classes.len() == 1 || distinct.len() < classes.len() {
            return None;
        }
        let structure = Reader { target, clauses, classes: &classes }.structure(form)?;
        (normal(&structure.clauses(target, &classes)) == normal(clauses)).then_some(structure)
    }
}
