//! Loading a program, clause by clause.

use std::io::Write;
use std::sync::{Arc, OnceLock};

use hashbrown::DefaultHashBuilder;
use indexmap::IndexSet;
use ulearn_syntax::{Atom, Cancel, Clause, Operators, Predicate, Term};

use super::{Base, Definition, Procedure, check_head, grammar};
use crate::compile::{check_body, is_control};
use crate::cost::ALLOWANCE;
use crate::machine::Edit;
use crate::store::{Symbols, fold_term};
use crate::system::{Directory, Functor};
use crate::{ClauseError, FactTable, Fault, Machine, Outcome, Program, Proof, Value};

/// Collects clauses and declarations into a [`Program`].
pub struct ProgramBuilder {
    base: Base,
    machine: Machine,
    /// Whether a directive may have compiled clauses, with the meanings that names had then.
    compiled: bool,
    /// The predicate of the last clause, which is most likely that of the next.
    recent: Option<(Atom, usize, usize)>,
    row: Vec<Value>,
    /// The procedures that have been given clauses since [`ProgramBuilder::extended`].
    extended: IndexSet<usize, DefaultHashBuilder>,
}

/// What a directive asserted and retracted, which has yet to join the program.
pub struct Effects(Vec<Edit>);

impl Effects {
    /// Takes out the heads of the clauses that were added to the end of a predicate.
    pub fn take(&mut self, predicate: &Predicate) -> Vec<Term> {
        let edits = self.0.extract_if(.., |edit| edit.predicate == *predicate);
        let added = edits.flat_map(|edit| edit.after);
        added.filter_map(|clause| Some(Clause::from_term(&clause)?.head)).collect()
    }

    /// The predicates that were changed.
    pub fn predicates(&self) -> impl Iterator<Item = &Predicate> {
        self.0.iter().map(|edit| &edit.predicate)
    }
}

impl Default for ProgramBuilder {
    fn default() -> Self {
        Self::new()
    }
}

/// `term` without any `module:` before it.
fn unqualified(mut term: &Term) -> &Term {
    while let Some((":", [Term::Atom(_), inner])) = term.parts() {
        term = inner;
    }
    term
}

fn load_symbols(symbols: &mut Symbols, clause: &Clause) {
    for term in clause.literals().flat_map(Term::subterms) {
        match term {
            Term::Var(_) => continue,
            Term::Compound(inner) => symbols.load_name(inner.name()),
            _ => symbols.load(term),
        };
    }
}

impl ProgramBuilder {
    /// A builder with no clauses.
    pub fn new() -> Self {
        let machine = Machine::new(Cancel::default());
        let (compiled, recent, row, extended) = Default::default();
        ProgramBuilder { base: Base::new(), machine, compiled, recent, row, extended }
    }

    /// Adds a fact, a rule or a grammar rule after the others of its predicate. The user's
    /// definition hides any in the library, and any built-in but a control construct.
    pub fn add(&mut self, term: &Term) -> Result<(), ClauseError> {
        let term = unqualified(term);
        match term.parts() {
            Some(("-->", [head, body])) => self.add(&grammar::translate(head, body)?),
            Some((":-", [_, _])) => {
                let Clause { head, body } = Clause::from_term(term).ok_or(ClauseError::NotAHead)?;
                check_body(&body)?;
                self.add_clause(unqualified(&head), body)
            }
            _ => self.add_clause(term, Vec::new()),
        }
    }

    /// Makes a call of the predicate fail, rather than raise an error, if nothing defines it.
    pub fn declare(&mut self, predicate: &Predicate) {
        self.number(&predicate.name, predicate.arity);
    }

    /// Makes the predicate the user's even if it gets no clauses, so that it hides any built-in or
    /// library predicate of the same name, as a target such as `last/2` must.
    pub fn define(&mut self, predicate: &Predicate) {
        self.own(predicate);
    }

    /// Lets proofs assert and retract the predicate's clauses.
    pub fn dynamic(&mut self, predicate: &Predicate) {
        self.own(predicate).dynamic = true;
    }

    /// Tables the predicate's answers, so that left recursion ends.
    pub fn table(&mut self, predicate: &Predicate) {
        let procedure = self.own(predicate);
        procedure.tabled = true;
        self.base.tabled |= procedure.functor.bit();
    }

    /// Whether the predicate has been given any clause.
    pub fn has_clauses(&self, predicate: &Predicate) -> bool {
        self.procedure(predicate).is_some_and(|procedure| procedure.len() > 0)
    }

    /// Whether the predicate is dynamic so far.
    pub fn is_dynamic(&self, predicate: &Predicate) -> bool {
        self.procedure(predicate).is_some_and(|procedure| procedure.dynamic)
    }

    /// Whether the predicate is tabled so far.
    pub fn is_tabled(&self, predicate: &Predicate) -> bool {
        self.procedure(predicate).is_some_and(|procedure| procedure.tabled)
    }

    /// The predicate's clauses so far.
    pub fn clauses(&self, predicate: &Predicate) -> impl Iterator<Item = Clause> + use<'_> {
        let own = self.procedure(predicate).into_iter();
        own.flat_map(|own| (0..own.len()).map(|at| self.base.clause(own, at)))
    }

    /// Gives the predicate these clauses in place of those that it has.
    pub fn replace(
        &mut self,
        predicate: &Predicate,
        clauses: &[Clause],
    ) -> Result<(), ClauseError> {
        self.own(predicate).definition = Definition::Facts(FactTable::new(predicate.arity));
        clauses.iter().try_for_each(|clause| self.add(&clause.to_term()))
    }

    /// The predicates that have been given clauses since the last call, but for asserted ones.
    pub fn extended(&mut self) -> Vec<Predicate> {
        self.recent = None;
        let functors = self.extended.drain(..).map(|at| self.base.procedures[at].functor);
        functors.map(|f| self.base.symbols.predicate(f.name, f.arity as usize)).collect()
    }

    /// Defines a predicate for directives alone, unless the user has defined it. It hides a
    /// built-in of the same name, and lasts until it is lent again or the user does define it.
    pub fn lend(&mut self, predicate: &Predicate, source: Vec<Clause>) {
        if self.procedure(predicate).is_some_and(|procedure| procedure.owned) {
            return;
        }
        source.iter().for_each(|clause| load_symbols(&mut self.base.symbols, clause));
        let procedure = self.own(predicate);
        procedure.definition = Definition::Rules { source, code: OnceLock::new() };
        procedure.lent = true;
    }

    /// Withdraws all that was lent, as if it had never been defined.
    pub fn end_loans(&mut self) {
        if self.base.procedures.iter().any(|procedure| procedure.lent) {
            self.forget_code();
            self.base.directory = Directory::default();
            let own = self.base.procedures.iter().enumerate().filter(|(_, own)| !own.lent);
            own.for_each(|(number, own)| self.base.directory.insert(own.functor, number));
        }
    }

    fn procedure(&self, predicate: &Predicate) -> Option<&Procedure> {
        self.base.procedure(self.base.functor(predicate)?).filter(|procedure| !procedure.lent)
    }

    /// Sets the operators with which built-ins read and write terms.
    pub fn set_operators(&mut self, operators: &Operators) {
        self.base.operators = Some(operators.clone());
    }

    /// Proves a goal from the clauses added so far. What it asserts and retracts stays so.
    pub fn run_directive(&mut self, goal: &Term, budget: u64, cancel: &Cancel) -> Proof {
        let (proof, effects) = self.attempt(goal, budget, cancel);
        self.keep(proof, effects)
    }

    /// Proves a goal from the clauses added so far, and leaves them as they are.
    pub fn attempt(&mut self, goal: &Term, budget: u64, cancel: &Cancel) -> (Proof, Effects) {
        self.compiled = true;
        let (proof, edits) = self.machine.run_directive(&self.base, goal, budget, cancel);
        (proof, Effects(edits))
    }

    /// Makes an attempt's effects part of the program. The proof becomes an error if one cannot be.
    pub fn keep(&mut self, mut proof: Proof, effects: Effects) -> Proof {
        let extended = self.extended.len();
        for edit in effects.0 {
            let predicate = edit.predicate.clone();
            if let Err(error) = self.apply(edit) {
                let ball = Some(Term::Str(error.to_string().into()));
                proof.fault =
                    Some(Box::new(Fault { predicate: Some(predicate), ball, repeats: false }));
                proof.outcome = Outcome::Error;
            }
        }
        self.extended.truncate(extended);
        self.recent = None;
        proof
    }

    /// Sends what directives write to `sink`. By default it is dropped.
    pub fn set_output(&mut self, sink: Box<dyn Write + Send>) {
        self.machine.set_output(sink);
    }

    fn apply(
        &mut self,
        Edit { predicate, before, erased, after }: Edit,
    ) -> Result<(), ClauseError> {
        self.dynamic(&predicate);
        let mut kept = Vec::new();
        if !before.is_empty() || !erased.is_empty() {
            let number = self.number(&predicate.name, predicate.arity);
            let procedure = &self.base.procedures[number];
            let places = (0..procedure.len()).filter(|at| !erased.contains(at));
            kept.extend(places.map(|at| self.base.clause(procedure, at).to_term()));
            self.base.procedures[number].definition =
                Definition::Facts(FactTable::new(predicate.arity));
        }
        before.iter().chain(&kept).chain(&after).try_for_each(|clause| self.add(clause))
    }

    /// The program.
    pub fn finish(mut self) -> Program {
        for procedure in &mut self.base.procedures {
            if let Definition::Facts(table) = &mut procedure.definition {
                table.shrink();
            }
        }
        Program { base: Arc::new(self.base), overlay: None }
    }

    fn number(&mut self, name: &Atom, arity: usize) -> usize {
        let functor = Functor::new(self.base.symbols.load_name(name), arity);
        if let Some(number) = self.base.directory.get(functor) {
            return number as usize;
        }
        self.forget_code();
        let number = self.base.procedures.len();
        let definition = Definition::Facts(FactTable::new(arity));
        let (owned, lent, dynamic, tabled) = Default::default();
        let procedure = Procedure { functor, definition, owned, lent, dynamic, tabled };
        self.base.procedures.push(procedure);
        self.base.directory.insert(functor, number);
        number
    }

    fn own(&mut self, predicate: &Predicate) -> &mut Procedure {
        let number = self.number(&predicate.name, predicate.arity);
        if !self.base.procedures[number].owned {
            self.forget_code();
        }
        let procedure = &mut self.base.procedures[number];
        if std::mem::take(&mut procedure.lent) {
            procedure.definition = Definition::Facts(FactTable::new(predicate.arity));
        }
        procedure.owned = !is_control(predicate.name.as_str(), predicate.arity);
        procedure
    }

    fn forget_code(&mut self) {
        if std::mem::take(&mut self.compiled) {
            for procedure in &mut self.base.procedures {
                if let Definition::Rules { code, .. } = &mut procedure.definition {
                    code.take();
                }
            }
        }
    }

    /// The number of the procedure that a clause with this head joins.
    fn owner(&mut self, head: &Term) -> Result<usize, ClauseError> {
        let (name, arity) = (head.name().ok_or(ClauseError::NotAHead)?, head.args().len());
        if let Some(recent) = &self.recent
            && (&recent.0, recent.1) == (name, arity)
        {
            return Ok(recent.2);
        }
        check_head(head)?;
        let number = self.number(name, arity);
        if self.base.order.insert(number as u32) {
            self.own(&Predicate::new(name.clone(), arity));
        }
        self.extended.insert(number);
        self.recent = Some((name.clone(), arity, number));
        Ok(number)
    }

    fn add_clause(&mut self, head: &Term, body: Vec<Term>) -> Result<(), ClauseError> {
        let number = self.owner(head)?;
        if let Definition::Facts(_) = self.base.procedures[number].definition {
            let is_row = body.is_empty() && self.fill_row(head.args());
            let procedure = &self.base.procedures[number];
            if !is_row {
                let source =
                    (0..procedure.len()).map(|at| self.base.clause(procedure, at)).collect();
                self.base.procedures[number].definition =
                    Definition::Rules { source, code: OnceLock::new() };
            }
        }
        match &mut self.base.procedures[number].definition {
            Definition::Facts(table) => table.push(&self.row),
            Definition::Rules { source, code } => {
                let clause = Clause { head: head.clone(), body };
                load_symbols(&mut self.base.symbols, &clause);
                source.push(clause);
                code.take();
            }
        }
        Ok(())
    }

    /// Interns the arguments of a fact, if they are ground and small enough to cost one step.
    fn fill_row(&mut self, args: &[Term]) -> bool {
        let Base { symbols, nodes, .. } = &mut self.base;
        let mut size = 1 + args.len() as u64;
        self.row.clear();
        for arg in args {
            let cell = match arg {
                Term::Var(_) => None,
                Term::Compound(_) => {
                    size += arg.size() - 1;
                    let fold = || fold_term(arg, |leaf| symbols.load(leaf), |n| nodes.intern(n));
                    (size <= ALLOWANCE).then(fold).flatten()
                }
                _ => Some(symbols.load(arg)),
            };
            let Some(cell) = cell else { return false };
            self.row.push(Value(cell));
        }
        size <= ALLOWANCE
    }
}
