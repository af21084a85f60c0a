//! From terms to text that reads back the same, here and in SWI-Prolog.

mod clause;
mod terms;
mod tokens;

use std::fmt::{self, Display, Formatter};

use terms::Writer;

use crate::{Atom, MAX_PRIORITY, Operators, Predicate, Term, Var};

/// How to write a term. The default is that of `Display`: quoted, with the standard operators.
#[derive(Clone, Copy, Debug)]
pub struct WriteOptions<'a> {
    /// The operators that whoever reads the text will know.
    pub operators: &'a Operators,
    /// Quote atoms and strings where reading needs it.
    pub quoted: bool,
    /// Write operators as `+(1,2)`.
    pub ignore_ops: bool,
    /// Write `'$VAR'(0)` as `A`.
    pub number_vars: bool,
    /// Put spaces around the operators that join goals or compare terms.
    pub spaced: bool,
    /// The variables' names, by number. Those beyond it are written `A`, `B` and so on, with `_G`
    /// in front if some have names.
    pub names: &'a [Atom],
    /// Bracket the term if its priority is above this. An argument has 999.
    pub priority: u16,
}

impl Default for WriteOptions<'_> {
    fn default() -> Self {
        WriteOptions {
            operators: Operators::standard(),
            quoted: true,
            ignore_ops: false,
            number_vars: false,
            spaced: false,
            names: &[],
            priority: MAX_PRIORITY,
        }
    }
}

/// Honours a width such as `{:<20}`, for which the text must be whole first.
fn padded(f: &mut Formatter, write: impl Fn(&mut dyn fmt::Write) -> fmt::Result) -> fmt::Result {
    if f.width().is_none() {
        return write(f);
    }
    let mut text = String::new();
    write(&mut text)?;
    f.pad(&text)
}

impl Term {
    /// The term as text. Writing stops as soon as the destination refuses more.
    pub fn display(&self, options: &WriteOptions) -> impl Display {
        fmt::from_fn(move |f| {
            padded(f, |out| Writer::new(out, options).term(self, options.priority))
        })
    }

    /// The term as text, ended by a full stop.
    pub fn display_as_clause(&self, options: &WriteOptions) -> impl Display {
        fmt::from_fn(move |f| {
            let mut writer = Writer::new(f, options);
            writer.operand(self, MAX_PRIORITY)?;
            writer.token(".")
        })
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.display(&WriteOptions::default()).fmt(f)
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.pad(&tokens::atom(self.as_str()))
    }
}

impl Display for Predicate {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        Term::compound("/", [Term::Atom(self.name.clone()), Term::Int(self.arity as i64)]).fmt(f)
    }
}

/// `A` to `Z`, then `A1` and so on.
impl Display for Var {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let letter = char::from(b'A' + (self.0 % 26) as u8);
        match self.0 / 26 {
            0 => write!(f, "{letter}"),
            round => write!(f, "{letter}{round}"),
        }
    }
}
