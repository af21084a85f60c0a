//! The table of built-in and library predicates, which is the same for every program.

use std::sync::{LazyLock, OnceLock};

use hashbrown::HashTable;
use ulearn_syntax::{Atom, Term};

use crate::builtins::{self, Builtin, Native};
use crate::compile::Rules;
use crate::library;
use crate::store::{Cell, Symbols, mix};

/// A predicate, with its name as a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Functor {
    pub name: Cell,
    pub arity: u32,
}

impl Functor {
    #[inline]
    pub const fn new(name: Cell, arity: usize) -> Functor {
        Functor { name, arity: arity as u32 }
    }

    #[inline]
    pub const fn hash(self) -> u64 {
        mix(self.arity as u64, self.name.0)
    }

    /// This predicate's bit in a one-word Bloom filter.
    #[inline]
    pub const fn bit(self) -> u64 {
        1 << (self.hash() >> 58)
    }
}

/// Numbers for predicates.
#[derive(Default)]
pub(crate) struct Directory(HashTable<(Functor, u32)>);

impl Directory {
    #[inline]
    pub fn get(&self, functor: Functor) -> Option<u32> {
        self.0.find(functor.hash(), |entry| entry.0 == functor).map(|entry| entry.1)
    }

    pub fn insert(&mut self, functor: Functor, number: usize) {
        debug_assert!(self.get(functor).is_none(), "{functor:?} is defined twice");
        self.0.insert_unique(functor.hash(), (functor, number as u32), |entry| entry.0.hash());
    }
}

pub(crate) enum Definition {
    Native(&'static Builtin),
    /// Clauses, which are read and compiled at their first call.
    Library {
        text: &'static str,
        rules: OnceLock<Rules>,
    },
}

pub(crate) struct Entry {
    pub functor: Functor,
    /// Whether the name starts with `$`. Only the library can call such a predicate, and the call
    /// is free.
    pub private: bool,
    pub definition: Definition,
}

impl Entry {
    pub fn native(&self) -> Option<&'static Native> {
        match self.definition {
            Definition::Native(builtin) => Some(&builtin.native),
            Definition::Library { .. } => None,
        }
    }
}

pub(crate) struct System {
    pub symbols: Symbols,
    pub entries: Vec<Entry>,
    directory: Directory,
}

/// A constant in all but name: nothing that a program or a proof does shows in it.
pub(crate) static SYSTEM: LazyLock<System> = LazyLock::new(System::new);

impl System {
    fn new() -> System {
        let natives = builtins::all().map(|b| (b.name, b.arity, Definition::Native(b)));
        let clauses = library::sections().map(|(name, arity, text)| {
            (name, arity, Definition::Library { text, rules: OnceLock::new() })
        });
        let (mut symbols, mut entries) = (Symbols::known(), Vec::with_capacity(512));
        // The library mentions these two, which do not fit in a cell.
        symbols.load(&Term::Int(i64::MIN));
        symbols.load(&Term::Int(i64::MAX));
        let mut directory = Directory(HashTable::with_capacity(entries.capacity()));
        for (name, arity, definition) in natives.chain(clauses) {
            let functor = Functor::new(symbols.load_name(&Atom::new(name)), arity);
            directory.insert(functor, entries.len());
            entries.push(Entry { functor, private: name.starts_with('$'), definition });
        }
        System { symbols, entries, directory }
    }

    /// The number of any entry.
    #[inline]
    pub fn find(&self, functor: Functor) -> Option<u32> {
        self.directory.get(functor)
    }

    /// The number of an entry that users may call.
    #[inline]
    pub fn find_public(&self, functor: Functor) -> Option<u32> {
        self.find(functor).filter(|&number| !self.entries[number as usize].private)
    }
}
