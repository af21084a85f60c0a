//! The clause store.

use std::sync::OnceLock;

use hashbrown::DefaultHashBuilder;
use indexmap::IndexSet;
use ulearn_syntax::{Clause, Operators, Predicate, Term};

use crate::FactTable;
use crate::compile::{Rules, Scope, Target};
use crate::machine::Turns;
use crate::store::{Cell, Nodes, Symbols, Tag};
use crate::system::{Directory, Functor, SYSTEM, System};

/// A program's background.
pub(crate) struct Base {
    pub system: &'static System,
    pub symbols: Symbols,
    /// The compound terms in facts.
    pub nodes: Nodes,
    pub procedures: Vec<Procedure>,
    pub directory: Directory,
    /// The procedures in order of first clause.
    pub order: IndexSet<u32, DefaultHashBuilder>,
    /// A Bloom filter of the tabled predicates.
    pub tabled: u64,
    /// The table by which built-ins read and write terms, if it is not the default.
    pub operators: Option<Operators>,
    pub turns: Turns,
}

pub(crate) struct Procedure {
    pub functor: Functor,
    pub definition: Definition,
    /// Whether it hides a built-in of the same name. One that is merely declared does not.
    pub owned: bool,
    /// Whether it is a built-in of the load phase, which gives way to any definition of the user's.
    pub lent: bool,
    pub dynamic: bool,
    pub tabled: bool,
}

pub(crate) enum Definition {
    Facts(FactTable),
    /// Compiled at the first call. Their symbols are interned from the start, so that no proof
    /// can have given one a number of its own by then.
    Rules {
        source: Vec<Clause>,
        code: OnceLock<Rules>,
    },
}

impl Procedure {
    pub fn len(&self) -> usize {
        match &self.definition {
            Definition::Facts(table) => table.len(),
            Definition::Rules { source, .. } => source.len(),
        }
    }
}

impl Base {
    pub fn new() -> Base {
        let (nodes, procedures, directory, order, tabled, operators, turns) = Default::default();
        let symbols = SYSTEM.symbols.fork();
        Base {
            system: &SYSTEM,
            symbols,
            nodes,
            procedures,
            directory,
            order,
            tabled,
            operators,
            turns,
        }
    }

    /// Nothing, if the name has never been met.
    pub fn functor(&self, predicate: &Predicate) -> Option<Functor> {
        Some(Functor::new(self.symbols.find_name(&predicate.name)?, predicate.arity))
    }

    pub fn procedure(&self, functor: Functor) -> Option<&Procedure> {
        Some(&self.procedures[self.directory.get(functor)? as usize])
    }

    /// What a user's goal calls.
    #[inline]
    pub fn resolve(&self, functor: Functor) -> Target {
        match self.directory.get(functor) {
            Some(number) if self.procedures[number as usize].owned => Target::User(number),
            declared => match self.system.find_public(functor) {
                Some(number) => Target::System(number),
                None => declared.map_or(Target::Unknown, Target::User),
            },
        }
    }

    /// The code of a procedure that is not a table of facts.
    pub fn rules<'a>(&self, procedure: &'a Procedure) -> Option<&'a Rules> {
        let Definition::Rules { source, code } = &procedure.definition else { return None };
        let scope = Scope::User { base: self, theory: &[] };
        Some(code.get_or_init(|| Rules::new(procedure.functor, source, scope)))
    }

    pub fn clause(&self, procedure: &Procedure, at: usize) -> Clause {
        match &procedure.definition {
            Definition::Rules { source, .. } => source[at].clone(),
            Definition::Facts(table) => {
                let args = table.row(at as u32).iter().map(|value| self.ground_term(value.0, None));
                let head = Term::compound(self.symbols.name(procedure.functor.name), args);
                Clause { head, body: Vec::new() }
            }
        }
    }

    /// The node of a `Ground` cell, which is among the `late` ones if it is flagged.
    #[inline]
    pub fn node<'a>(&'a self, cell: Cell, late: Option<&'a Nodes>) -> &'a [Cell] {
        late.filter(|_| cell.is_flagged()).unwrap_or(&self.nodes).node(cell)
    }

    /// The term of a value.
    pub fn ground_term(&self, mut cell: Cell, late: Option<&Nodes>) -> Term {
        let mut open: Vec<(&[Cell], Vec<Term>)> = Vec::new();
        loop {
            while cell.tag() == Tag::Ground {
                let node = self.node(cell, late);
                open.push((node, Vec::with_capacity(cell.arity())));
                cell = node[1];
            }
            let mut done = self.symbols.term(cell);
            cell = loop {
                let Some((node, args)) = open.last_mut() else { return done };
                args.push(done);
                if let Some(&next) = node.get(args.len() + 1) {
                    break next;
                }
                done = Term::compound(self.symbols.name(node[0]), std::mem::take(args));
                open.pop();
            };
        }
    }
}
