//! Parts that only compare a column with a number, which are decided 64 examples at a time.

use std::cmp::Ordering;

use ulearn_resolver::Value;

use crate::call::Call;
use crate::engine::Coverage;
use crate::part::{Op, Operand, Part, Verdict, Verdicts};
use crate::worker::Worker;

/// A column's values for 64 examples.
pub(crate) struct Numbers {
    /// NaN stands for anything but a small number.
    values: [f64; 64],
    integers: u64,
}

impl Numbers {
    fn new(own: &[Value]) -> Numbers {
        let mut numbers = Numbers { values: [f64::NAN; 64], integers: 0 };
        for (bit, value) in own.iter().enumerate() {
            let (number, is_integer) = value.small_number().unwrap_or((f64::NAN, false));
            numbers.values[bit] = number;
            numbers.integers |= u64::from(is_integer) << bit;
        }
        numbers
    }

    #[inline]
    fn those(&self, passes: impl Fn(f64) -> bool) -> u64 {
        self.values.iter().rfold(0, |bits, &value| bits << 1 | u64::from(passes(value)))
    }
}

/// What is known of such a part before any example is seen.
pub(crate) struct Threshold {
    column: u32,
    constant: f64,
    /// For a value below the constant and one above it, the verdict on a float and on an integer.
    verdicts: [[Option<Verdict>; 2]; 2],
}

impl Threshold {
    pub fn new(coverage: &Coverage, ops: &[Op]) -> Option<Box<Threshold>> {
        let [Op { call, operands, .. }] = ops else { return None };
        let Call::Resolved { courses: Some(courses), .. } = &coverage.calls[*call] else {
            return None;
        };
        let (column, constant, is_first) = match operands[..] {
            [Operand::Column(column), Operand::Constant(constant)] => (column, constant, true),
            [Operand::Constant(constant), Operand::Column(column)] => (column, constant, false),
            _ => return None,
        };
        let (constant, is_whole) = constant.small_number()?;
        let verdict = |order: Ordering, is_integer| match is_first {
            true => courses.verdict(order, [is_integer, is_whole], coverage.least_budget),
            false => {
                courses.verdict(order.reverse(), [is_whole, is_integer], coverage.least_budget)
            }
        };
        let verdicts = [Ordering::Less, Ordering::Greater]
            .map(|order| [false, true].map(|it| verdict(order, it)));
        Some(Box::new(Threshold { column, constant, verdicts }))
    }
}

impl Worker<'_> {
    /// Records and gives the verdicts on a word of examples that a threshold settles, if the part is one.
    #[inline]
    pub(crate) fn compare(&self, part: &Part, word: u32) -> Verdicts {
        let mut new = Verdicts::default();
        let Some(Threshold { column, constant, verdicts }) = part.threshold.as_deref() else {
            return new;
        };
        let numbers = &self.cache.columns[*column].numbers.get_or_init(|| {
            let values = Vec::from_iter(self.column_values(*column));
            self.cache.grow(size_of_val(&*values));
            values.chunks(64).map(Numbers::new).collect()
        })[word as usize];
        let sides = [numbers.those(|it| it < *constant), numbers.those(|it| it > *constant)];
        for (side, verdicts) in sides.into_iter().zip(verdicts) {
            for (kind, verdict) in [!numbers.integers, numbers.integers].into_iter().zip(verdicts) {
                new.known |= if verdict.is_some() { side & kind } else { 0 };
                new.proved |= if *verdict == Some(Verdict::Proved) { side & kind } else { 0 };
            }
        }
        part.record(word, new);
        new
    }
}
