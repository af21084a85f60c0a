//! Reading terms from text, operators, and grammar bodies.

use ulearn_syntax::{MAX_PRIORITY, OpKind, Operators, Term, read_term};

use super::arguments::TextForm;
use super::output::Style;
use super::{Builtin, det};
use crate::machine::{Engine, Halt, Solved};
use crate::program::translate_body;
use crate::store::{Cell, atom};

pub(super) const BUILTINS: &[Builtin] = &[
    det("term_to_atom", 2, |e, a| term_text(e, a, TextForm::Atom)),
    det("term_string", 2, |e, a| term_text(e, a, TextForm::String)),
    det("read_term_from_atom", 3, |e, a| {
        let (term, _) = read(e, a[0])?;
        e.unify(a[1], term)
    }),
    det("atom_to_term", 3, |e, a| {
        let (term, bindings) = read(e, a[0])?;
        Ok(e.unify(a[1], term)? && e.unify_list(a[2], bindings)?)
    }),
    det("op", 3, op),
    det("$operators", 4, operators),
    det("$grammar", 4, grammar),
];

impl Engine<'_> {
    pub(super) fn operators(&self) -> &Operators {
        let own = self.scratch.side.as_ref().and_then(|side| side.operators.as_ref());
        own.or(self.base.operators.as_ref()).unwrap_or_else(|| Operators::standard())
    }
}

/// The term that a text spells, and `Name = Variable` for each named variable in it.
fn read(e: &mut Engine, text: Cell) -> Result<(Cell, Vec<Cell>), Halt> {
    let text = e.text(text)?;
    let longest_number = text.split(|c: char| !c.is_ascii_alphanumeric()).map(str::len).max();
    e.work((longest_number.unwrap_or(0) / 20).saturating_pow(2))?;
    e.ensure_room(64 * text.len())?;
    let read = read_term(&text, e.operators());
    let read = read.map_err(|error| e.error("syntax_error", &[&error.message], None))?;
    let mut vars = Vec::new();
    let term = e.import_with(&read.term, &mut vars);
    let named = read.names.iter().zip(vars).filter(|(name, _)| name.as_str() != "_");
    let binding = |(name, var): (&ulearn_syntax::Atom, Cell)| {
        let name = e.atom(name.as_str());
        e.heap.compound(atom("="), &[name, var])
    };
    Ok((term, named.map(binding).collect()))
}

fn term_text(e: &mut Engine, a: &[Cell], form: TextForm) -> Solved {
    if a[1].is_ref() {
        let text = e.written(a[0], Style::QUOTED)?;
        return e.unify_text(a[1], &text, form);
    }
    let (term, _) = read(e, a[1])?;
    e.unify(a[0], term)
}

fn priority(e: &mut Engine, cell: Cell, least: u16) -> Result<u16, Halt> {
    let priority = u16::try_from(e.integer(cell)?).ok();
    let priority = priority.filter(|priority| (least..=MAX_PRIORITY).contains(priority));
    priority.ok_or_else(|| e.domain_error("operator_priority", cell))
}

fn kind(e: &mut Engine, cell: Cell) -> Result<OpKind, Halt> {
    let kind = OpKind::from_name(&e.atomic_text(cell)?);
    kind.ok_or_else(|| e.domain_error("operator_specifier", cell))
}

/// Within a proof, an operator lasts to the proof's end.
fn op(e: &mut Engine, a: &[Cell]) -> Solved {
    let (priority, kind) = (priority(e, a[0], 0)?, kind(e, a[1])?);
    e.note_side_effect();
    for name in if a[2].is_compound() { e.items(a[2])? } else { vec![a[2]] } {
        if !name.is_atom() {
            return Err(e.expected("atom", name));
        }
        let own = e.side().operators.take();
        let mut operators = own.unwrap_or_else(|| e.operators().clone());
        let defined = operators.define(priority, kind, e.name(name));
        e.side().operators = Some(operators);
        e.side().bytes += 64;
        let action = if name == atom(",") { "modify" } else { "create" };
        defined.map_err(|_| e.error("permission_error", &[action, "operator"], Some(name)))?;
    }
    Ok(true)
}

/// Checks the arguments of `current_op/3`, and lists `op(Priority, Kind, Name)` for every operator.
fn operators(e: &mut Engine, a: &[Cell]) -> Solved {
    if !a[0].is_ref() {
        priority(e, a[0], 1)?;
    }
    if !a[1].is_ref() {
        kind(e, a[1])?;
        // The list is paid for as if nothing had been checked.
        e.renew_allowance();
    }
    if !a[2].is_ref() && !a[2].is_atom() {
        return Err(e.expected("atom", a[2]));
    }
    let terms = e.operators().iter().map(|(name, op)| {
        let args =
            [Term::Int(op.priority.into()), Term::atom(op.kind.name()), Term::Atom(name.clone())];
        Term::compound("op", args)
    });
    let terms: Vec<Term> = terms.collect();
    e.allot(terms.len())?;
    let list = e.import_with(&Term::list(terms), &mut Vec::new());
    e.unify(a[3], list)
}

/// `'$grammar'(Body, Before, After, Goal)` translates the body of a grammar rule.
fn grammar(e: &mut Engine, a: &[Cell]) -> Solved {
    if a[0].is_ref() {
        return Err(e.instantiation_error());
    }
    let (body, mut vars) = e.paid_export(a[0])?;
    let [before, after] = [0, 1].map(|offset| Term::var(vars.len() as u32 + offset));
    vars.extend([a[1], a[2]]);
    let goal = translate_body(&body, &before, &after).map_err(|_| e.expected("callable", a[0]))?;
    let goal = e.import_with(&goal, &mut vars);
    e.unify(a[3], goal)
}
