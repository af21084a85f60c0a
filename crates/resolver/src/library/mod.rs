//! The predicates that are written in Prolog. In each file, a line `%! name/arity` opens the
//! clauses of one predicate, so that a process reads only those that it calls.

use ulearn_syntax::{Clause, Operators, Reader};

use crate::compile::{Rules, Scope};
use crate::system::Entry;

const FILES: &[&str] = &[
    include_str!("control.pl"),
    include_str!("database.pl"),
    include_str!("lists.pl"),
    include_str!("sets.pl"),
    include_str!("apply.pl"),
    include_str!("assoc.pl"),
    include_str!("sequences.pl"),
    include_str!("terms.pl"),
    include_str!("system.pl"),
];

/// The name, arity and text of each predicate.
pub(crate) fn sections() -> impl Iterator<Item = (&'static str, usize, &'static str)> {
    FILES.iter().flat_map(|file| file.split("\n%! ").skip(1)).map(|section| {
        let (title, text) = section.split_once('\n').expect("clauses follow the title");
        let (name, arity) = title.rsplit_once('/').expect("the title is name/arity");
        (name, arity.parse().expect("the arity is a number"), text)
    })
}

/// The clauses in a section's text.
pub(crate) fn clauses(text: &str) -> Vec<Clause> {
    let (mut reader, operators) = (Reader::new(text), Operators::standard());
    let terms = std::iter::from_fn(|| reader.next(operators));
    let terms = terms.map(|read| read.expect("the library is well formed").term);
    terms.map(|term| Clause::from_term(&term).expect("the library holds only clauses")).collect()
}

#[cold]
pub(crate) fn compile(entry: &Entry, text: &str) -> Rules {
    Rules::new(entry.functor, &clauses(text), Scope::Library { free: entry.private })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::{Definition, SYSTEM};

    #[test]
    fn each_section_defines_its_title_with_known_atoms_alone() {
        for entry in &SYSTEM.entries {
            let Definition::Library { text, .. } = entry.definition else { continue };
            let title = SYSTEM.symbols.predicate(entry.functor.name, entry.functor.arity as usize);
            assert!(clauses(text).iter().all(|clause| clause.predicate() == title), "{title}");
            compile(entry, text);
        }
        // A symbol interned now would have another number in each program.
        assert_eq!(SYSTEM.symbols.late(), []);
    }
}
