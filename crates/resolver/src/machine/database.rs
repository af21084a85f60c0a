//! What a proof has asserted and retracted, kept as differences from the program.
//!
//! A predicate's clauses have numbers in order: the program's from zero, those of `asserta/1`
//! below them and those of `assertz/1` above. Every change advances a clock, and a call sees the
//! clauses that lived at the time when it began.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::IndexMap;
use ulearn_syntax::{Clause, Predicate, Term};

use super::listing::{Listing, Outline};
use super::{Engine, Halt, Packed};
use crate::Value;
use crate::compile::Target;
use crate::cost::ALLOWANCE;
use crate::program::{Definition, Procedure};
use crate::store::{Cell, Tag, atom};
use crate::system::Functor;

#[derive(Default)]
pub(crate) struct Database {
    predicates: IndexMap<Functor, Changes>,
    clock: u64,
}

#[derive(Default)]
struct Changes {
    added: HashMap<i64, Added>,
    /// The added clauses that live.
    live: Listing,
    /// When each retracted clause went.
    erased: BTreeMap<i64, u64>,
    last_erasure: u64,
    /// Every clause numbered from zero up to this has been retracted. A predicate used as a queue
    /// is then not scanned from its start at each call.
    emptied_to: i64,
    /// The range of numbers in use.
    first: i64,
    end: i64,
}

struct Added {
    clause: Arc<Packed>,
    outline: Outline,
    born: u64,
}

/// What a directive did to one predicate.
pub(crate) struct Edit {
    pub predicate: Predicate,
    pub before: Vec<Term>,
    pub erased: BTreeSet<usize>,
    pub after: Vec<Term>,
}

/// Where a predicate's clauses were before the proof.
#[derive(Clone, Copy)]
enum Original<'p> {
    Nowhere,
    Base(&'p Procedure),
    Theory(usize),
}

impl Changes {
    /// The first added clause from `from` on that lived at `time` and might match `goal`.
    fn next_added(&self, goal: &Outline, from: i64, time: u64) -> Option<i64> {
        let living = self.live.next(goal, from).filter(|at| self.added[at].born <= time);
        if self.last_erasure <= time {
            return living;
        }
        let mut erased = self.erased.range(from..living.unwrap_or(i64::MAX));
        let was_born = |at| self.added.get(at).is_some_and(|clause| clause.born <= time);
        erased.find(|&(at, &died)| died > time && was_born(at)).map(|(at, _)| *at).or(living)
    }
}

impl<'p> Engine<'p> {
    fn changes(&self, functor: Functor) -> Option<&Changes> {
        self.scratch.side.as_ref()?.database.predicates.get(&functor)
    }

    pub(super) fn is_changed(&self, functor: Functor) -> bool {
        self.changes(functor).is_some()
    }

    pub fn clock(&self) -> u64 {
        self.scratch.side.as_ref().map_or(0, |side| side.database.clock)
    }

    fn original(&self, functor: Functor) -> Original<'p> {
        match (self.theory_rules(functor), self.base.resolve(functor)) {
            (Some(rules), _) => Original::Theory(rules.clauses.len()),
            (_, Target::User(number)) if !self.base.procedures[number as usize].lent => {
                Original::Base(&self.base.procedures[number as usize])
            }
            _ => Original::Nowhere,
        }
    }

    fn original_len(&self, functor: Functor) -> usize {
        match self.original(functor) {
            Original::Nowhere => 0,
            Original::Base(procedure) => procedure.len(),
            Original::Theory(len) => len,
        }
    }

    /// Whether a predicate is a built-in, or in the library, and the user has not redefined it.
    pub fn is_system(&self, functor: Functor) -> bool {
        matches!(self.base.resolve(functor), Target::System(_))
            && self.theory_rules(functor).is_none()
            && !self.is_changed(functor)
    }

    pub fn is_dynamic(&self, functor: Functor) -> bool {
        self.is_changed(functor) || self.base.procedure(functor).is_some_and(|p| p.dynamic)
    }

    pub fn clause_count(&self, functor: Functor) -> usize {
        let changes = self.changes(functor);
        self.original_len(functor) + changes.map_or(0, |c| c.added.len())
            - changes.map_or(0, |c| c.erased.len())
    }

    /// Whether the user has given a predicate clauses, or made it dynamic.
    pub fn is_current(&self, functor: Functor) -> bool {
        self.clause_count(functor) > 0 || self.is_dynamic(functor)
    }

    /// The user's predicates that have clauses or are dynamic.
    pub fn user_predicates(&self) -> Vec<Functor> {
        let loaded = self.base.order.iter().map(|&at| self.base.procedures[at as usize].functor);
        let theory = self.overlay.iter().flat_map(|o| &o.definitions).map(|rules| rules.functor);
        let changed = self.scratch.side.iter().flat_map(|side| side.database.predicates.keys());
        let dynamic = self.base.procedures.iter().filter(|it| it.dynamic).map(|it| it.functor);
        let all: indexmap::IndexSet<Functor> =
            loaded.chain(theory).chain(dynamic).chain(changed.copied()).collect();
        all.into_iter().filter(|&functor| self.is_current(functor)).collect()
    }

    /// Lets the proof change a predicate, unless that is a built-in or has static clauses.
    pub fn make_changeable(&mut self, functor: Functor) -> Result<(), Halt> {
        let is_native = match self.base.resolve(functor) {
            Target::System(number) => self.base.system.entries[number as usize].native().is_some(),
            _ => false,
        };
        if !self.is_dynamic(functor) && (is_native || self.original_len(functor) > 0) {
            let culprit = self.indicator(functor);
            return Err(self.error(
                "permission_error",
                &["modify", "static_procedure"],
                Some(culprit),
            ));
        }
        self.make_dynamic(functor);
        Ok(())
    }

    pub fn make_dynamic(&mut self, functor: Functor) {
        if !self.is_changed(functor) {
            let changes = Changes { end: self.original_len(functor) as i64, ..Changes::default() };
            self.side().database.predicates.insert(functor, changes);
            self.side().bytes += size_of::<Changes>();
            self.special |= functor.bit();
            self.divert(functor.bit());
            self.note_side_effect();
        }
    }

    /// Adds a clause to a predicate that has been made changeable, and gives its number.
    pub fn add_clause(
        &mut self,
        functor: Functor,
        head: Cell,
        body: Cell,
        first: bool,
    ) -> Result<i64, Halt> {
        let term = self.heap.compound(atom(":-"), &[head, body]);
        let clause = Arc::new(self.pack(term)?);
        // Failing to match a large clause costs steps, which an index must not save.
        let is_small = clause.bytes() / size_of::<Cell>() < ALLOWANCE as usize;
        let outline = Outline::new(&self.heap, head, is_small);
        self.note_side_effect();
        let side = self.side();
        side.bytes += clause.bytes() + 256 + outline.extra_bytes();
        side.database.clock += 1;
        let changes = &mut side.database.predicates[&functor];
        let number = if first { changes.first - 1 } else { changes.end };
        (changes.first, changes.end) = (changes.first.min(number), changes.end.max(number + 1));
        changes.live.insert(&outline, number);
        changes.added.insert(number, Added { clause, outline, born: side.database.clock });
        Ok(number)
    }

    /// Retracts a clause of a predicate that has been made changeable, if it is there.
    pub fn erase_clause(&mut self, functor: Functor, number: i64) -> bool {
        self.note_side_effect();
        let database = &mut self.side().database;
        let changes = &mut database.predicates[&functor];
        if !(changes.first..changes.end).contains(&number) || changes.erased.contains_key(&number) {
            return false;
        }
        database.clock += 1;
        changes.erased.insert(number, database.clock);
        changes.last_erasure = database.clock;
        while changes.erased.contains_key(&changes.emptied_to) {
            changes.emptied_to += 1;
        }
        if let Some(added) = changes.added.get(&number) {
            changes.live.remove(&added.outline, number);
        }
        true
    }

    /// The first clause from the number `from` on that lived at `time` and might match `head`.
    pub fn next_clause(&self, functor: Functor, head: Cell, from: i64, time: u64) -> Option<i64> {
        let changes = self.changes(functor);
        let added = changes.and_then(|changes| {
            changes.next_added(&Outline::new(&self.heap, head, true), from, time)
        });
        if added.is_some_and(|number| number < 0) {
            return added;
        }
        let arg = |position| self.heap.arg(head, position);
        let key_of = |position| self.heap.key(arg(position));
        let candidates = match self.original(functor) {
            Original::Nowhere => &[],
            Original::Theory(_) => self.theory_rules(functor)?.candidates(key_of),
            Original::Base(procedure) => match &procedure.definition {
                Definition::Rules { .. } => self.base.rules(procedure)?.candidates(key_of),
                Definition::Facts(table) => {
                    let is_atomic =
                        |&at: &usize| !matches!(arg(at).tag(), Tag::Ref | Tag::Struct | Tag::List);
                    match (0..table.arity().min(64)).find(is_atomic) {
                        Some(at) => table.index(1 << at).rows(&[Value(arg(at))]),
                        None => table.index(0).rows(&[]),
                    }
                }
            },
        };
        let current = changes.filter(|changes| changes.last_erasure <= time);
        let from = current.map_or(from, |changes| from.max(changes.emptied_to));
        let rest = &candidates[candidates.partition_point(|&at| i64::from(at) < from)..];
        let died = |at: &i64| changes.and_then(|changes| changes.erased.get(at));
        let mut numbers = rest.iter().map(|&at| i64::from(at));
        numbers.find(|at| died(at).is_none_or(|&died| died > time)).or(added)
    }

    fn original_clause(&self, functor: Functor, number: usize) -> Option<Clause> {
        match self.original(functor) {
            Original::Base(procedure) => Some(self.base.clause(procedure, number)),
            _ => {
                let predicate = self.base.symbols.predicate(functor.name, functor.arity as usize);
                self.overlay?
                    .source
                    .iter()
                    .filter(|c| c.predicate() == predicate)
                    .nth(number)
                    .cloned()
            }
        }
    }

    /// A new copy of a clause's head and body, and the number of symbols in them.
    pub fn load_clause(
        &mut self,
        functor: Functor,
        number: i64,
    ) -> Result<(Cell, Cell, usize), Halt> {
        let added = self.changes(functor).and_then(|changes| changes.added.get(&number));
        let (head, body) = if let Some(packed) = added.map(|added| Arc::clone(&added.clause)) {
            let clause = self.unpack(&packed);
            (self.heap.arg(clause, 0), self.heap.arg(clause, 1))
        } else {
            let clause =
                self.original_clause(functor, number as usize).expect("the number is in use");
            let mut vars = Vec::new();
            let head = self.import_with(&clause.head, &mut vars);
            let body = self.import_with(&Term::conjunction(clause.body), &mut vars);
            (head, self.checked_body(body, false)?)
        };
        let size = |term| self.size(term).unwrap_or(usize::MAX / 4);
        Ok((head, body, size(head) + size(body)))
    }

    /// All the changes, for a directive to hand on to the program. Gives nothing if one of the
    /// clauses is too large to leave the machine.
    pub(super) fn edits(&mut self) -> Option<Vec<Edit>> {
        let Some(side) = &mut self.scratch.side else { return Some(Vec::new()) };
        let mut edits = Vec::new();
        for (functor, changes) in std::mem::take(&mut side.database.predicates) {
            let predicate = Predicate::new(self.name(functor.name), functor.arity as usize);
            let originals = changes.erased.keys().filter(|at| !changes.added.contains_key(*at));
            let erased = originals.map(|&at| at as usize).collect();
            let mut edit = Edit { predicate, before: Vec::new(), erased, after: Vec::new() };
            for number in changes.live.all() {
                let (mark, clause) = (self.heap.mark(), self.unpack(&changes.added[number].clause));
                let side = if *number < 0 { &mut edit.before } else { &mut edit.after };
                side.push(self.export(clause)?);
                self.heap.restore(mark);
            }
            edits.push(edit);
        }
        Some(edits)
    }
}
