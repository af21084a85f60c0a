//! Splitting a body into parts while it grows, a literal at a time.

use smallvec::SmallVec;
use ulearn_syntax::{Term, Var};

use crate::call::{Arg, Literal};
use crate::cover::Cover;
use crate::part::{Operand, PartId, PartKey};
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

/// The variables of a clause so far, and the part that each belongs to.
#[derive(Clone, Debug, Default)]
pub struct Body {
    bindings: SmallVec<[(Var, Binding); 12]>,
    /// Each part that has had local variables, with its number of slots.
    parts: SmallVec<[(PartId, u32); 4]>,
    /// Whether the latest literal made or extended the last of `parts`.
    grew_a_part: bool,
    /// How many variables there were before the latest literal.
    older: usize,
}

impl Body {
    #[inline]
    fn binding(&self, var: Var) -> Option<Binding> {
        self.bindings.iter().find(|(bound, _)| *bound == var).map(|&(_, binding)| binding)
    }

    /// Whether the variable occurs in the clause so far.
    #[inline]
    pub fn has(&self, var: Var) -> bool {
        self.binding(var).is_some()
    }

    /// The number of variables in the clause so far.
    pub fn variables(&self) -> usize {
        self.bindings.len()
    }

    /// Whether the example alone decides all of the literal's variables. Such a literal rules out
    /// the same examples whatever else the clause holds.
    pub fn decides(&self, literal: &Literal) -> bool {
        literal.vars().all(|var| matches!(self.binding(var), Some(Binding::Column(_))))
    }

    /// The variables that the latest literal affected. A literal with none of them makes the same
    /// part after it as it would have made before.
    pub fn affected(&self) -> impl Iterator<Item = Var> {
        let grown = self.grew_a_part.then(|| self.parts.len() as u32 - 1);
        self.bindings.iter().enumerate().filter_map(move |(position, &(var, binding))| {
            let in_grown = matches!(binding, Binding::Local { part, .. } if Some(part) == grown);
            (position >= self.older || in_grown).then_some(var)
        })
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
    pub fn part(&mut self, body: &Body, literal: &Literal) -> PartId {
        let key = self.attach(body, literal).key;
        self.part_named(&key)
    }

    /// `body` with `literal` added at its end.
    pub fn extend(&mut self, body: &Body, literal: &Literal) -> Body {
        let Attachment { key, offsets, fresh, first_free } = self.attach(body, literal);
        let mut longer = Body { older: body.bindings.len(), grew_a_part: false, ..body.clone() };
        let shortcuts = self.coverage.shortcuts;
        if offsets.is_empty() && shortcuts.split {
            if fresh.is_empty() {
                return longer;
            }
            let mask = || self.functional_mask(key.relation, &key.operands);
            if let Some(mask) = shortcuts.columns.then(mask).flatten() {
                for (place, arg) in literal.args.iter().enumerate() {
                    if let Arg::Var(var) = *arg
                        && !longer.has(var)
                    {
                        let column = self.lookup_column(key.relation, &key.operands, mask, place);
                        longer.bindings.push((var, Binding::Column(column)));
                    }
                }
                return longer;
            }
        }
        let part = longer.parts.len() as u32;
        for (_, binding) in &mut longer.bindings {
            if let Binding::Local { part: old, slot } = *binding
                && let Some((_, offset)) = offsets.iter().find(|(linked, _)| *linked == old)
            {
                *binding = Binding::Local { part, slot: slot + offset };
            }
        }
        let locals =
            (first_free..).zip(&fresh).map(|(slot, &var)| (var, Binding::Local { part, slot }));
        longer.bindings.extend(locals);
        longer.parts.push((self.part_named(&key), first_free + fresh.len() as u32));
        longer.grew_a_part = true;
        longer
    }

    #[inline]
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

    #[inline]
    fn part_named(&mut self, key: &PartKey) -> PartId {
        if let Some(&part) = self.scratch.parts.get(key) {
            return part;
        }
        let part = PartId(self.cache.parts.intern(key, || self.new_part(key)));
        self.scratch.parts.insert(key.clone(), part);
        part
    }
}
