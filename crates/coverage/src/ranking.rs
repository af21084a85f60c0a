//! The examples in order of a variable, so that one pass tries every threshold on it.

use std::cmp::Ordering;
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

/// What a comparison can put in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scale {
    /// Numbers, by value.
    Numbers,
    /// All ground terms, in the standard order.
    Terms,
}

/// An example and its extreme value.
#[derive(Clone, Copy, Debug)]
pub struct Ranked {
    /// The example's number.
    pub example: usize,
    /// The value as it is written.
    pub value: Value,
    /// The same for neighbours that no threshold can part.
    pub level: u32,
}

/// Every whole number below this is a float.
const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// A value's place on a scale: the nearest float, and the term itself where that does not decide.
#[derive(Clone, PartialEq, PartialOrd)]
struct Key(f64, Option<Term>);

impl Key {
    fn of(term: Term, scale: Scale) -> Option<Key> {
        match number(&term) {
            Some(number) => Some(Key(number, (number.abs() >= EXACT).then_some(term))),
            None => (scale == Scale::Terms).then_some(Key(f64::INFINITY, Some(term))),
        }
    }

    /// `Less` if this one is the more extreme.
    fn order(&self, other: &Key, extreme: Extreme) -> Ordering {
        let rising = self.partial_cmp(other).expect("no key is NaN");
        if extreme == Extreme::Least { rising } else { rising.reverse() }
    }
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
    /// Every example in which `var` takes a value on the scale, most extreme first. Only the part
    /// that holds the variable is taken into account. Empty if the variable is not in the body.
    pub fn ranking(
        &mut self,
        body: &Body,
        var: Var,
        extreme: Extreme,
        scale: Scale,
    ) -> &'a [Ranked] {
        let Some(source) = body.source(var) else { return &[] };
        let rankings = &self.cache.rankings;
        &rankings[rankings.intern(&(source, extreme, scale), || self.rank(source, extreme, scale))]
    }

    fn rank(&mut self, source: Source, extreme: Extreme, scale: Scale) -> Box<[Ranked]> {
        let coverage = self.coverage;
        let mut best: Vec<Option<(Key, usize, Value)>> = vec![None; coverage.examples.len()];
        let mut offer = |example: usize, value: Value| {
            if value != Value::NONE
                && (scale == Scale::Terms || !value.is_compound())
                && let Some(key) = Key::of(coverage.values.term(value), scale)
                && best[example].as_ref().is_none_or(|best| key.order(&best.0, extreme).is_lt())
            {
                best[example] = Some((key, example, value));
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
                for example in
                    (0..coverage.examples.len()).take_while(|_| !coverage.cancel.is_requested())
                {
                    self.solve(part, &mut plan, example, Some(slot), |value| {
                        offer(example, value);
                        ControlFlow::Continue(())
                    });
                }
            }
        }
        let mut best: Vec<_> = best.into_iter().flatten().collect();
        best.sort_unstable_by(|a, b| a.0.order(&b.0, extreme).then(a.1.cmp(&b.1)));
        let levels = (0..).zip(best.chunk_by(|a, b| a.0 == b.0));
        let ranking: Box<[Ranked]> = levels
            .flat_map(|(level, tied)| {
                tied.iter().map(move |&(_, example, value)| Ranked { example, value, level })
            })
            .collect();
        self.cache.grow(size_of_val(&*ranking));
        ranking
    }
}
