//! The state of one pass over a task's files, and what is done with each clause.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use encoding_rs::Encoding;
use hashbrown::HashSet;
use indexmap::IndexSet;
use ulearn_resolver::ProgramBuilder;
use ulearn_syntax::{Cancel, Predicate, Read, Term};

use super::declare::Declared;
use super::directive::Branch;
use super::output::Output;
use super::set::NamedFile;
use crate::check::Landmarks;
use crate::diagnostic::Errors;
use crate::dialect::Syntax;
use crate::example_files::{Run, not_an_example};
use crate::form::{Form, Labelled};
use crate::page::Page;
use crate::source::Source;
use crate::window::{Visitor, Window};
use crate::{Diagnostic, Diagnostics, ExampleFiles, Hooks, Location, Setting};

/// Files of examples are held in memory up to this many bytes of text in all.
const HELD_BYTES: u64 = 8 << 20;
/// This much of each run of examples is held in any case, for the checks to look at.
const SAMPLE_BYTES: u64 = 64 << 10;

/// What a file, or a section of one, holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Background,
    /// Background and examples.
    Mixed,
    /// Examples alone.
    Listed {
        positive: bool,
    },
}

/// A file being read.
pub(super) struct Open {
    pub source: Source,
    pub kind: Kind,
    /// The section, such as `begin_in_pos`, that has begun and not ended.
    pub section: Option<(Kind, Location)>,
    /// The `if` directives that have not met their `endif`.
    pub branches: Vec<Branch>,
    /// Whether all its examples are held. It is settled at the first.
    holds_all: Option<bool>,
}

pub(crate) struct Reading {
    pub(super) encoding: &'static Encoding,
    pub(super) cancel: Cancel,
    pub(super) syntax: Arc<Syntax>,
    pub(super) builder: ProgramBuilder,
    pub(super) output: Output,
    pub(super) declared: Declared,
    pub(super) landmarks: Landmarks,
    pub(super) errors: Errors,
    pub(super) warnings: Vec<Diagnostic>,

    /// The files being read, innermost last.
    pub(super) open: Vec<Open>,
    /// The canonical paths of files that are not to be read again.
    pub(super) seen: HashSet<PathBuf>,
    pub(super) files: Vec<PathBuf>,
    pub(super) named_files: Vec<NamedFile>,

    pub(super) form: Form,
    pub(super) examples: ExampleFiles,
    /// Whether the next example continues the last run.
    in_run: bool,
    room: u64,
    /// Whether examples are dropped, because other files replace them.
    pub(super) replaced: bool,
    pub(super) examples_seen: u64,
    weights_seen: bool,

    /// Whether a directive ended in `?`.
    pub(super) progol: bool,
    /// The predicates whose facts are read as Progol's examples.
    pub(super) progol_targets: Arc<[Predicate]>,
    /// The predicates of directives that may have been Progol's negatives.
    pub(super) denied: IndexSet<Predicate>,
}

impl Reading {
    pub(crate) fn new(encoding: &'static Encoding, cancel: Cancel) -> Self {
        let (mut builder, output) = (ProgramBuilder::new(), Output::default());
        builder.set_output(Box::new(output.clone()));
        Reading {
            encoding,
            cancel,
            syntax: Arc::default(),
            builder,
            output,
            declared: Declared::default(),
            landmarks: Landmarks::default(),
            errors: Errors::default(),
            warnings: Vec::new(),
            open: Vec::new(),
            seen: HashSet::new(),
            files: Vec::new(),
            named_files: Vec::new(),
            form: Form::Background,
            examples: ExampleFiles::default(),
            in_run: false,
            room: HELD_BYTES,
            replaced: false,
            examples_seen: 0,
            weights_seen: false,
            progol: false,
            progol_targets: Arc::new([]),
            denied: IndexSet::new(),
        }
    }

    /// The examples in these files, read with a task's syntax. A file's name gives its label,
    /// and where the name says nothing a plain atom is positive.
    pub(crate) fn examples_in(
        mut self,
        syntax: Arc<Syntax>,
        paths: impl Iterator<Item = PathBuf>,
    ) -> Result<ExampleFiles, Diagnostics> {
        self.syntax = syntax;
        let negative = Kind::Listed { positive: false };
        let labelled = paths.map(|path| (super::inputs::kind_by_name(&path) != negative, path));
        let examples = self.listed(labelled.map(|(positive, path)| (path, positive)));
        self.conclude()?;
        Ok(examples)
    }

    /// Reads files of examples, apart from those read so far.
    pub(super) fn listed(&mut self, files: impl Iterator<Item = (PathBuf, bool)>) -> ExampleFiles {
        let others = std::mem::take(&mut self.examples);
        self.replaced = false;
        for (path, positive) in files {
            let source = match path.exists() {
                true => Source::file(&path, self.encoding),
                false => Err(super::inputs::missing(&path)),
            };
            let read = source.and_then(|source| self.source(source, Kind::Listed { positive }));
            self.report(read);
        }
        std::mem::replace(&mut self.examples, others)
    }

    pub(super) fn report(&mut self, result: Result<(), Diagnostic>) {
        if let Err(error) = result {
            let _ = self.errors.push(error);
        }
    }

    /// Fails if reading was stopped, or has met errors.
    pub(super) fn conclude(&mut self) -> Result<(), Diagnostics> {
        if self.cancel.is_requested() {
            return Err(Diagnostic::error("stopped before the task had been read").into());
        }
        self.errors.take()
    }

    pub(super) fn source(&mut self, source: Source, kind: Kind) -> Result<(), Diagnostic> {
        if crate::popper::is_bias(&source) {
            return self.popper_bias(&source);
        }
        let mut window = Window::open(&source)?;
        self.files.extend(source.path().map(PathBuf::from));
        self.open.push(Open { source, kind, section: None, branches: Vec::new(), holds_all: None });
        self.reform();
        let read = window.visit(self);
        let closed = self.open.pop().expect("the file was pushed above");
        self.reform();
        read?;
        match closed.branches.into_iter().next() {
            Some(branch) => Err(Diagnostic::error("this `if` has no `endif`").at(branch.place)),
            None => Ok(()),
        }
    }

    pub(super) fn current(&mut self) -> &mut Open {
        self.open.last_mut().expect("clauses come from an open file")
    }

    /// What the text being read holds.
    pub(super) fn kind(&self) -> Kind {
        let kind = |open: &Open| open.section.as_ref().map_or(open.kind, |section| section.0);
        self.open.last().map_or(Kind::Background, kind)
    }

    /// Ends the run of examples, after anything that may change how the next clauses are read.
    pub(super) fn reform(&mut self) {
        self.in_run = false;
        self.form = match self.kind() {
            Kind::Background => Form::Background,
            Kind::Mixed => Form::Mixed(self.progol_targets.clone()),
            Kind::Listed { positive } => Form::Listed { positive },
        };
    }

    fn example(&mut self, labelled: Labelled, read: &Read, page: &mut Page) -> ControlFlow<()> {
        self.examples_seen += 1;
        if self.replaced {
            return ControlFlow::Continue(());
        }
        if labelled.weighted && !std::mem::replace(&mut self.weights_seen, true) {
            let message = "weights are unsupported: only the sign of each example's weight is used";
            self.warnings.push(Diagnostic::warning(message).at(page.locate(read.span)));
        }
        let range = page.range(read.span);
        let open = self.open.last_mut().expect("clauses come from an open file");
        let holds_all = *open.holds_all.get_or_insert_with(|| {
            let left = self.room.checked_sub(open.source.length());
            left.map(|left| self.room = left).is_some()
        });
        if !std::mem::replace(&mut self.in_run, true) {
            self.examples.runs.push(Run {
                source: open.source.clone(),
                syntax: self.syntax.clone(),
                form: self.form.clone(),
                range: range.clone(),
                held: Vec::new(),
                held_to: range.start,
            });
        }
        let run = self.examples.runs.last_mut().expect("a run has begun");
        run.range.end = range.end;
        if holds_all || range.start - run.range.start < SAMPLE_BYTES {
            run.held.push(labelled);
            run.held_to = range.end;
        } else if matches!(open.kind, Kind::Listed { .. }) && self.errors.is_empty() {
            // The rest can only be examples, and every scan reports its errors.
            run.range.end = u64::MAX;
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    fn background(&mut self, read: &Read, page: &mut Page) -> Result<(), Diagnostic> {
        let clause = &read.term;
        match clause.parts() {
            _ if matches!(self.form, Form::Listed { .. }) => {
                return Err(not_an_example(page.locate(read.span)));
            }
            _ if page.text(read.span).ends_with('?') => return self.directive(clause, read, page),
            Some(("set", [Term::Atom(name), _]))
                if name.as_str().len() > 1 && Setting::named(name.as_str()).is_some() =>
            {
                let warning =
                    Diagnostic::warning(format!("this is a fact, so it does not set `{name}`"));
                let help = "put `:-` before it".to_owned();
                self.declared.fails(|| warning.at(page.locate(read.span)).help(help));
            }
            Some((":-", [head, body])) if head.parts() == Some(("false", &[])) => {
                return self.constraint(body, read, page);
            }
            Some((":-" | "-->", [_, _])) => self.landmarks.rule(read, page),
            Some(("modeh" | "modeb" | "determination" | "predicate_cost", [_, _]))
                if self.is_bare_declaration(clause) =>
            {
                return self.directive(clause, read, page);
            }
            _ if !read.names.is_empty() => self.landmarks.open_fact(read, page),
            _ => {}
        }
        self.add(clause, read, page)
    }

    /// Adds a constraint under the one name that learners call.
    pub(super) fn constraint(
        &mut self,
        body: &Term,
        read: &Read,
        page: &mut Page,
    ) -> Result<(), Diagnostic> {
        let term = Term::compound(":-", [Term::atom(Hooks::CONSTRAINT), body.clone()]);
        let read = Read { term, names: read.names.clone(), span: read.span };
        self.landmarks.rule(&read, page);
        self.add(&read.term, &read, page)
    }

    fn add(&mut self, clause: &Term, read: &Read, page: &mut Page) -> Result<(), Diagnostic> {
        self.builder.add(clause).map_err(|error| {
            let joined = matches!(clause.parts(), Some((",", [_, _])));
            let help = "end each fact with a full stop, not a comma";
            Diagnostic::error(error.to_string())
                .at(page.locate(read.span))
                .help(joined.then(|| help.to_owned()))
        })
    }
}

impl Visitor for Reading {
    fn syntax(&self) -> &Arc<Syntax> {
        &self.syntax
    }

    fn clause(&mut self, read: Read, page: &mut Page) -> ControlFlow<()> {
        if self.cancel.is_requested() || self.errors.is_full() {
            return ControlFlow::Break(());
        }
        let parts = read.term.parts();
        let skipping = self.is_skipping();
        let done = match parts {
            Some(("end_of_file", [])) => return ControlFlow::Break(()),
            Some((":-", [goal])) if let Some(done) = self.conditional(goal, &read, page) => done,
            _ if skipping => Ok(()),
            _ if let Some(labelled) = self.form.example(&read.term) => {
                return self.example(labelled, &read, page);
            }
            Some((":-" | "?-", [goal])) => self.directive(goal, &read, page),
            _ => self.background(&read, page),
        };
        done.map_or_else(|error| self.errors.push(error), ControlFlow::Continue)
    }

    fn error(&mut self, error: Diagnostic) -> ControlFlow<()> {
        // A branch for another Prolog may well be in that Prolog's syntax.
        if self.is_skipping() { ControlFlow::Continue(()) } else { self.errors.push(error) }
    }
}
