//! A language of programs, in the sense of the U-learning paper.

use std::ops::ControlFlow;

use ulearn_enumerator::{Function, Measure};
use ulearn_online::{Choices, Vocabulary};
use ulearn_syntax::{Atom, Operators, Predicate, Term, read_term};
use ulearn_task::{Dataset, Diagnostic, Mention, Task};

use crate::{Error, Result};

/// What is fixed about a language of programs. The rest is read off a task: its modes, or else the
/// symbols of its background and examples. A symbol is written `name/arity`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Language(pub(crate) Choices);

impl Language {
    /// The task's own language.
    pub fn new() -> Language {
        Language::default()
    }

    /// The predicates of an alphabet. A program may define those that the background does not.
    pub fn predicates(self, symbols: impl IntoIterator<Item: AsRef<str>>) -> Result<Language> {
        Ok(Language(Choices { predicates: Some(all(symbols, predicate)?), ..self.0 }))
    }

    /// More predicates, such as built-ins, that a program may call but not define.
    pub fn calls(self, symbols: impl IntoIterator<Item: AsRef<str>>) -> Result<Language> {
        Ok(Language(Choices { calls: all(symbols, predicate)?, ..self.0 }))
    }

    /// The function symbols and constants of an alphabet, such as `0/0` and `s/1`.
    pub fn functions(self, symbols: impl IntoIterator<Item: AsRef<str>>) -> Result<Language> {
        Ok(Language(Choices { functions: Some(all(symbols, function)?), ..self.0 }))
    }

    /// The most variables in one clause. The default is 5.
    pub fn variables(self, most: usize) -> Language {
        Language(Choices { variables: most, ..self.0 })
    }

    /// Measures a program's length in literals, not symbols.
    pub fn by_literals(self) -> Language {
        Language(Choices { measure: Measure::Literals, ..self.0 })
    }

    /// The symbols that this comes to in a task, and a warning if it seems too narrow.
    #[doc(hidden)]
    pub fn vocabulary<'a>(&self, task: &'a Task) -> Result<(Vocabulary<'a>, Option<Diagnostic>)> {
        if let Some(unknown) = self.0.calls.iter().find(|&call| !task.background.is_defined(call)) {
            let option = Mention::Calls;
            return Err(Error::input(format!("{option} names {unknown}, which is not defined")));
        }
        let mut vocabulary = Vocabulary::new(&task.background, &task.bias, self.0.clone());
        task.examples.scan(&mut |example| {
            vocabulary.notice(&example.atom);
            ControlFlow::Continue(())
        })?;
        let (widest, cap) = (vocabulary.widest_head(), self.0.variables);
        let warning = (widest > cap && cap == Choices::default().variables).then(|| {
            let message =
                format!("a head has {widest} places, but a clause has only {cap} variables");
            let option = Mention::Variables.with(widest);
            Diagnostic::warning(message)
                .help(format!("allow the most general head with {option} or more"))
        });
        Ok((vocabulary, warning))
    }
}

fn all<T>(
    symbols: impl IntoIterator<Item: AsRef<str>>,
    parse: fn(&str) -> Result<T, &'static str>,
) -> Result<Vec<T>> {
    symbols.into_iter().map(|symbol| parse(symbol.as_ref()).map_err(Error::input)).collect()
}

fn function(text: &str) -> Result<Function, &'static str> {
    const NOT_A_NAME: &str = "a name is an atom or a number, quoted as in Prolog if need be";
    let (name, arity) = text.rsplit_once('/').ok_or("expected NAME/ARITY, as in s/1")?;
    let arity: u8 = arity.trim().parse().or(Err("an arity is a whole number up to 255"))?;
    let name = match (name.trim(), arity) {
        ("[|]" | ".", 2) => Term::Atom(Atom::CONS),
        (name, _) => read_term(name, Operators::standard()).or(Err(NOT_A_NAME))?.term,
    };
    match name {
        Term::Var(_) | Term::Compound(_) => Err(NOT_A_NAME),
        _ if arity > 0 && name.name().is_none() => Err("only an atom can take arguments"),
        _ => Ok(Function { arity: arity.into(), name }),
    }
}

fn predicate(text: &str) -> Result<Predicate, &'static str> {
    let Function { arity, name } = function(text)?;
    Ok(Predicate::new(name.name().ok_or("a predicate's name is an atom")?.clone(), arity))
}
