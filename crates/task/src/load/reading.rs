//! The state of one pass over a task's files, and the reading of each file.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use encoding_rs::Encoding;
use hashbrown::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use ulearn_resolver::ProgramBuilder;
use ulearn_syntax::{Atom, Cancel, Predicate, Read, Term};

use super::computed::Computed;
use super::declare::Declared;
use super::directive::Branch;
use super::folder::Found;
use super::hindsight::Hindsight;
use super::modules::Modules;
use super::output::Output;
use super::set::Stated;
use crate::check::Landmarks;
use crate::diagnostic::Errors;
use crate::dialect::Syntax;
use crate::example_files::Run;
use crate::layout::{Labelled, Layout, Wrapped, is_wrapper};
use crate::page::Page;
use crate::source::Source;
use crate::window::{Visitor, Window};
use crate::{Diagnostic, Diagnostics, ExampleFiles, Location, Severity};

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
    /// Whether it is part of the file that includes it.
    pub included: bool,
    pub module: Atom,
    /// The syntax outside it, if it is a module.
    pub outer_syntax: Option<Arc<Syntax>>,
    /// The goals to run once it has been read.
    pub initialization: Vec<(Term, Location)>,
    /// How many `encoding/1` directives it has had.
    pub encodings: usize,
}

/// Why a directive breaks off the reading of its file.
pub(super) enum Stop {
    /// The files being read end here. The place is kept until a clause is passed over.
    Halt(Option<Location>),
    /// The rest of the file is in this encoding.
    Recode(&'static Encoding),
}

/// A number of examples.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub positives: u64,
    pub negatives: u64,
}

impl Tally {
    pub fn total(self) -> u64 {
        self.positives + self.negatives
    }

    pub fn since(self, earlier: Tally) -> Tally {
        let positives = self.positives - earlier.positives;
        Tally { positives, negatives: self.negatives - earlier.negatives }
    }
}

/// Passes over a file up to one of its `encoding/1` directives.
struct Seeking {
    syntax: Arc<Syntax>,
    left: usize,
}

impl Visitor for Seeking {
    fn syntax(&self) -> &Arc<Syntax> {
        &self.syntax
    }

    fn clause(&mut self, read: Read, _: &mut Page) -> ControlFlow<()> {
        let is_encoding = |goal: &&Term| matches!(goal.parts(), Some(("encoding", [_])));
        if let Some((":-" | "?-", [goal])) = read.term.parts() {
            self.left = self.left.saturating_sub(goal.subterms().filter(is_encoding).count());
        }
        if self.left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn error(&mut self, _: Diagnostic) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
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

    pub(super) hindsight: Hindsight,
    pub(super) overrides: IndexMap<String, Stated>,
    /// Whether the builder has been lent the built-ins of the load phase.
    pub(super) lent: bool,
    /// The goals that the last proof ran in one piece, of which the first may have loaded a file.
    pub(super) unbroken: Vec<Term>,

    /// The files being read, innermost last.
    pub(super) open: Vec<Open>,
    pub(super) stop: Option<Stop>,
    /// The canonical paths of the files that have been read, and the modules that included them.
    pub(super) seen: HashSet<(PathBuf, Option<Atom>)>,
    pub(super) files: Vec<PathBuf>,
    pub(super) pipes: HashMap<PathBuf, Source>,
    pub(super) found: Vec<Found>,
    /// The files of Popper's bias.
    pub(super) biases: Vec<Source>,
    pub(super) modules: Modules,
    /// Whether the task defines `term_expansion/2` or `goal_expansion/2`.
    pub(super) expands: bool,
    /// The predicates that have rules with `=>`.
    pub(super) single_sided: IndexSet<Predicate>,

    pub(super) layout: Layout,
    pub(super) examples: ExampleFiles,
    /// Whether the next example continues the last run.
    in_run: bool,
    room: u64,
    /// Whether examples are dropped, because other files replace them.
    pub(super) replaced: bool,
    pub(super) seen_examples: Tally,
    pub(super) test_examples: Option<ExampleFiles>,
    pub(super) computed: Computed,
    /// The predicates of the examples that stand among the background.
    pub(super) wrapped: IndexSet<Predicate>,
    /// Whether any of those is in GILPS's form.
    pub(super) gilps: bool,
    /// If examples have variables, whether each is repeated or begins with `_`, and so is no slip.
    pub(super) variables_are_meant: Option<bool>,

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
            hindsight: Hindsight::default(),
            overrides: IndexMap::new(),
            lent: false,
            unbroken: Vec::new(),
            stop: None,
            pipes: HashMap::new(),
            found: Vec::new(),
            biases: Vec::new(),
            modules: Modules::default(),
            expands: false,
            single_sided: IndexSet::new(),
            layout: Layout::Background,
            examples: ExampleFiles::default(),
            in_run: false,
            room: HELD_BYTES,
            replaced: false,
            seen_examples: Tally::default(),
            test_examples: None,
            computed: Computed::default(),
            wrapped: IndexSet::new(),
            gilps: false,
            variables_are_meant: None,
            progol: false,
            progol_targets: Arc::new([]),
            denied: IndexSet::new(),
        }
    }

    /// Takes over what earlier readings have found, and the settings that override the files'.
    pub(super) fn prepare(
        &mut self,
        hindsight: Hindsight,
        pipes: HashMap<PathBuf, Source>,
        overrides: &[(String, String)],
    ) {
        if let Some(targets) = &hindsight.progol {
            (self.progol, self.progol_targets) = (true, targets.clone());
            Arc::make_mut(&mut self.syntax).use_progol();
            self.builder.set_operators(&self.syntax.operators);
        }
        self.modules.names.clone_from(&hindsight.names);
        (self.hindsight, self.pipes) = (hindsight, pipes);
        for (name, value) in overrides {
            self.overrides.shift_remove(name);
            self.overrides.insert(name.clone(), Stated::overriding(value));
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
        let (replaced, seen) = (std::mem::take(&mut self.replaced), self.seen_examples);
        for (path, positive) in files {
            let source = match path.exists() {
                true => self.source_of(&path),
                false => Err(super::inputs::missing(&path)),
            };
            let read =
                source.and_then(|source| self.source(source, Kind::Listed { positive }, false));
            self.report(read);
            self.stop = None;
        }
        (self.replaced, self.seen_examples) = (replaced, seen);
        std::mem::replace(&mut self.examples, others)
    }

    pub(super) fn report(&mut self, result: Result<(), Diagnostic>) {
        if let Err(error) = result {
            let _ = self.errors.push(error);
        }
    }

    pub(super) fn diagnose(&mut self, diagnostic: Diagnostic) {
        match diagnostic.severity {
            Severity::Error => self.report(Err(diagnostic)),
            _ => self.warnings.push(diagnostic),
        }
    }

    /// Fails if reading was stopped, or has met errors.
    pub(super) fn conclude(&mut self) -> Result<(), Diagnostics> {
        if self.cancel.is_requested() {
            return Err(Diagnostic::error("stopped before the task had been read").into());
        }
        self.errors.take()
    }

    pub(super) fn source(
        &mut self,
        source: Source,
        kind: Kind,
        included: bool,
    ) -> Result<(), Diagnostic> {
        if !matches!(kind, Kind::Listed { .. }) && crate::popper::is_bias(&source) {
            self.biases.push(source);
            return Ok(());
        }
        self.files.extend(source.path().map(PathBuf::from));
        let module = self.module();
        self.attribute(&module);
        let (section, branches, holds_all, outer_syntax, initialization) = Default::default();
        self.open.push(Open {
            source,
            kind,
            section,
            branches,
            holds_all,
            included,
            module,
            outer_syntax,
            initialization,
            encodings: 0,
        });
        self.reform();
        let read = self.read_open_file();
        self.attribute(&self.module());
        let closed = self.open.pop().expect("the file was pushed above");
        if let Some(syntax) = closed.outer_syntax {
            self.builder.set_operators(&syntax.operators);
            self.syntax = syntax;
        }
        self.reform();
        read?;
        match closed.branches.into_iter().next().filter(|_| self.stop.is_none()) {
            Some(branch) => Err(Diagnostic::error("this `if` has no `endif`").at(branch.place)),
            None => Ok(()),
        }
    }

    fn read_open_file(&mut self) -> Result<(), Diagnostic> {
        self.expand_mark("begin_of_file")?;
        Window::open(&self.current().source)?.visit(self)?;
        while let Some(Stop::Recode(encoding)) = self.stop {
            self.stop = None;
            let syntax = self.syntax.clone();
            let open = self.current();
            open.source = open.source.recoded(encoding);
            let mut window = Window::open(&open.source)?;
            window.visit(&mut Seeking { syntax, left: open.encodings })?;
            window.visit(self)?;
        }
        self.expand_mark("end_of_file")?;
        for (goal, place) in std::mem::take(&mut self.current().initialization) {
            if self.stop.is_none() && self.errors.is_empty() {
                let done = self.execute(&goal, &place);
                self.report(done.map_err(|error| error.or_at(place)));
            }
        }
        // `halt` ends the files that are open, and no others.
        self.stop.take_if(|_| self.open.len() == 1);
        Ok(())
    }

    /// The file being read, or the one that includes it.
    pub(super) fn unit(&mut self) -> &mut Open {
        self.open.iter_mut().rfind(|open| !open.included).expect("the first file is not included")
    }

    pub(super) fn lists_examples(&self) -> bool {
        matches!(self.layout, Layout::Listed { .. })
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
        self.layout = match self.kind() {
            Kind::Background => Layout::Background,
            Kind::Mixed => {
                let wrapped = match &self.hindsight.wrapped_targets {
                    _ if self.hindsight.defers_examples => Wrapped::Deferred,
                    Some(targets) => Wrapped::Only(targets.clone()),
                    None => Wrapped::Any,
                };
                Layout::Mixed { targets: self.progol_targets.clone(), wrapped }
            }
            Kind::Listed { positive } => Layout::Listed { positive },
        };
    }

    /// Counts an example, which is `mixed` if it stands among the background.
    pub(super) fn count(&mut self, labelled: &Labelled, mixed: bool) {
        let (tally, atom) = (&mut self.seen_examples, &labelled.example.atom);
        *if labelled.example.positive { &mut tally.positives } else { &mut tally.negatives } += 1;
        let is_last =
            |it: &Predicate| (Some(&it.name), it.arity) == (atom.name(), atom.args().len());
        if mixed && !self.wrapped.last().is_some_and(is_last) {
            self.wrapped.extend(atom.predicate());
        }
    }

    fn example(&mut self, labelled: Labelled, read: &Read, page: &mut Page) -> ControlFlow<()> {
        let mixed = !self.lists_examples();
        self.count(&labelled, mixed);
        if !read.names.is_empty() {
            let is_meant = |(at, name): (usize, &Atom)| {
                name.as_str().starts_with('_')
                    || read.term.vars().filter(|it| it.index() == at).nth(1).is_some()
            };
            *self.variables_are_meant.get_or_insert(true) &=
                read.names.iter().enumerate().all(is_meant);
        }
        self.gilps |= mixed && read.term.args().len() > 1 && is_wrapper(&read.term);
        if self.replaced {
            return ControlFlow::Continue(());
        }
        if let Err(error) = labelled.check_weight() {
            return self.errors.push(error.at(page.locate(read.span)));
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
                layout: self.layout.clone(),
                range: range.clone(),
                held: Vec::new(),
                held_to: range.start,
            });
        }
        let run = self.examples.runs.last_mut().expect("a run has begun");
        run.range.end = range.end;
        if holds_all || self.expands && mixed || range.start - run.range.start < SAMPLE_BYTES {
            run.held.push(labelled);
            run.held_to = range.end;
        } else if matches!(open.kind, Kind::Listed { .. }) && self.errors.is_empty() {
            // The rest can only be examples, and every scan reports its errors.
            run.range.end = u64::MAX;
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    /// Takes a clause that expansion has nothing more to do with.
    pub(super) fn statement(&mut self, read: &Read, page: &mut Page) -> ControlFlow<()> {
        let done = match read.term.parts() {
            _ if let Some(labelled) = self.layout.example(&read.term) => {
                return self.example(labelled, read, page);
            }
            Some((":-" | "?-", [goal])) => self.directive(goal, read, page),
            _ => self.background(read, page),
        };
        done.map_or_else(|error| self.errors.push(error), ControlFlow::Continue)
    }

    /// Breaks if a directive has ended the reading of this file.
    fn check_stop(&mut self) -> ControlFlow<()> {
        let Some(stop) = &mut self.stop else { return ControlFlow::Continue(()) };
        if let Stop::Halt(place @ Some(_)) = stop {
            let warning =
                Diagnostic::warning("`halt` ends the loading, so what follows is not read");
            self.warnings.push(warning.at(place.take()));
        }
        ControlFlow::Break(())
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
        self.check_stop()?;
        let skipping = self.is_skipping();
        match read.term.parts() {
            Some(("end_of_file", [])) => ControlFlow::Break(()),
            Some((":-", [goal])) if let Some(done) = self.conditional(goal, &read, page) => {
                done.map_or_else(|error| self.errors.push(error), ControlFlow::Continue)
            }
            _ if skipping => ControlFlow::Continue(()),
            _ if self.expands && !self.lists_examples() => self.expand(&read, page),
            _ => self.statement(&read, page),
        }
    }

    fn error(&mut self, error: Diagnostic) -> ControlFlow<()> {
        self.check_stop()?;
        // A branch for another Prolog may well be in that Prolog's syntax.
        if self.is_skipping() { ControlFlow::Continue(()) } else { self.errors.push(error) }
    }
}
