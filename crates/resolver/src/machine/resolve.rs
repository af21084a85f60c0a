//! Calling a predicate whose arguments are in their slots.

use smallvec::SmallVec;

use super::{Alternative, Engine, Halt, Solved};
use crate::builtins::{MAX_NATIVE_ARITY, Native, Nondet, Position, Retry};
use crate::compile::{Callee, Code, Get, Rules, Target};
use crate::cost::ALLOWANCE;
use crate::program::{Definition, Procedure};
use crate::store::{Cell, Tag, atom};
use crate::system::{self, Functor};
use crate::{FactTable, Value, library};

/// What a call turns out to need.
enum Next<'p> {
    Rules(&'p Rules),
    Done(bool),
}

impl<'p> Engine<'p> {
    /// Starts a call. Success means that the machine is ready to go on, in the callee or after it.
    #[inline(always)]
    pub(super) fn enter(&mut self, callee: &Callee) -> Solved {
        let rules = match self.compiled_rules(callee) {
            Some(rules) => rules,
            None => match self.enter_otherwise(callee)? {
                Next::Rules(rules) => rules,
                Next::Done(success) => return Ok(success),
            },
        };
        let candidates = rules.candidates(|position| self.heap.key(self.argument(position)));
        self.try_clauses(rules, candidates)
    }

    #[inline(always)]
    fn compiled_rules(&self, callee: &Callee) -> Option<&'p Rules> {
        if callee.bit & self.replaced != 0 {
            return if callee.bit & self.diverted == 0 {
                self.theory_rules(callee.functor)
            } else {
                None
            };
        }
        match callee.target {
            Target::User(number) => match &self.base.procedures[number as usize].definition {
                Definition::Rules { code, .. } => code.get(),
                Definition::Facts(_) => None,
            },
            Target::System(number) => match &self.base.system.entries[number as usize].definition {
                system::Definition::Library { rules, .. } => rules.get(),
                system::Definition::Native(_) => None,
            },
            Target::Unknown => None,
        }
    }

    #[inline(always)]
    pub(super) fn theory_rules(&self, functor: Functor) -> Option<&'p Rules> {
        self.overlay?.definitions.iter().find(|rules| rules.functor == functor)
    }

    /// The library predicate that handles a call, if its predicate is tabled or has been changed.
    fn handler(&mut self, functor: Functor) -> Option<Callee> {
        let tabled = self.base.procedure(functor).is_some_and(|procedure| procedure.tabled);
        let handler = if tabled && !std::mem::take(&mut self.side().expanding) {
            atom("$tabled")
        } else {
            self.is_changed(functor).then_some(atom("$live"))?
        };
        let goal =
            self.heap.compound(functor.name, &self.slots[self.env..][..functor.arity as usize]);
        Some(self.library_call(handler, &[goal]))
    }

    #[inline(never)]
    fn enter_otherwise(&mut self, callee: &Callee) -> Result<Next<'p>, Halt> {
        let (base, mut callee) = (self.base, *callee);
        loop {
            if callee.bit & self.special != 0 {
                callee = self.handler(callee.functor).unwrap_or(callee);
            }
            if callee.bit & self.replaced != 0
                && let Some(rules) = self.theory_rules(callee.functor)
            {
                self.sample(callee.functor, true)?;
                return Ok(Next::Rules(rules));
            }
            let entry = match callee.target {
                Target::User(number) => return self.enter_user(&base.procedures[number as usize]),
                Target::System(number) => &base.system.entries[number as usize],
                Target::Unknown => return Err(self.unknown_procedure(callee.functor)),
            };
            let native = match &entry.definition {
                system::Definition::Native(builtin) => &builtin.native,
                system::Definition::Library { text, rules } => {
                    return Ok(Next::Rules(rules.get_or_init(|| library::compile(entry, text))));
                }
            };
            let (arity, cost) = (entry.functor.arity as usize, u32::from(!entry.private));
            let success = match *native {
                Native::Nondet(run) => {
                    return self.try_native(run, arity, cost, Position::default()).map(Next::Done);
                }
                Native::Det(run, _) => {
                    self.begin_native(cost)?;
                    run(self, &self.arguments(arity)[..arity])?
                }
                Native::Meta(run) => {
                    self.begin_native(cost)?;
                    match run(self, arity)? {
                        Some(next) => {
                            callee = next;
                            match self.compiled_rules(&callee) {
                                Some(rules) => return Ok(Next::Rules(rules)),
                                None => continue,
                            }
                        }
                        None => true,
                    }
                }
                Native::Connective(_) => unreachable!("connectives are compiled or interpreted"),
            };
            if success {
                self.proceed();
            }
            return Ok(Next::Done(success));
        }
    }

    fn enter_user(&mut self, procedure: &'p Procedure) -> Result<Next<'p>, Halt> {
        match &procedure.definition {
            Definition::Facts(table) => {
                let rows = self.candidate_rows(table);
                self.try_rows(table, rows).map(Next::Done)
            }
            Definition::Rules { .. } => {
                self.sample(procedure.functor, false)?;
                Ok(Next::Rules(self.base.rules(procedure).expect("it has rules")))
            }
        }
    }

    pub(super) fn callee(&self, functor: Functor) -> Callee {
        Callee { functor, bit: functor.bit(), target: self.base.resolve(functor) }
    }

    fn begin_native(&mut self, cost: u32) -> Result<(), Halt> {
        self.renew_allowance();
        self.charge(cost)
    }

    fn arguments(&self, arity: usize) -> [Cell; MAX_NATIVE_ARITY] {
        std::array::from_fn(|at| if at < arity { self.argument(at) } else { Cell::NONE })
    }

    /// Calls or retries a built-in that may have several answers.
    pub(super) fn try_native(
        &mut self,
        run: Nondet,
        arity: usize,
        cost: u32,
        mut position: Position,
    ) -> Solved {
        let (mark, args) = (self.heap.mark(), self.arguments(arity));
        self.begin_native(cost)?;
        loop {
            match run(self, &args[..arity], &mut position)? {
                Retry::Last(false) => return Ok(false),
                Retry::Last(true) => break,
                Retry::More(false) => self.heap.restore(mark),
                Retry::More(true) => {
                    let retry = Alternative::Retry {
                        run,
                        arity: arity as u16,
                        cost: cost as u16,
                        position,
                    };
                    self.push_choice(retry, mark, arity as u32);
                    break;
                }
            }
        }
        self.proceed();
        Ok(true)
    }

    /// Enters the first of these clauses whose head and guard succeed.
    #[inline(always)]
    pub(super) fn try_clauses(&mut self, rules: &'p Rules, candidates: &'p [u32]) -> Solved {
        let key = |column: Option<u32>| match column {
            Some(position) => self.heap.key(self.argument(position as usize)),
            None => Cell::ANY,
        };
        let keys = [key(rules.columns[0]), key(rules.columns[1])];
        let skip_mismatches = |mut rest: &'p [u32]| {
            while let [first, others @ ..] = rest {
                let wanted = rules.clauses[*first as usize].keys;
                let fits = |at: usize| {
                    keys[at] == wanted[at] || wanted[at] == Cell::ANY || keys[at] == Cell::ANY
                };
                if fits(0) && fits(1) {
                    break;
                }
                rest = others;
            }
            rest
        };
        let (mark, mut rest) = (self.heap.mark(), skip_mismatches(candidates));
        while let [first, others @ ..] = rest {
            let clause = &rules.clauses[*first as usize];
            if self.try_clause(clause)? {
                self.cut = self.choices.len();
                if !clause.commits {
                    let rest = skip_mismatches(others);
                    if !rest.is_empty() {
                        self.push_choice(
                            Alternative::Clauses { rules, rest },
                            mark,
                            rules.functor.arity,
                        );
                    }
                }
                return Ok(true);
            }
            self.heap.restore(mark);
            self.poll()?;
            rest = skip_mismatches(others);
        }
        Ok(false)
    }

    #[inline(always)]
    fn try_clause(&mut self, clause: &'p Code) -> Solved {
        self.ensure_slots(self.env + clause.slots as usize);
        for get in &clause.head {
            if !self.get(get) {
                self.scratch.pairs.clear();
                return Ok(false);
            }
        }
        // Only now is any work done that could cost steps, so a clause that an index would have
        // skipped has failed for free.
        if !self.scratch.pairs.is_empty() {
            self.renew_allowance();
            if !self.unify_pairs()? {
                return Ok(false);
            }
        }
        self.pc = &clause.body;
        self.charge(clause.cost)?;
        for test in &clause.guard {
            if !self.test(test)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(always)]
    fn get(&mut self, get: &Get) -> bool {
        match *get {
            Get::Atomic { slot, value } => self.unify_atomic(self.slot(slot), value),
            Get::Same { slot, other } => self.unify_or_defer(self.slot(slot), self.slot(other)),
            Get::List { slot, head, tail } => {
                let term = self.heap.deref(self.slot(slot));
                if term.tag() == Tag::List {
                    self.match_operand(head, self.heap.cells[term.address()])
                        && self.match_operand(tail, self.heap.cells[term.address() + 1])
                } else if term.is_ref() {
                    self.heap.bind(term, Cell::list(self.heap.cells.len()));
                    self.push_operand(head);
                    self.push_operand(tail);
                    true
                } else {
                    false
                }
            }
            Get::Struct { slot, name, ref args } => {
                let term = self.heap.deref(self.slot(slot));
                if term.is_ref() {
                    self.heap.cells.push(name);
                    self.heap.bind(term, Cell::structure(self.heap.cells.len(), args.len()));
                    args.iter().for_each(|&arg| self.push_operand(arg));
                    return true;
                }
                term.tag() == Tag::Struct
                    && term.arity() == args.len()
                    && self.heap.cells[term.address() - 1] == name
                    && (args.iter().zip(term.address()..))
                        .all(|(&arg, address)| self.match_operand(arg, self.heap.cells[address]))
            }
        }
    }

    /// Unifies a term with an operand that is not compound.
    #[inline(always)]
    pub(super) fn match_operand(&mut self, operand: Cell, term: Cell) -> bool {
        if !operand.is_ref() {
            self.unify_atomic(term, operand)
        } else if operand.is_flagged() {
            self.set_slot(operand.address() as u32, term);
            true
        } else {
            self.unify_or_defer(self.slot(operand.address() as u32), term)
        }
    }

    /// The rows that agree with the call's ground arguments, and perhaps others.
    #[inline]
    pub(super) fn candidate_rows(&self, table: &'p FactTable) -> &'p [u32] {
        let (mut mask, mut key) = (0u64, SmallVec::<[Value; 8]>::new());
        for column in 0..table.arity().min(64) {
            let mut term = self.argument(column);
            if term.is_compound() {
                if !table.has_compounds_in(column) {
                    return &[];
                }
                match self.stored_form(term, &mut { ALLOWANCE as usize }) {
                    Some(stored) => term = stored,
                    None => return &[],
                }
            }
            if !term.is_ref() {
                mask |= 1 << column;
                key.push(Value(term));
            }
        }
        match table.affordable_index(mask) {
            Some(index) => index.rows(&key),
            None => table.index(mask & mask.wrapping_neg()).rows(&key[..key.len().min(1)]),
        }
    }

    /// The cell by which facts hold a term, or a variable if it is not ground, or nothing if no fact
    /// can match it. No fact has more symbols than `room` at first, which limits the recursion.
    fn stored_form(&self, term: Cell, room: &mut usize) -> Option<Cell> {
        *room = room.checked_sub(1)?;
        if !term.is_compound() {
            return Some(term);
        }
        let mut node: SmallVec<[Cell; 8]> = SmallVec::from_slice(&[self.heap.name(term)]);
        for position in 0..term.arity() {
            let arg = self.stored_form(self.heap.arg(term, position), room)?;
            if arg.is_ref() {
                return Some(arg);
            }
            node.push(arg);
        }
        self.base.nodes.find(&node)
    }

    /// Matches the first of these rows that fits.
    #[inline]
    pub(super) fn try_rows(&mut self, table: &'p FactTable, mut rows: &'p [u32]) -> Solved {
        let mark = self.heap.mark();
        while let [first, rest @ ..] = rows {
            let mut values = table.row(*first).iter().zip(0..);
            if values.all(|(value, slot)| self.unify_stored(self.slot(slot), value.0)) {
                self.charge(1)?;
                if !rest.is_empty() {
                    self.push_choice(Alternative::Rows { table, rest }, mark, table.arity() as u32);
                }
                self.proceed();
                return Ok(true);
            }
            self.heap.restore(mark);
            self.poll()?;
            rows = rest;
        }
        Ok(false)
    }

    /// Unifies a term with an argument of a fact.
    #[inline(always)]
    fn unify_stored(&mut self, term: Cell, stored: Cell) -> bool {
        if stored.tag() == Tag::Ground {
            self.unify_node(self.heap.deref(term), stored)
        } else {
            self.unify_atomic(term, stored)
        }
    }

    /// Facts are small, which limits the recursion.
    fn unify_node(&mut self, term: Cell, stored: Cell) -> bool {
        if term.is_ref() {
            let copy = self.load_value(stored, None);
            self.heap.bind(term, copy);
            return true;
        }
        let node = self.base.nodes.node(stored);
        term.is_compound()
            && term.arity() == stored.arity()
            && self.heap.name(term) == node[0]
            && (node[1..].iter().zip(term.address()..))
                .all(|(&arg, address)| self.unify_stored(self.heap.cells[address], arg))
    }
}
