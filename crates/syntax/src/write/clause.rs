//! Clauses, on one line or laid out for a file. Both forms end with the full stop.

use std::fmt::{self, Display, Formatter};

use indexmap::IndexMap;

use super::terms::{ARGUMENT_PRIORITY, Writer};
use super::{WriteOptions, padded};
use crate::{Atom, Clause, MAX_PRIORITY, Term, Var};

impl Clause {
    /// The clause on one line.
    pub fn display(&self, options: &WriteOptions) -> impl Display {
        fmt::from_fn(move |f| padded(f, |out| self.write(out, options, " ")))
    }

    /// The clause with a goal on each line. A variable that occurs once is written `_`, so that
    /// other Prologs load it without a warning.
    pub fn pretty(&self) -> impl Display {
        fmt::from_fn(move |f| {
            let mut repeated: IndexMap<Var, bool> = IndexMap::new();
            for var in self.literals().flat_map(Term::vars) {
                repeated.entry(var).and_modify(|again| *again = true).or_insert(false);
            }
            let mut letters = (0..).map(|number| Atom::new(&Var(number).to_string()));
            let names: Vec<Atom> = repeated
                .values()
                .map(|again| again.then(|| letters.next()).flatten().unwrap_or(Atom::new("_")))
                .collect();
            let options = WriteOptions { names: &names, spaced: true, ..WriteOptions::default() };
            self.renumbered().write(f, &options, "\n    ")
        })
    }

    fn write(&self, out: &mut dyn fmt::Write, options: &WriteOptions, gap: &str) -> fmt::Result {
        let mut writer = Writer::new(out, options);
        writer.operand(&self.head, MAX_PRIORITY - 1)?;
        for (index, goal) in self.body.iter().enumerate() {
            writer.token(if index == 0 { " :-" } else { "," })?;
            writer.token(gap)?;
            writer.operand(goal, ARGUMENT_PRIORITY)?;
        }
        writer.token(".")
    }
}

impl Display for Clause {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.display(&WriteOptions { spaced: true, ..WriteOptions::default() }).fmt(f)
    }
}
