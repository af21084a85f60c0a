//! Unifying, comparing, building and taking apart terms.

use super::{Builtin, Position, Retry, Shortcut, det, inlined, nondet};
use crate::machine::{Engine, Halt, Solved};
use crate::store::{Cell, atom};

pub(super) const BUILTINS: &[Builtin] = &[
    inlined("=", 2, Shortcut::Unify, |e, a| e.unify(a[0], a[1])),
    inlined("\\=", 2, Shortcut::Identity(false), |e, a| Ok(!e.can_unify(a[0], a[1])?)),
    inlined("==", 2, Shortcut::Identity(true), |e, a| Ok(e.compare(a[0], a[1])?.is_eq())),
    inlined("\\==", 2, Shortcut::Identity(false), |e, a| Ok(e.compare(a[0], a[1])?.is_ne())),
    inlined("@<", 2, Shortcut::Test, |e, a| Ok(e.compare(a[0], a[1])?.is_lt())),
    inlined("@>", 2, Shortcut::Test, |e, a| Ok(e.compare(a[0], a[1])?.is_gt())),
    inlined("@=<", 2, Shortcut::Test, |e, a| Ok(e.compare(a[0], a[1])?.is_le())),
    inlined("@>=", 2, Shortcut::Test, |e, a| Ok(e.compare(a[0], a[1])?.is_ge())),
    det("=@=", 2, |e, a| Ok(e.pack(a[0])? == e.pack(a[1])?)),
    det("\\=@=", 2, |e, a| Ok(e.pack(a[0])? != e.pack(a[1])?)),
    det("compare", 3, compare),
    det("unify_with_occurs_check", 2, unify_with_occurs_check),
    det("subsumes_term", 2, subsumes_term),
    det("functor", 3, functor),
    nondet("arg", 3, arg),
    det("=..", 2, univ),
    det("copy_term", 2, copy_term),
    det("duplicate_term", 2, copy_term),
    det("term_variables", 2, |e, a| {
        let vars = e.term_vars(a[0])?;
        e.unify_list(a[1], vars.into_iter().collect())
    }),
    det("numbervars", 3, numbervars),
];

fn compare(e: &mut Engine, a: &[Cell]) -> Solved {
    const ORDERS: [Cell; 3] = [atom("<"), atom("="), atom(">")];
    if !a[0].is_ref() && !ORDERS.contains(&a[0]) {
        return Err(if a[0].is_atom() {
            e.domain_error("order", a[0])
        } else {
            e.expected("atom", a[0])
        });
    }
    let order = e.compare(a[1], a[2])?;
    Ok(e.unify_atomic(a[0], ORDERS[(order as i8 + 1) as usize]))
}

fn unify_with_occurs_check(e: &mut Engine, a: &[Cell]) -> Solved {
    let mut pending = vec![(a[0], a[1])];
    while let Some((left, right)) = pending.pop() {
        let (left, right) = (e.heap.deref(left), e.heap.deref(right));
        if left.is_compound() && right.is_compound() && e.heap.same_functor(left, right) {
            e.work(left.arity())?;
            e.ensure_room(size_of_val(&pending[..]))?;
            pending.extend(
                (0..left.arity()).rev().map(|at| (e.heap.arg(left, at), e.heap.arg(right, at))),
            );
            continue;
        }
        let (var, term) = if left.is_ref() { (left, right) } else { (right, left) };
        let occurs = var.is_ref() && term.is_compound() && !e.all_vars(term, |v| v != var)?;
        if occurs || !e.unify(var, term)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn subsumes_term(e: &mut Engine, a: &[Cell]) -> Solved {
    let (mark, vars) = (e.heap.mark(), e.term_vars(a[1])?);
    let unified = unify_with_occurs_check(e, a)?;
    let images: indexmap::IndexSet<Cell> = vars.iter().map(|&var| e.heap.deref(var)).collect();
    e.heap.restore(mark);
    Ok(unified && images.len() == vars.len() && images.iter().all(|image| image.is_ref()))
}

/// Refuses what cannot be the name of a term with so many arguments.
fn check_name(e: &mut Engine, name: Cell, arity: usize) -> Result<(), Halt> {
    if name.is_ref() || name.is_compound() {
        Err(e.expected("atomic", name))
    } else if arity > 0 && !name.is_atom() {
        Err(e.expected("atom", name))
    } else if arity > Cell::MAX_ARITY {
        Err(e.representation_error("max_arity"))
    } else {
        Ok(())
    }
}

fn functor(e: &mut Engine, a: &[Cell]) -> Solved {
    if !a[0].is_ref() {
        let (name, arity) =
            if a[0].is_compound() { (e.heap.name(a[0]), a[0].arity()) } else { (a[0], 0) };
        return Ok(e.unify_atomic(a[1], name) && e.unify_count(a[2], arity));
    }
    let arity = usize::try_from(e.integer(a[2])?)
        .map_err(|_| e.domain_error("not_less_than_zero", a[2]))?;
    check_name(e, a[1], arity)?;
    e.allot(arity)?;
    let term = if arity == 0 { a[1] } else { e.heap.open(a[1], arity) };
    for _ in 0..arity {
        e.heap.new_var();
    }
    e.unify(a[0], term)
}

fn arg(e: &mut Engine, a: &[Cell], [next, _]: &mut Position) -> Result<Retry, Halt> {
    if !a[1].is_compound() {
        return Err(e.expected("compound", a[1]));
    }
    let arity = a[1].arity();
    if let Some(place) = e.optional_integer(a[0])? {
        if place < 0 {
            return Err(e.domain_error("not_less_than_zero", a[0]));
        }
        let exists = (1..=arity as i64).contains(&place);
        return Ok(Retry::Last(exists && e.unify(a[2], e.heap.arg(a[1], place as usize - 1))?));
    }
    *next += 1;
    e.work(1)?;
    let place = *next as usize;
    let found = e.unify_count(a[0], place) && e.unify(a[2], e.heap.arg(a[1], place - 1))?;
    Ok(Retry::new(found, place < arity))
}

fn univ(e: &mut Engine, a: &[Cell]) -> Solved {
    if a[0].is_ref() {
        let items = e.items(a[1])?;
        let Some((&name, args)) = items.split_first() else {
            return Err(e.domain_error("non_empty_list", a[1]));
        };
        check_name(e, name, args.len())?;
        let term = e.heap.compound(name, args);
        return e.unify(a[0], term);
    }
    e.check_list_or_partial(a[1])?;
    let items = match a[0].is_compound() {
        true => [&[e.heap.name(a[0])], e.heap.args(a[0])].concat(),
        false => vec![a[0]],
    };
    e.unify_list(a[1], items)
}

fn copy_term(e: &mut Engine, a: &[Cell]) -> Solved {
    let packed = e.pack(a[0])?;
    let copy = e.unpack(&packed);
    e.unify(a[1], copy)
}

fn numbervars(e: &mut Engine, a: &[Cell]) -> Solved {
    let mut next = e.integer(a[1])?;
    let cell =
        |e: &mut Engine, n| Cell::int(n).ok_or_else(|| e.representation_error("tagged_integer"));
    for var in e.term_vars(a[0])? {
        let number = cell(e, next)?;
        let name = e.heap.compound(atom("$VAR"), &[number]);
        e.heap.bind(var, name);
        next += 1;
    }
    let end = cell(e, next)?;
    Ok(e.unify_atomic(a[2], end))
}
