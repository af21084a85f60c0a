//! What is known before learning.

use std::ops::Deref;
use std::sync::Arc;

use ulearn_resolver::Program;
use ulearn_syntax::{Atom, Operators, Read, read_term};

use crate::load::{Names, USER};
use crate::{Diagnostic, Location};

/// A [`Program`], and the notation of the files that it came from. It never changes, and its clones
/// share its clauses, so other examples, folds or settings need no second loading.
#[derive(Clone)]
pub struct Background {
    program: Program,
    notation: Arc<(Operators, Names)>,
}

impl Deref for Background {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}

impl Background {
    pub(crate) fn new(program: Program, operators: Operators, names: Names) -> Self {
        Background { program, notation: Arc::new((operators, names)) }
    }

    /// The background of one run, whose `program` is this one's with something laid over it.
    pub fn overlaid(&self, program: Program) -> Background {
        Background { program, notation: Arc::clone(&self.notation) }
    }

    /// The operators in force at the end of its files.
    pub fn operators(&self) -> &Operators {
        &self.notation.0
    }

    /// Reads one term with its operators. In an error, `name` stands for a file's name.
    pub fn read_term(&self, name: &str, text: &str) -> Result<Read, Diagnostic> {
        let read = read_term(text, self.operators()).map_err(|error| {
            Diagnostic::error(error.message).at(Location::in_text(name, text, error.span))
        })?;
        Ok(Read { term: self.notation.1.rename(&Atom::new(USER), &read.term).term, ..read })
    }
}
