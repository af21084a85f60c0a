//! The four forms of model, over conditions of any kind, and what each says of an example.

mod format_1;
mod read;
mod write;

use std::convert::Infallible;

use rayon::prelude::*;
use smallvec::SmallVec;

pub use read::term_number;
pub use write::{Body, Target, number_term};

use crate::{Forecast, Form, Label, Labels, first_greatest, rounded};

/// A model whose conditions are of type `C`.
#[derive(Clone, Debug, PartialEq)]
pub enum Structure<C> {
    /// An ordered list of rules.
    Rules(Rules<C>),
    /// Points for each condition that holds.
    Scorecard(Sum<Item<C>>),
    /// One decision tree.
    Tree(Tree<C, Verdict>),
    /// Points from each of many trees.
    Boosted(Sum<Tree<C, f64>>),
}

/// What a rule or a leaf says.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// The class or number.
    pub label: Label,
    /// The training examples that it decides, as [`Labels::counts`] gives them.
    pub counts: Vec<u64>,
}

/// The first rule that applies decides.
#[derive(Clone, Debug, PartialEq)]
pub struct Rules<C> {
    /// The rules, in order.
    pub rules: Vec<(Guard<C>, Verdict)>,
    /// What is said if none applies.
    pub otherwise: Verdict,
    /// Lists of exceptions. A guard in one list can name only a later list.
    pub exceptions: Vec<Vec<Guard<C>>>,
}

/// When a rule or an exception applies.
#[derive(Clone, Debug, PartialEq)]
pub struct Guard<C> {
    /// What must hold.
    pub condition: C,
    /// The list of exceptions of which none may apply.
    pub unless: Option<usize>,
}

/// A binary decision tree with leaves of type `L`.
#[derive(Clone, Debug, PartialEq)]
pub enum Tree<C, L> {
    /// An end.
    Leaf(L),
    /// A condition, with the tree for where it holds and the tree for where it does not.
    Fork(C, Box<[Tree<C, L>; 2]>),
}

/// Scores that are sums of terms. The class with the greatest score wins, and of equals the first.
/// If there is only one score, it is the number predicted.
#[derive(Clone, Debug, PartialEq)]
pub struct Sum<T> {
    /// Where each score starts.
    pub base: Vec<f64>,
    /// Each term, after the score that it adds to.
    pub terms: Vec<(usize, T)>,
    /// The log-odds that one point is worth.
    pub unit: f64,
}

/// A line of a scorecard.
#[derive(Clone, Debug, PartialEq)]
pub struct Item<C> {
    /// What must hold.
    pub condition: C,
    /// What it adds.
    pub points: f64,
}

impl Verdict {
    /// The mean of these examples, or their commonest class when each counts by its weight.
    pub fn of(labels: &Labels, examples: &[usize], weights: &[f64]) -> Verdict {
        let counts = labels.counts(examples.iter().copied());
        let label = match labels {
            Labels::Classes { .. } => Label::Class(first_greatest(
                counts.iter().zip(weights).map(|(&count, weight)| count as f64 * weight),
            )),
            Labels::Numbers(numbers) => {
                let values = || examples.iter().map(|&example| numbers[example]);
                let count = examples.len().max(1) as f64;
                let mean = values().sum::<f64>() / count;
                let spread = values().map(|value| (value - mean).abs()).sum::<f64>() / count;
                Label::Number(rounded(mean, spread.max(mean.abs() * 1e-9), 3))
            }
        };
        Verdict { label, counts }
    }

    /// The examples that it decides.
    pub fn cover(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// Its label, with the class shares after one more example is spread evenly over the classes.
    pub fn forecast(&self) -> Forecast {
        let (prior, total) = (1.0 / self.counts.len() as f64, self.cover() as f64 + 1.0);
        let probabilities = match self.label {
            Label::Class(_) => self.counts.iter().map(|&n| (n as f64 + prior) / total).collect(),
            Label::Number(_) => SmallVec::new(),
        };
        Forecast { label: self.label, probabilities }
    }
}

impl<C> Rules<C> {
    /// Whether the guard's condition holds, and none of its exceptions applies.
    pub fn applies(&self, guard: &Guard<C>, holds: &impl Fn(&C) -> bool) -> bool {
        holds(&guard.condition)
            && !guard.unless.is_some_and(|list| {
                self.exceptions[list].iter().any(|exception| self.applies(exception, holds))
            })
    }

    /// The position of the rule that decides, if any does.
    pub fn deciding(&self, holds: &impl Fn(&C) -> bool) -> Option<usize> {
        self.rules.iter().position(|(guard, _)| self.applies(guard, holds))
    }

    /// The verdict of that rule, or the default.
    pub fn verdict(&self, rule: Option<usize>) -> &Verdict {
        rule.map_or(&self.otherwise, |rule| &self.rules[rule].1)
    }
}

impl<C, L> Tree<C, L> {
    /// The leaf that an example reaches.
    #[inline]
    pub fn leaf(&self, mut holds: impl FnMut(&C) -> bool) -> &L {
        let mut tree = self;
        loop {
            match tree {
                Tree::Leaf(leaf) => return leaf,
                Tree::Fork(condition, branches) => tree = &branches[usize::from(!holds(condition))],
            }
        }
    }

    fn try_map<'a, D, E>(
        &'a self,
        change: &mut impl FnMut(&'a C) -> Result<D, E>,
    ) -> Result<Tree<D, L>, E>
    where
        L: Clone,
    {
        Ok(match self {
            Tree::Leaf(leaf) => Tree::Leaf(leaf.clone()),
            Tree::Fork(condition, branches) => Tree::Fork(
                change(condition)?,
                Box::new([branches[0].try_map(change)?, branches[1].try_map(change)?]),
            ),
        })
    }
}

impl<T> Sum<T> {
    /// Each score, given what each term is worth. The base comes last, as in the saved clauses.
    pub fn scores(&self, worth: impl Fn(&T) -> f64) -> SmallVec<[f64; 4]> {
        let mut scores: SmallVec<[f64; 4]> = SmallVec::from_elem(0.0, self.base.len());
        self.terms.iter().for_each(|(score, term)| scores[*score] += worth(term));
        scores.iter_mut().zip(&self.base).for_each(|(score, base)| *score += base);
        scores
    }

    /// What these scores mean.
    pub fn forecast(&self, mut scores: SmallVec<[f64; 4]>) -> Forecast {
        if let [number] = scores[..] {
            return Forecast { label: Label::Number(number), probabilities: SmallVec::new() };
        }
        let class = first_greatest(scores.iter().copied());
        let greatest = scores[class];
        scores.iter_mut().for_each(|score| *score = libm::exp(self.unit * (*score - greatest)));
        let total: f64 = scores.iter().sum();
        scores.iter_mut().for_each(|odds| *odds /= total);
        Forecast { label: Label::Class(class), probabilities: scores }
    }

    fn try_map<'a, U, E>(
        &'a self,
        mut change: impl FnMut(&'a T) -> Result<U, E>,
    ) -> Result<Sum<U>, E> {
        let terms = self.terms.iter().map(|(score, term)| Ok((*score, change(term)?)));
        Ok(Sum {
            base: self.base.clone(),
            terms: terms.collect::<Result<_, E>>()?,
            unit: self.unit,
        })
    }
}

impl<C> Item<C> {
    /// What it adds for an example.
    #[inline]
    pub fn worth(&self, holds: &impl Fn(&C) -> bool) -> f64 {
        if holds(&self.condition) { self.points } else { 0.0 }
    }
}

impl<C> Structure<C> {
    /// Which of the four it is.
    pub fn form(&self) -> Form {
        match self {
            Structure::Rules(_) => Form::Rules,
            Structure::Scorecard(_) => Form::Scorecard,
            Structure::Tree(_) => Form::Tree,
            Structure::Boosted(_) => Form::Boosted,
        }
    }

    /// What it says of the example for which `holds` answers.
    pub fn forecast(&self, holds: impl Fn(&C) -> bool) -> Forecast {
        match self {
            Structure::Rules(rules) => rules.verdict(rules.deciding(&holds)).forecast(),
            Structure::Scorecard(card) => card.forecast(card.scores(|item| item.worth(&holds))),
            Structure::Tree(tree) => tree.leaf(holds).forecast(),
            Structure::Boosted(sum) => sum.forecast(sum.scores(|tree| *tree.leaf(&holds))),
        }
    }

    /// What it says of each of these examples.
    pub fn forecasts(
        &self,
        examples: &[usize],
        holds: impl Fn(&C, usize) -> bool + Sync,
    ) -> Vec<Forecast>
    where
        C: Sync,
    {
        let forecast = |&example: &usize| self.forecast(|condition| holds(condition, example));
        examples.par_iter().with_min_len(1024).map(forecast).collect()
    }

    /// The same model over other conditions, unless one cannot be changed.
    pub fn try_map<'a, D, E>(
        &'a self,
        mut change: impl FnMut(&'a C) -> Result<D, E>,
    ) -> Result<Structure<D>, E> {
        Ok(match self {
            Structure::Rules(Rules { rules, otherwise, exceptions }) => {
                let mut guard = |old: &'a Guard<C>| {
                    Ok(Guard { condition: change(&old.condition)?, unless: old.unless })
                };
                let rules = rules.iter().map(|(old, verdict)| Ok((guard(old)?, verdict.clone())));
                let rules = rules.collect::<Result<_, E>>()?;
                let lists = exceptions.iter().map(|list| list.iter().map(&mut guard).collect());
                let exceptions = lists.collect::<Result<_, E>>()?;
                Structure::Rules(Rules { rules, otherwise: otherwise.clone(), exceptions })
            }
            Structure::Scorecard(card) => Structure::Scorecard(card.try_map(|item| {
                Ok(Item { condition: change(&item.condition)?, points: item.points })
            })?),
            Structure::Tree(tree) => Structure::Tree(tree.try_map(&mut change)?),
            Structure::Boosted(sum) => {
                Structure::Boosted(sum.try_map(|tree| tree.try_map(&mut change))?)
            }
        })
    }

    /// The same model over other conditions.
    pub fn map<'a, D>(&'a self, mut change: impl FnMut(&'a C) -> D) -> Structure<D> {
        let Ok(changed) = self.try_map(|condition| Ok::<D, Infallible>(change(condition)));
        changed
    }

    /// Every condition, in the order in which it is written.
    pub fn conditions(&self) -> Vec<&C> {
        let mut conditions = Vec::new();
        self.map(|condition| conditions.push(condition));
        conditions
    }

    /// Gives each rule or leaf the [`Verdict::of`] the examples that it decides. One that decides
    /// none keeps its label.
    pub fn recount(
        &mut self,
        labels: &Labels,
        examples: &[usize],
        weights: &[f64],
        holds: impl Fn(&C, usize) -> bool + Sync,
    ) where
        C: Sync,
    {
        let renew = |verdict: &mut Verdict, decided: &[usize]| {
            let new = Verdict::of(labels, decided, weights);
            let label = if decided.is_empty() { verdict.label } else { new.label };
            *verdict = Verdict { label, ..new };
        };
        match self {
            Structure::Rules(rules) => {
                let mut decided = vec![Vec::new(); rules.rules.len() + 1];
                for &example in examples {
                    let rule = rules.deciding(&|condition| holds(condition, example));
                    decided[rule.unwrap_or(rules.rules.len())].push(example);
                }
                let verdicts = rules.rules.iter_mut().map(|(_, verdict)| verdict);
                let verdicts = verdicts.chain([&mut rules.otherwise]);
                verdicts.zip(decided).for_each(|(verdict, decided)| renew(verdict, &decided));
            }
            Structure::Tree(tree) => {
                let mut pending = vec![(tree, examples.to_vec())];
                while let Some((tree, reaching)) = pending.pop() {
                    match tree {
                        Tree::Leaf(verdict) => renew(verdict, &reaching),
                        Tree::Fork(condition, branches) => {
                            let (yes, no) = reaching.iter().partition(|&&e| holds(condition, e));
                            pending.extend(branches.iter_mut().zip([yes, no]));
                        }
                    }
                }
            }
            Structure::Scorecard(_) | Structure::Boosted(_) => {}
        }
    }
}
