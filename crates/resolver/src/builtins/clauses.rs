//! Asserting, retracting and inspecting clauses. The rest is in `library/database.pl`.

use super::{Builtin, Position, Retry, det, nondet};
use crate::machine::{Engine, Halt, Solved, View};
use crate::store::{Cell, atom};
use crate::system::Functor;

pub(super) const BUILTINS: &[Builtin] = &[
    det("assert", 1, |e, a| assert(e, a[0], false).map(|_| true)),
    det("assertz", 1, |e, a| assert(e, a[0], false).map(|_| true)),
    det("asserta", 1, |e, a| assert(e, a[0], true).map(|_| true)),
    det("dynamic", 1, dynamic),
    det("$assert", 3, |e, a| {
        let number = assert(e, a[0], a[1] == atom("first"))?;
        Ok(e.unify_atomic(a[2], Cell::int(number).expect("clauses are few")))
    }),
    det("$parts", 3, |e, a| {
        let (head, body, _) = parts(e, a[0])?;
        Ok(e.unify(a[1], head)? && e.unify(a[2], body)?)
    }),
    det("$readable", 2, readable),
    det("$changeable", 1, |e, a| {
        let functor = functor_of(e, a[0])?;
        e.make_changeable(functor).map(|()| true)
    }),
    det("$indicator", 2, |e, a| {
        let functor = indicated(e, a[0])?;
        let head = most_general(e, functor)?;
        e.unify(a[1], head)
    }),
    nondet("$clause", 3, clause),
    det("$erase", 2, |e, a| {
        let (functor, number) = (functor_of(e, a[0])?, e.integer(a[1])?);
        e.make_changeable(functor)?;
        Ok(e.erase_clause(functor, number))
    }),
    det("$predicates", 2, predicates),
    det("$properties", 2, properties),
];

/// A term without any `Module:` before it.
fn unqualified(e: &mut Engine, mut term: Cell) -> Result<Cell, Halt> {
    while let Some([_, inner]) = e.heap.matching(term, atom(":")) {
        e.work(1)?;
        term = inner;
    }
    Ok(term)
}

fn functor_of(e: &mut Engine, head: Cell) -> Result<Functor, Halt> {
    match e.heap.view(head) {
        View::Callable(name, args) => Ok(Functor::new(name, args.len())),
        _ => Err(e.expected("callable", head)),
    }
}

fn most_general(e: &mut Engine, functor: Functor) -> Result<Cell, Halt> {
    e.allot(2 * functor.arity as usize)?;
    let args: Vec<Cell> = (0..functor.arity).map(|_| e.heap.new_var()).collect();
    Ok(e.heap.compound(functor.name, &args))
}

/// The head, body and predicate of a clause.
fn parts(e: &mut Engine, clause: Cell) -> Result<(Cell, Cell, Functor), Halt> {
    let clause = unqualified(e, clause)?;
    let [head, body] = e.heap.matching(clause, atom(":-")).unwrap_or([clause, atom("true")]);
    let head = unqualified(e, head)?;
    Ok((head, body, functor_of(e, head)?))
}

fn assert(e: &mut Engine, clause: Cell, first: bool) -> Result<i64, Halt> {
    let (head, body, functor) = parts(e, clause)?;
    let body = e.checked_body(body, true)?;
    e.make_changeable(functor)?;
    e.add_clause(functor, head, body, first)
}

/// The predicate `Name/Arity`, or the nonterminal `Name//Arity`.
fn indicated(e: &mut Engine, indicator: Cell) -> Result<Functor, Halt> {
    let indicator = unqualified(e, indicator)?;
    let forms = [("/", 0), ("//", 2)]
        .map(|(op, extra)| Some((e.heap.matching(indicator, atom(op))?, extra)));
    let Some(([name, count], extra)) = forms.into_iter().flatten().next() else {
        return Err(e.expected("predicate_indicator", indicator));
    };
    let (name, arity) = (unqualified(e, name)?, e.integer(count)?);
    match usize::try_from(arity) {
        _ if !name.is_atom() => Err(e.expected("atom", name)),
        Err(_) => Err(e.domain_error("not_less_than_zero", count)),
        Ok(arity) if arity > Cell::MAX_ARITY - extra => Err(e.representation_error("max_arity")),
        Ok(arity) => Ok(Functor::new(name, arity + extra)),
    }
}

fn dynamic(e: &mut Engine, a: &[Cell]) -> Solved {
    let mut pending = vec![a[0]];
    while let Some(part) = pending.pop() {
        e.work(1)?;
        e.ensure_room(size_of_val(&pending[..]))?;
        match e.heap.matching(part, atom(",")).or_else(|| e.heap.matching(part, Cell::CONS)) {
            Some([first, rest]) => pending.extend([rest, first]),
            None if part == Cell::NIL => {}
            None => {
                let functor = indicated(e, part)?;
                if e.is_system(functor) {
                    e.make_changeable(functor)?;
                }
                e.make_dynamic(functor);
            }
        }
    }
    Ok(true)
}

/// The checks of `clause/2`.
fn readable(e: &mut Engine, a: &[Cell]) -> Solved {
    let functor = functor_of(e, a[0])?;
    if matches!(e.heap.view(a[1]), View::Other) {
        return Err(e.expected("callable", a[1]));
    } else if e.is_system(functor) {
        let culprit = e.indicator(functor);
        return Err(e.error("permission_error", &["access", "private_procedure"], Some(culprit)));
    }
    Ok(true)
}

/// `'$clause'(Head, Body, Number)` costs what resolving with each matching clause would.
fn clause(e: &mut Engine, a: &[Cell], [time, next]: &mut Position) -> Result<Retry, Halt> {
    let functor = functor_of(e, a[0])?;
    if *time == 0 {
        *time = e.clock() + 1;
        match e.next_clause(functor, a[0], i64::MIN, *time - 1) {
            Some(first) => *next = first as u64,
            None => return Ok(Retry::Last(false)),
        }
    }
    let number = *next as i64;
    let following = e.next_clause(functor, a[0], number + 1, *time - 1);
    *next = following.unwrap_or(0) as u64;
    e.poll()?;
    e.renew_allowance();
    let (head, body, size) = e.load_clause(functor, number)?;
    // A clause that an index could have skipped must fail before any work is paid for.
    let clashes = (0..functor.arity as usize).any(|at| {
        let keys = [a[0], head].map(|term| e.heap.key(e.heap.arg(term, at)));
        keys[0] != keys[1] && !keys.contains(&Cell::ANY)
    });
    let matched = !clashes && e.unify(a[0], head)? && e.unify(a[1], body)?;
    if matched {
        e.renew_allowance();
        e.charge(1)?;
        e.work(size)?;
        e.unify_atomic(a[2], Cell::int(number).expect("clauses are few"));
    }
    Ok(Retry::new(matched, following.is_some()))
}

/// `'$predicates'(Pattern, List)` lists the user's predicates that `Name/Arity` may match.
fn predicates(e: &mut Engine, a: &[Cell]) -> Solved {
    let pattern = unqualified(e, a[0])?;
    let functors = match e.heap.matching(pattern, atom("/")) {
        Some([name, arity]) if name.is_atom() && arity.is_int() && arity.as_int() >= 0 => {
            let functor = indicated(e, pattern)?;
            Vec::from_iter(e.is_current(functor).then_some(functor))
        }
        Some([name, arity])
            if (name.is_ref() || name.is_atom()) && (arity.is_ref() || arity.is_int()) =>
        {
            e.user_predicates()
        }
        None if pattern.is_ref() => e.user_predicates(),
        _ => return Err(e.expected("predicate_indicator", pattern)),
    };
    let indicators = functors.into_iter().map(|functor| e.indicator(functor)).collect();
    e.unify_list(a[1], indicators)
}

/// `'$properties'(Head, List)`, for `predicate_property/2`.
fn properties(e: &mut Engine, a: &[Cell]) -> Solved {
    let (_, _, functor) = parts(e, a[0])?;
    let (count, dynamic) = (e.clause_count(functor), e.is_dynamic(functor));
    let names: &[&str] = match (e.is_system(functor), dynamic) {
        (true, _) => &["defined", "visible", "static", "built_in"],
        (_, true) => &["defined", "visible", "dynamic"],
        _ if count > 0 => &["defined", "visible", "static"],
        _ => &[],
    };
    let mut properties: Vec<Cell> = names.iter().map(|name| e.atom(name)).collect();
    if dynamic || count > 0 {
        let name = e.atom("number_of_clauses");
        properties.push(e.heap.compound(name, &[Cell::count(count)]));
    }
    e.unify_list(a[1], properties)
}
