//! Control. The rest is in `library/control.pl`.

use super::{Builtin, Native, Retry, Shortcut, det, inlined, meta, nondet};
use crate::machine::Connective;

const fn connective(name: &'static str, arity: usize, connective: Connective) -> Builtin {
    Builtin { name, arity, native: Native::Connective(connective) }
}

const fn call(arity: usize) -> Builtin {
    meta("call", arity, |e, arity| e.call_with_arguments(arity))
}

pub(super) const BUILTINS: &[Builtin] = &[
    connective("true", 0, Connective::True),
    connective("!", 0, Connective::Cut),
    connective(",", 2, Connective::And),
    connective(";", 2, Connective::Or),
    connective("|", 2, Connective::Or),
    connective("->", 2, Connective::If),
    connective("*->", 2, Connective::SoftIf),
    connective("\\+", 1, Connective::Not),
    connective("not", 1, Connective::Not),
    connective("once", 1, Connective::Once),
    call(1),
    call(2),
    call(3),
    call(4),
    call(5),
    call(6),
    call(7),
    call(8),
    call(9),
    call(10),
    call(11),
    det("fail", 0, |_, _| Ok(false)),
    det("false", 0, |_, _| Ok(false)),
    det("otherwise", 0, |_, _| Ok(true)),
    nondet("repeat", 0, |_, _, _| Ok(Retry::More(true))),
    det("throw", 1, |e, a| {
        Err(if a[0].is_ref() { e.instantiation_error() } else { e.throw(a[0]) })
    }),
    meta("$call", 1, |e, _| e.call_goal(e.argument(0))),
    meta("$part", 1, |e, _| e.run_part(e.argument(0))),
    meta("$run", 2, |e, _| e.run_goal(e.argument(0), e.argument(1).as_int() as usize)),
    det("$height", 1, |e, a| Ok(e.unify_count(a[0], e.height()))),
    det("$barrier", 1, |e, a| {
        let height = e.push_barrier();
        Ok(e.unify_count(a[0], height))
    }),
    inlined("$exit_catch", 1, Shortcut::ExitCatch, |_, _| Ok(true)),
];
