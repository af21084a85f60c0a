//! The examples in order of a numeric variable, so that one pass tries every threshold on it.

use std::ops::ControlFlow;

use ulearn_resolver::Value;
use ulearn_syntax::{Term, Var};

use crate::body::{Body, Source};
use crate::plan::Plan;
use crate::worker::Worker;

/// Which of a variable's values in an example decides whether it passes a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extreme {
    /// The greatest, for `X >= Threshold`.
    Greatest,
    /// The least, for `X =< Threshold`.
    Least,
}

/// An example and its extreme value.
#[derive(Clone, Copy, Debug)]
pub struct Ranked {
    /// The example's number.
    pub example: usize,
    /// The number as it is written.
    pub value: Value,
    /// The number, negated if the least is wanted, so that greater is always more extreme.
    pub key: f64,
}

/// A term's value as a float, if it is a number.
pub fn number(term: &Term) -> Option<f64> {
    match term {
        Term::Int(int) => Some(*int as f64),
        Term::Big(big) => Some(big.to_f64().value()),
        Term::Float(float) => Some(*float).filter(|float| !float.is_nan()),
        _ => None,
    }
}

impl<'a> Worker<'a> {
    /// Every example in which `var` takes a number, most extreme first. Only the part that holds
    /// the variable is taken into account. Empty if the variable is not in the body.
    pub fn ranking(&mut self, body: &Body, var: Var, extreme: Extreme) -> &'a [Ranked] {
        let Some(source) = body.source(var) else { return &[] };
        let rankings = &self.cache.rankings;
        &rankings[rankings.intern(&(source, extreme), || self.rank(source, extreme))]
    }

    fn rank(&mut self, source: Source, extreme: Extreme) -> Box<[Ranked]> {
        let coverage = self.coverage;
        let mut best: Vec<Option<Ranked>> = vec![None; coverage.examples.len()];
        let mut offer = |example: usize, value: Value| {
            let is_atomic = value != Value::NONE && !value.is_compound();
            if let Some(number) = is_atomic.then(|| number(&coverage.values.term(value))).flatten()
            {
                let key = if extreme == Extreme::Greatest { number } else { -number };
                if best[example].is_none_or(|best| key > best.key) {
                    best[example] = Some(Ranked { example, value, key });
                }
            }
        };
        match source {
            Source::Column(column) => self
                .column_values(column)
                .enumerate()
                .for_each(|(example, value)| offer(example, value)),
            Source::Slot(part, slot) => {
                let (part, mut plan) = (&self.cache.parts[part.0], Plan::default());
                self.prepare(part, &mut plan);
                for example in 0..coverage.examples.len() {
                    self.solve(part, &mut plan, example, Some(slot), |value| {
                        offer(example, value);
                        ControlFlow::Continue(())
                    });
                }
            }
        }
        let mut ranking: Box<[Ranked]> = best.into_iter().flatten().collect();
        ranking.sort_unstable_by(|a, b| b.key.total_cmp(&a.key).then(a.example.cmp(&b.example)));
        self.cache.grow(size_of_val(&*ranking));
        ranking
    }
}
