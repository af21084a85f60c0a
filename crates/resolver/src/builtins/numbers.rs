//! Arithmetic predicates.

use super::{Builtin, Position, Retry, Shortcut, det, inlined, nondet};
use crate::arithmetic::Number;
use crate::machine::{Engine, Halt, Solved};
use crate::store::{Cell, Kind, atom};

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;

const fn comparison<const ACCEPT: u8>(name: &'static str) -> Builtin {
    inlined(name, 2, Shortcut::Compare(ACCEPT), |e, a| {
        Ok(match e.evaluate(a[0])?.compare(&e.evaluate(a[1])?) {
            Some(order) => ACCEPT >> (order as i8 + 1) & 1 != 0,
            None => ACCEPT == LESS | GREATER,
        })
    })
}

pub(super) const BUILTINS: &[Builtin] = &[
    inlined("is", 2, Shortcut::Is, |e, a| is(e, a[0], a[1])),
    comparison::<LESS>("<"),
    comparison::<EQUAL>("=:="),
    comparison::<GREATER>(">"),
    comparison::<{ LESS | EQUAL }>("=<"),
    comparison::<{ GREATER | EQUAL }>(">="),
    comparison::<{ LESS | GREATER }>("=\\="),
    det("succ", 2, succ),
    det("plus", 3, plus),
    nondet("between", 3, between),
];

fn is(e: &mut Engine, result: Cell, expression: Cell) -> Solved {
    let value = e.evaluate(expression)?;
    let value = e.number_cell(value);
    Ok(e.unify_atomic(result, value))
}

/// `result is left op right`.
fn compute(e: &mut Engine, result: Cell, left: Cell, op: &str, right: Cell) -> Solved {
    let expression = e.heap.compound(atom(op), &[left, right]);
    is(e, result, expression)
}

fn succ(e: &mut Engine, a: &[Cell]) -> Solved {
    if !a[1].is_ref() {
        e.natural(a[1])?;
    }
    if a[0].is_ref() {
        return Ok(e.natural(a[1])? > 0 && compute(e, a[0], a[1], "-", Cell::count(1))?);
    }
    match i64::try_from(e.natural(a[0])? + 1).ok().and_then(Cell::int) {
        Some(next) => Ok(e.unify_atomic(a[1], next)),
        None => compute(e, a[1], a[0], "+", Cell::count(1)),
    }
}

fn plus(e: &mut Engine, a: &[Cell]) -> Solved {
    if let Some(&other) =
        a.iter().find(|c| !matches!(c.kind(), Kind::Var | Kind::Integer | Kind::Float))
    {
        return Err(e.expected("integer", other));
    }
    match (a[0].is_ref(), a[1].is_ref()) {
        (true, _) => compute(e, a[0], a[2], "-", a[1]),
        (_, true) => compute(e, a[1], a[2], "-", a[0]),
        _ => compute(e, a[2], a[0], "+", a[1]),
    }
}

fn between(e: &mut Engine, a: &[Cell], [offset, _]: &mut Position) -> Result<Retry, Halt> {
    let low = e.integer(a[0])?;
    let endless = a[1] == const { atom("inf") } || a[1] == const { atom("infinite") };
    let high = if endless { i64::MAX } else { e.integer(a[1])? };
    if e.optional_integer(a[2])?.is_some() {
        let within = e.compare(a[0], a[2])?.is_le() && (endless || e.compare(a[2], a[1])?.is_le());
        return Ok(Retry::Last(within));
    }
    let Some(value) =
        low.checked_add_unsigned(*offset).filter(|v| ![i64::MIN, i64::MAX].contains(v))
    else {
        return Err(e.representation_error("int64_t"));
    };
    *offset += 1;
    let cell = Cell::int(value).unwrap_or_else(|| e.number_cell(Number::Int(value)));
    Ok(Retry::new(value <= high && e.unify_atomic(a[2], cell), value < high))
}
