//! Theories, and the versioned file that holds one. The file is plain Prolog: all that is
//! particular to ulearn stands in comments at its top.

use std::fmt::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;
use ulearn_resolver::{Bound, COST_TABLE_VERSION};
use ulearn_syntax::{Clause, Operators, Predicate, Read, Reader};

use crate::diagnostic::Errors;
use crate::dialect::Syntax;
use crate::goals::leaves;
use crate::page::Page;
use crate::source::Source;
use crate::window::{Visitor, Window};
use crate::{Diagnostic, Diagnostics, Task};

/// The version of the theory file's format.
pub const THEORY_FORMAT: u32 = 1;

const THEORY_MARK: &str = "% ulearn theory:";
pub(crate) const EXPORT_MARK: &str = "% ulearn export:";
const PREDICTIONS_MARK: &str = "% ulearn predictions";
const RELIANCE: &str = "% This theory relies on its bound";

/// A hypothesis: a logic program and the bound under which it is run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Theory {
    /// The complete definition of each predicate that it defines.
    pub clauses: Vec<Clause>,
    /// The steps that a proof may take.
    pub bound: Bound,
    /// Whether some negative is rejected only because its proof runs out of steps, so that a
    /// Prolog without a bound would not give the same answers.
    pub relies_on_bound: bool,
}

/// Text to put in a theory file, as comments. Each string may have several lines.
#[derive(Clone, Debug, Default)]
pub struct Comments {
    /// Goes before the first clause.
    pub header: String,
    /// One above each clause, in order.
    pub clauses: Vec<String>,
    /// Goes after the last clause.
    pub footer: String,
}

/// The text before a file's first clause, where its heading is, whatever was put above that.
fn preamble(source: &Source) -> Result<String, Diagnostic> {
    const FRAMING: &[&str] = &[
        "encoding",
        "style_check",
        "module",
        "use_module",
        "dynamic",
        "discontiguous",
        "table",
        "op",
    ];
    let is_framing = |read: &Read| match read.term.parts() {
        Some((":-", [goal])) => goal.name().is_some_and(|name| FRAMING.contains(&name.as_str())),
        _ => false,
    };
    let mut count = 1 << 16;
    loop {
        let text = source.start(count)?;
        let mut reader = Reader::new(&text);
        let items = std::iter::from_fn(|| reader.next(Operators::standard()));
        let mut clauses = items.filter(|item| !item.as_ref().is_ok_and(is_framing));
        let is_whole = count as u64 >= source.length();
        let end = match clauses.next() {
            Some(Ok(read)) => read.span.start,
            // An error at a comment's opening means only that its end has not been decoded.
            Some(Err(error)) if is_whole || !text[error.span.start..].starts_with("/*") => {
                error.span.start
            }
            None if is_whole => text.len(),
            _ => {
                count *= 8;
                continue;
            }
        };
        return Ok(text[..end].to_owned());
    }
}

/// What follows `mark`, if a line has it.
fn marked<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    text.split(['\r', '\n']).find_map(|line| line.trim_start().strip_prefix(mark))
}

/// Whether a file is a theory, an export or predictions, and so no part of a task.
pub(crate) fn is_our_output(source: &Source) -> Result<bool, Diagnostic> {
    let preamble = preamble(source)?;
    let is_marked = |mark: &&str| marked(&preamble, mark).is_some();
    Ok([THEORY_MARK, EXPORT_MARK].iter().any(is_marked) || are_predictions(source)?)
}

/// Whether a file is the output of `predict`.
pub(crate) fn are_predictions(source: &Source) -> Result<bool, Diagnostic> {
    // Predictions from a release that wrote no heading show by the comment after each positive.
    let is_predicted = |line: &str| {
        let by = line.strip_prefix("pos(").and_then(|rest| rest.rsplit_once(").  % "));
        let is_clause =
            |by: &str| by.strip_prefix("clause ").is_some_and(|it| it.parse::<u32>().is_ok());
        by.is_some_and(|(_, by)| by == "background" || is_clause(by))
    };
    Ok(marked(&preamble(source)?, PREDICTIONS_MARK).is_some()
        || source
            .opening()?
            .lines()
            .find(|it| !it.is_empty() && !it.starts_with('%') && !it.starts_with("neg("))
            .is_some_and(is_predicted))
}

fn commented(text: &str) -> String {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    lines.map(|line| format!("% {line}").trim_end().to_owned() + "\n").collect()
}

impl Theory {
    /// The number of literals, heads included. Each goal within `\+`, `once/1` or the like counts.
    pub fn length(&self) -> usize {
        let goals = self.clauses.iter().flat_map(|clause| &clause.body);
        self.clauses.len() + goals.map(|goal| leaves(goal).count().max(1)).sum::<usize>()
    }

    /// The predicates that it defines, in order.
    pub fn predicates(&self) -> IndexSet<Predicate> {
        self.clauses.iter().map(Clause::predicate).collect()
    }

    /// The first lines of a file that holds this theory.
    pub(crate) fn heading(&self, mark: &str) -> String {
        let bound = self.bound;
        let mut text = format!(
            "{mark} format {THEORY_FORMAT}, cost table {COST_TABLE_VERSION}, bound {bound}\n"
        );
        if self.relies_on_bound {
            text += RELIANCE;
            text += ": a Prolog without one may not end on some negatives.\n";
        }
        text
    }

    /// The text of its file.
    pub fn to_file(&self, comments: &Comments) -> String {
        let mut body = commented(&comments.header);
        let mut order: Vec<Predicate> = self.clauses.iter().map(Clause::predicate).collect();
        order.dedup();
        let mut seen = IndexSet::new();
        let scattered: IndexSet<&Predicate> = order.iter().filter(|p| !seen.insert(*p)).collect();
        for predicate in scattered {
            let _ = writeln!(body, ":- discontiguous({predicate}).");
        }
        for (index, clause) in self.clauses.iter().enumerate() {
            let comment = commented(comments.clauses.get(index).map_or("", String::as_str));
            let _ = write!(body, "\n{comment}{}\n", clause.pretty());
        }
        if !comments.footer.is_empty() {
            let _ = write!(body, "\n{}", commented(&comments.footer));
        }
        let encoding = if body.is_ascii() { "" } else { ":- encoding(utf8).\n" };
        self.heading(THEORY_MARK) + encoding + &body
    }
}

/// The bound that a theory file's first line records, if this version can honour it.
fn recorded_bound(line: &str) -> Result<Bound, String> {
    let field = |name: &str| {
        let value = line.split(',').find_map(|field| field.trim().strip_prefix(name));
        value.map(str::trim).ok_or_else(|| format!("its first line gives no {name}"))
    };
    for (name, known) in [("format", THEORY_FORMAT), ("cost table", COST_TABLE_VERSION)] {
        let version = field(name)?;
        if version.parse() != Ok(known) {
            return Err(format!("it has {name} {version}, and this ulearn has {name} {known}"));
        }
    }
    let bound = field("bound")?;
    bound.parse().map_err(|_| format!("`{bound}` on its first line is not a bound"))
}

struct TheoryReading {
    syntax: Arc<Syntax>,
    clauses: Vec<Clause>,
    errors: Errors,
}

impl TheoryReading {
    fn take(&mut self, read: &Read) -> Result<(), Diagnostic> {
        if let Some((":-" | "?-", [goal])) = read.term.parts() {
            return match goal.parts() {
                Some(("encoding" | "discontiguous" | "dynamic" | "style_check", [_])) => Ok(()),
                Some(("op", args @ [_, _, _])) => Arc::make_mut(&mut self.syntax).define(args),
                _ => Err(Diagnostic::error("a theory holds clauses, not this directive")
                    .help("the theory's file comes first, then the task's".to_owned())),
            };
        }
        let clause = Clause::from_term(&read.term).filter(|c| c.head.name() != Some(&"-->".into()));
        self.clauses.push(clause.ok_or_else(|| Diagnostic::error("this is not a clause"))?);
        Ok(())
    }
}

impl Visitor for TheoryReading {
    fn syntax(&self) -> &Arc<Syntax> {
        &self.syntax
    }

    fn clause(&mut self, read: Read, page: &mut Page) -> ControlFlow<()> {
        match self.take(&read) {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => self.errors.push(error.at(page.locate(read.span))),
        }
    }

    fn error(&mut self, error: Diagnostic) -> ControlFlow<()> {
        self.errors.push(error)
    }
}

impl Task {
    /// Reads a theory file. A plain Prolog file will do too: it is read with the task's
    /// operators, and takes the task's bound.
    pub fn read_theory(&self, path: impl AsRef<Path>) -> Result<Theory, Diagnostics> {
        self.theory_in(&Source::file(path.as_ref(), encoding_rs::UTF_8)?)
    }

    /// Reads the text of a theory file, as [`Task::read_theory`] does.
    pub fn parse_theory(&self, name: &str, text: &str) -> Result<Theory, Diagnostics> {
        self.theory_in(&Source::text(name, text))
    }

    fn theory_in(&self, source: &Source) -> Result<Theory, Diagnostics> {
        let preamble = preamble(source)?;
        let (bound, syntax) = match marked(&preamble, THEORY_MARK) {
            None => (self.settings.bound, self.syntax.clone()),
            Some(line) => {
                let refused =
                    |why| Diagnostic::error(format!("cannot use `{}`: {why}", source.name));
                (recorded_bound(line).map_err(refused)?, Arc::default())
            }
        };
        let relies_on_bound = marked(&preamble, RELIANCE).is_some();
        let mut reading = TheoryReading { syntax, clauses: Vec::new(), errors: Errors::default() };
        Window::open(source)?.visit(&mut reading)?;
        reading.errors.take()?;
        Ok(Theory { clauses: reading.clauses, bound, relies_on_bound })
    }
}
