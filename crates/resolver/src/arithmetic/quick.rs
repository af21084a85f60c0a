//! Arithmetic on numbers that fit in a cell. Whatever is not plain is left to the evaluator.

use std::cmp::Ordering;

use crate::store::{Cell, Tag};

/// An operation that compiled code does itself. Those with one operand ignore the second.
#[derive(Clone, Copy)]
pub(crate) enum QuickOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Quotient,
    Modulo,
    Min,
    Max,
    And,
    ShiftRight,
    Negate,
    Abs,
}

#[inline(always)]
pub(crate) fn as_float(cell: Cell) -> Option<f64> {
    match cell.tag() {
        Tag::Float => Some(cell.as_float()),
        Tag::Int => Some(cell.as_int() as f64),
        _ => None,
    }
}

#[inline(always)]
pub(crate) fn quick_compare(left: Cell, right: Cell) -> Option<Ordering> {
    if left.is_int() && right.is_int() {
        return Some((left.0 as i64).cmp(&(right.0 as i64)));
    }
    as_float(left)?.partial_cmp(&as_float(right)?)
}

impl QuickOp {
    pub fn named(name: &str, arity: usize) -> Option<QuickOp> {
        Some(match (name, arity) {
            ("+", 2) => QuickOp::Add,
            ("-", 2) => QuickOp::Subtract,
            ("*", 2) => QuickOp::Multiply,
            ("/", 2) => QuickOp::Divide,
            ("//", 2) => QuickOp::Quotient,
            ("mod", 2) => QuickOp::Modulo,
            ("min", 2) => QuickOp::Min,
            ("max", 2) => QuickOp::Max,
            ("/\\", 2) => QuickOp::And,
            (">>", 2) => QuickOp::ShiftRight,
            ("-", 1) => QuickOp::Negate,
            ("abs", 1) => QuickOp::Abs,
            _ => return None,
        })
    }

    /// The result, or [`Cell::NONE`].
    #[inline(always)]
    pub fn apply(self, left: Cell, right: Cell) -> Cell {
        let result = if left.is_int() && right.is_int() {
            self.on_integers(left.as_int(), right.as_int()).and_then(Cell::int)
        } else {
            self.on_floats(left, right)
        };
        result.unwrap_or(Cell::NONE)
    }

    /// The operands have 61 bits, so only a product can overflow.
    #[inline(always)]
    fn on_integers(self, a: i64, b: i64) -> Option<i64> {
        match self {
            QuickOp::Add => Some(a + b),
            QuickOp::Subtract => Some(a - b),
            QuickOp::Multiply => a.checked_mul(b),
            QuickOp::Divide => (a.checked_rem(b)? == 0).then(|| a / b),
            QuickOp::Quotient => a.checked_div(b),
            QuickOp::Modulo => (b > 0).then(|| a.rem_euclid(b)),
            QuickOp::Min => Some(a.min(b)),
            QuickOp::Max => Some(a.max(b)),
            QuickOp::And => Some(a & b),
            QuickOp::ShiftRight => (0..64).contains(&b).then(|| a >> b),
            QuickOp::Negate => Some(-a),
            QuickOp::Abs => Some(a.abs()),
        }
    }

    /// No cell holds an infinity or a NaN, so errors fall through to the evaluator.
    #[inline(never)]
    fn on_floats(self, left: Cell, right: Cell) -> Option<Cell> {
        let (a, b) = (as_float(left)?, as_float(right)?);
        Cell::float(match self {
            QuickOp::Add => a + b,
            QuickOp::Subtract => a - b,
            QuickOp::Multiply => a * b,
            QuickOp::Divide => a / b,
            QuickOp::Negate => -a,
            QuickOp::Abs => a.abs(),
            _ => return None,
        })
    }
}
