//! Splitting a body into parts while it grows, a literal at a time.

use smallvec::SmallVec;
use ulearn_syntax::{Term, Var};

use crate::call::{Arg, Literal};
use crate::cover::Cover;
use crate::fingerprint::Fingerprint;
use crate::part::{Operand, Part, PartId, PartKey};
use crate::worker::Worker;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Binding {
    Column(u32),
    /// A slot of the part with this position in [`Body::parts`].
    Local {
        part: u32,
        slot: u32,
    },
}

/// Where a variable's values come from, named without reference to any clause.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Column(u32),
    Slot(PartId, u32),
}

/// The variables of a clause so far, and the part that each belongs to.
#[derive(Debug, Default)]
pub struct Body {
    bindings: SmallVec<[(Var, Binding); 12]>,
    /// Each part that has had local variables, with its number of slots.
    parts: SmallVec<[(PartId, u32); 4]>,
}

impl Clone for Body {
    fn clone(&self) -> Self {
        Body {
            bindings: SmallVec::from_slice(&self.bindings),
            parts: SmallVec::from_slice(&self.parts),
        }
    }

    #[inline]
    fn clone_from(&mut self, other: &Self) {
        self.bindings.clear();
        self.bindings.extend_from_slice(&other.bindings);
        self.parts.clear();
        self.parts.extend_from_slice(&other.parts);
    }
}

impl Body {
    #[inline]
    fn binding(&self, var: Var) -> Option<Binding> {
        self.bindings.iter().find(|(bound, _)| *bound == var).map(|&(_, binding)| binding)
    }

    pub(crate) fn source(&self, var: Var) -> Option<Source> {
        Some(match self.binding(var)? {
            Binding::Column(column) => Source::Column(column),
            Binding::Local { part, slot } => Source::Slot(self.parts[part as usize].0, slot),
        })
    }

    /// Whether the example alone decides all of the literal's variables. Such a literal rules out
    /// the same examples whatever else the clause holds.
    pub fn decides(&self, literal: &Literal) -> bool {
        literal.vars().all(|var| matches!(self.binding(var), Some(Binding::Column(_))))
    }

    /// The variables that adding `literal` would affect. A literal with none of them makes the same
    /// part after it as before.
    #[inline]
    pub fn affected_by<'a>(&'a self, literal: &'a Literal) -> impl Iterator<Item = Var> + 'a {
        literal.vars().flat_map(|var| {
            let binding = self.binding(var);
            let others =
                if let Some(Binding::Local { .. }) = binding { &self.bindings[..] } else { &[] };
            let in_its_part = others
                .iter()
                .filter(move |(_, other)| Some(other.part()) == binding.map(Binding::part));
            in_its_part.map(|&(var, _)| var).chain(binding.is_none().then_some(var))
        })
    }
}

impl Binding {
    #[inline]
    fn part(self) -> Option<u32> {
        match self {
            Binding::Local { part, .. } => Some(part),
            Binding::Column(_) => None,
        }
    }
}

/// How a literal attaches to a body.
struct Attachment {
    key: PartKey,
    /// The position of each linked part, and where its slots start in the new part.
    offsets: SmallVec<[(u32, u32); 4]>,
    /// The literal's new variables, which take the slots from `first_free` up.
    fresh: SmallVec<[Var; 6]>,
    first_free: u32,
}

impl Worker<'_> {
    /// The empty body of a clause with this head, and the examples of `among` that the head
    /// matches. Examples that are not ground match nothing.
    pub fn start(&self, head: &Term, among: &Cover) -> (Body, Cover) {
        let head = self.head(head);
        let bindings = head.columns.iter().map(|&(var, column)| (var, Binding::Column(column)));
        (Body { bindings: bindings.collect(), ..Body::default() }, among.within(&head.matches))
    }

    /// The part that `literal` would end. The longer clause covers those examples of the shorter
    /// one that this part covers.
    #[inline]
    pub fn part(&mut self, body: &Body, literal: &Literal) -> PartId {
        let mut print = Fingerprint::default();
        print.add(1, u64::from(literal.relation.0) + 1);
        for (place, arg) in literal.args.iter().enumerate() {
            match *arg {
                Arg::Constant(value) => print.add(2, value.bits()),
                Arg::Var(var) => match body.binding(var) {
                    Some(Binding::Column(column)) => print.add(3, column.into()),
                    Some(Binding::Local { part, slot }) => {
                        let id = body.parts[part as usize].0.0;
                        print.add(5 + u64::from(part), u64::from(id) << 32 | u64::from(slot));
                    }
                    None => {
                        let first = literal.args[..place].iter().position(|earlier| earlier == arg);
                        print.add(4, first.unwrap_or(place) as u64);
                    }
                },
            }
        }
        if !self.coverage.shortcuts.split {
            print.add(1, body.parts.last().map_or(0, |(last, _)| u64::from(last.0) + 1));
        }
        match self.scratch.parts.find(print.hash(), |known| known.0 == print) {
            Some(&(_, part)) => part,
            None => self.find_part(body, literal, print),
        }
    }

    #[inline(never)]
    fn find_part(&mut self, body: &Body, literal: &Literal, print: Fingerprint) -> PartId {
        let key = self.attach(body, literal).key;
        let part = PartId(self.cache.parts.intern(&key, || self.new_part(&key)));
        self.scratch.parts.insert_unique(print.hash(), (print, part), |known| known.0.hash());
        part
    }

    /// Adds `literal` to the end of `body`. `ends` is what [`Worker::part`] gave for the two.
    pub fn push(&mut self, body: &mut Body, literal: &Literal, ends: PartId) {
        let shortcuts = self.coverage.shortcuts;
        if shortcuts.split && body.decides(literal) {
            return;
        }
        let Part { ops, columns, .. } = &self.cache.parts[ends.0];
        if let ([op], true) = (&ops[..], shortcuts.split && shortcuts.columns)
            && let columns @ [_, ..] =
                &**columns.get_or_init(|| self.output_columns(op.relation, &op.operands))
        {
            let mut columns = columns.iter();
            for var in literal.vars() {
                if body.binding(var).is_none() {
                    body.bindings
                        .push((var, Binding::Column(*columns.next().expect("each has one"))));
                }
            }
            return;
        }
        let Attachment { offsets, fresh, first_free, .. } = self.attach(body, literal);
        let part = body.parts.len() as u32;
        for (_, binding) in &mut body.bindings {
            if let Binding::Local { part: old, slot } = *binding
                && let Some((_, offset)) = offsets.iter().find(|(linked, _)| *linked == old)
            {
                *binding = Binding::Local { part, slot: slot + offset };
            }
        }
        let locals =
            (first_free..).zip(&fresh).map(|(slot, &var)| (var, Binding::Local { part, slot }));
        body.bindings.extend(locals);
        body.parts.push((ends, first_free + fresh.len() as u32));
    }

    fn attach(&self, body: &Body, literal: &Literal) -> Attachment {
        let mut offsets: SmallVec<[(u32, u32); 4]> = SmallVec::new();
        if !self.coverage.shortcuts.split {
            offsets.extend(body.parts.len().checked_sub(1).map(|last| (last as u32, 0)));
        } else if !body.parts.is_empty() {
            for var in literal.vars() {
                if let Some(Binding::Local { part, .. }) = body.binding(var)
                    && let Err(position) = offsets.binary_search(&(part, 0))
                {
                    offsets.insert(position, (part, 0));
                }
            }
        }
        let (mut linked, mut first_free) = (SmallVec::new(), 0);
        for (position, offset) in &mut offsets {
            let (part, slots) = body.parts[*position as usize];
            linked.push(part);
            *offset = first_free;
            first_free += slots;
        }
        let mut fresh: SmallVec<[Var; 6]> = SmallVec::new();
        let mut operands = SmallVec::new();
        for arg in &literal.args {
            operands.push(match *arg {
                Arg::Constant(value) => Operand::Constant(value),
                Arg::Var(var) => match body.binding(var) {
                    Some(Binding::Column(column)) => Operand::Column(column),
                    Some(Binding::Local { part, slot }) => {
                        let linked = offsets.iter().find(|(linked, _)| *linked == part);
                        Operand::Slot(linked.expect("a literal links the parts it uses").1 + slot)
                    }
                    None => {
                        let number =
                            fresh.iter().position(|seen| *seen == var).unwrap_or_else(|| {
                                fresh.push(var);
                                fresh.len() - 1
                            });
                        Operand::Slot(first_free + number as u32)
                    }
                },
            });
        }
        let key = PartKey { linked, relation: literal.relation, operands };
        Attachment { key, offsets, fresh, first_free }
    }
}
