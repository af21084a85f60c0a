//! Sorting, and the length of a list.

use super::{Builtin, Position, Retry, det, nondet};
use crate::machine::{Engine, Halt, Solved};
use crate::store::{Cell, atom};

pub(super) const BUILTINS: &[Builtin] = &[
    det("sort", 2, |e, a| sort(e, a[0], a[1], None, false, true)),
    det("msort", 2, |e, a| sort(e, a[0], a[1], None, false, false)),
    det("keysort", 2, keysort),
    det("sort", 4, sort_by),
    nondet("length", 2, length),
];

impl Engine<'_> {
    fn sort_key(&self, item: Cell, key: Option<usize>) -> Cell {
        key.map_or(item, |position| self.heap.arg(item, position))
    }

    /// A stable bottom-up merge sort, on whole items or on one argument of each. Each comparison is
    /// a unit of work, so the algorithm is part of the cost table.
    pub(super) fn sort_by_key(
        &mut self,
        items: &mut Vec<Cell>,
        key: Option<usize>,
        descending: bool,
    ) -> Result<(), Halt> {
        let (mut merged, mut width) = (Vec::with_capacity(items.len()), 1);
        while width < items.len() {
            for runs in items.chunks(2 * width) {
                let (mut left, mut right) = runs.split_at(width.min(runs.len()));
                while let ([a, others @ ..], [b, rest @ ..]) = (left, right) {
                    self.work(1)?;
                    let order = self.compare(self.sort_key(*a, key), self.sort_key(*b, key))?;
                    if if descending { order.is_lt() } else { order.is_gt() } {
                        merged.push(*b);
                        right = rest;
                    } else {
                        merged.push(*a);
                        left = others;
                    }
                }
                merged.extend(left.iter().chain(right));
            }
            std::mem::swap(items, &mut merged);
            merged.clear();
            width *= 2;
        }
        Ok(())
    }
}

fn sort(
    e: &mut Engine,
    list: Cell,
    result: Cell,
    key: Option<usize>,
    descending: bool,
    unique: bool,
) -> Solved {
    let mut items = e.items(list)?;
    if let Some(position) = key
        && let Some(&odd) =
            items.iter().find(|item| !item.is_compound() || item.arity() <= position)
    {
        return Err(e.expected("compound", odd));
    }
    e.sort_by_key(&mut items, key, descending)?;
    if unique {
        let mut kept: Vec<Cell> = Vec::with_capacity(items.len());
        for item in items {
            match kept.last() {
                Some(&last) if e.compare(e.sort_key(last, key), e.sort_key(item, key))?.is_eq() => {
                }
                _ => kept.push(item),
            }
        }
        items = kept;
    }
    e.unify_list(result, items)
}

fn keysort(e: &mut Engine, a: &[Cell]) -> Solved {
    let mut pairs = e.items(a[0])?;
    if let Some(&odd) = pairs.iter().find(|&&item| e.heap.matching::<2>(item, atom("-")).is_none())
    {
        return Err(e.expected("pair", odd));
    }
    e.sort_by_key(&mut pairs, Some(0), false)?;
    e.unify_list(a[1], pairs)
}

fn sort_by(e: &mut Engine, a: &[Cell]) -> Solved {
    let key = e.natural(a[0])?.checked_sub(1);
    let (descending, unique) = match e.atomic_text(a[1])?.as_str() {
        "@<" | "<" => (false, true),
        "@=<" | "=<" => (false, false),
        "@>" | ">" => (true, true),
        "@>=" | ">=" => (true, false),
        _ => return Err(e.domain_error("order", a[1])),
    };
    sort(e, a[2], a[3], key, descending, unique)
}

fn length(e: &mut Engine, a: &[Cell], [added, _]: &mut Position) -> Result<Retry, Halt> {
    let (wanted, mut known) = (e.optional_integer(a[1])?, 0);
    if wanted.is_some_and(|wanted| wanted < 0) {
        return Err(e.domain_error("not_less_than_zero", a[1]));
    }
    let end = e.walk_list(a[0], |_| known += 1)?;
    if end == Cell::NIL {
        return Ok(Retry::Last(e.unify_count(a[1], known)));
    } else if !end.is_ref() {
        return Err(e.expected("list", a[0]));
    }
    let length = wanted.map_or(known + *added as usize, |wanted| wanted as usize);
    *added += 1;
    let Some(missing) = length.checked_sub(known) else { return Ok(Retry::Last(false)) };
    e.allot(missing.saturating_mul(2))?;
    let first = e.heap.cells.len();
    let rest = e.heap.list((0..missing).map(|at| Cell::reference(first + 2 * at)), Cell::NIL);
    e.heap.bind(end, rest);
    Ok(Retry::new(e.unify_count(a[1], length), wanted.is_none() && end != a[1]))
}
