//! Theories, and the versioned file that holds one. The file is plain Prolog: all that is
//! particular to ulearn stands in comments at its top.

use std::fmt::Write;

use indexmap::IndexSet;
use ulearn_resolver::{Bound, COST_TABLE_VERSION, ClauseError, Program};
use ulearn_syntax::{Clause, Predicate};
use ulearn_task::{ClauseFile, Diagnostic, Diagnostics, THEORY_MARK, Task, leaves};

/// The versions of the theory file's format.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    /// Clauses that prove the positives.
    Theory = 1,
    /// A [`Model`](crate::Model) of classes or numbers.
    Model = 2,
}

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
    pub(crate) fn heading(&self, mark: &str, format: Format) -> String {
        let (bound, format) = (self.bound, format as u32);
        let mut text =
            format!("{mark} format {format}, cost table {COST_TABLE_VERSION}, bound {bound}\n");
        if self.relies_on_bound {
            text += RELIANCE;
            text += ": a Prolog without one may not end on some negatives.\n";
        }
        text
    }

    /// The text of its file.
    pub fn to_file(&self, comments: &Comments) -> String {
        self.written(self.heading(THEORY_MARK, Format::Theory), comments)
    }

    pub(crate) fn written(&self, heading: String, comments: &Comments) -> String {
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
        let encoding =
            if body.is_ascii() && heading.is_ascii() { "" } else { ":- encoding(utf8).\n" };
        heading + encoding + &body
    }
}

/// The format and the bound that a file's first line records, if it has such a line.
pub(crate) fn recorded(file: &ClauseFile) -> Result<Option<(Format, Bound)>, Diagnostic> {
    let read = |line: &str| {
        let field = |name: &str| {
            let value = line.split(',').find_map(|field| field.trim().strip_prefix(name));
            value.map(str::trim).ok_or_else(|| format!("its first line gives no {name}"))
        };
        let format = match field("format")? {
            "1" => Format::Theory,
            "2" => Format::Model,
            other => {
                return Err(format!("it has format {other}, and this ulearn has formats 1 and 2"));
            }
        };
        let (version, known) = (field("cost table")?, COST_TABLE_VERSION);
        if version.parse() != Ok(known) {
            return Err(format!(
                "it has cost table {version}, and this ulearn has cost table {known}"
            ));
        }
        let bound = field("bound")?;
        let bound =
            bound.parse().map_err(|_| format!("`{bound}` on its first line is not a bound"))?;
        Ok((format, bound))
    };
    let refused = |why| Diagnostic::error(format!("cannot use `{}`: {why}", file.name()));
    file.marked(THEORY_MARK).next().map(read).transpose().map_err(refused)
}

impl Theory {
    /// Reads a theory file. A plain Prolog file will do too: it is read with the task's operators,
    /// and takes the task's bound.
    pub fn read(file: &ClauseFile, task: &Task) -> Result<Theory, Diagnostics> {
        let recorded = recorded(file)?.map(|(_, bound)| bound);
        Ok(Theory {
            clauses: file.clauses(recorded.is_none().then_some(task))?,
            bound: recorded.unwrap_or(task.settings.bound),
            relies_on_bound: file.marked(RELIANCE).next().is_some(),
        })
    }

    /// The program in which it replaces the background's definitions.
    pub fn over(&self, background: &Program) -> Result<Program, Diagnostic> {
        background.with_theory(&self.clauses).map_err(unrunnable)
    }
}

/// The error for a theory that has something which is no clause.
pub fn unrunnable(error: ClauseError) -> Diagnostic {
    Diagnostic::error(format!("the theory cannot be run: {error}"))
}
