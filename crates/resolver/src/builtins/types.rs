//! Type tests, Progol's included.

use super::{Builtin, Shortcut, det, inlined};
use crate::machine::{Engine, Solved};
use crate::store::{Cell, Kind};

const VAR: u8 = Kind::Var.bit();
const ATOM: u8 = Kind::Atom.bit();
const INTEGER: u8 = Kind::Integer.bit();
const FLOAT: u8 = Kind::Float.bit();
const NUMBER: u8 = INTEGER | FLOAT;
const STRING: u8 = Kind::String.bit();
const ATOMIC: u8 = ATOM | NUMBER | STRING;
const COMPOUND: u8 = Kind::Compound.bit();

fn is<const KINDS: u8>(_: &mut Engine, args: &[Cell]) -> Solved {
    Ok(args[0].kind().bit() & KINDS != 0)
}

const fn test<const KINDS: u8>(name: &'static str) -> Builtin {
    inlined(name, 1, Shortcut::Kind(KINDS), is::<KINDS>)
}

pub(super) const BUILTINS: &[Builtin] = &[
    test::<VAR>("var"),
    test::<{ !VAR }>("nonvar"),
    test::<ATOM>("atom"),
    test::<NUMBER>("number"),
    test::<INTEGER>("integer"),
    test::<FLOAT>("float"),
    test::<ATOMIC>("atomic"),
    test::<COMPOUND>("compound"),
    test::<{ ATOM | COMPOUND }>("callable"),
    det("string", 1, is::<STRING>),
    det("rational", 1, is::<INTEGER>),
    det("is_list", 1, |e, a| Ok(e.walk_list(a[0], |_| ())? == Cell::NIL)),
    inlined("ground", 1, Shortcut::Test, |e, a| e.all_vars(a[0], |_| false)),
    det("any", 1, |_, _| Ok(true)),
    det("int", 1, is::<INTEGER>),
    det("real", 1, is::<NUMBER>),
    det("constant", 1, is::<ATOMIC>),
    det("nat", 1, |e, a| Ok(a[0].kind() == Kind::Integer && e.integer(a[0])? >= 0)),
];
