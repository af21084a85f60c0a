//! A task's examples: held in memory if their files are small, and otherwise read at each scan.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use indexmap::IndexSet;
use ulearn_syntax::{Predicate, Read};

use crate::diagnostic::Errors;
use crate::dialect::Syntax;
use crate::layout::{Labelled, Layout};
use crate::page::Page;
use crate::source::Source;
use crate::window::{Visitor, Window};
use crate::{Dataset, Diagnostic, Diagnostics, Example, Location};

/// Examples that follow one another in one file, with no directive between them.
#[derive(Clone)]
pub(crate) struct Run {
    pub source: Source,
    pub syntax: Arc<Syntax>,
    pub layout: Layout,
    /// Where it lies in the decoded source. It ends at `u64::MAX` if loading stopped short of the
    /// file's end.
    pub range: Range<u64>,
    /// Its first examples, or all of them.
    pub held: Vec<Labelled>,
    /// Where the held examples end.
    pub held_to: u64,
}

impl Run {
    fn read(
        &self,
        from: u64,
        visit: impl FnMut(Labelled, &Read, &mut Page) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Diagnostics> {
        let mut window = Window::open(&self.source)?;
        window.skip_to(from)?;
        let flow = ControlFlow::Continue(());
        let mut again = Rereading { run: self, visit, errors: Errors::default(), flow };
        window.visit(&mut again)?;
        again.errors.take()?;
        Ok(again.flow)
    }
}

struct Rereading<'a, F> {
    run: &'a Run,
    visit: F,
    errors: Errors,
    flow: ControlFlow<()>,
}

impl<F: FnMut(Labelled, &Read, &mut Page) -> ControlFlow<()>> Visitor for Rereading<'_, F> {
    fn syntax(&self) -> &Arc<Syntax> {
        &self.run.syntax
    }

    fn clause(&mut self, read: Read, page: &mut Page) -> ControlFlow<()> {
        if page.range(read.span).start >= self.run.range.end {
            return ControlFlow::Break(());
        }
        match self.run.layout.example(&read.term) {
            Some(labelled) if let Err(error) = labelled.check_weight() => {
                self.error(error.at(page.locate(read.span)))
            }
            Some(labelled) if self.errors.is_empty() => {
                self.flow = (self.visit)(labelled, &read, page);
                self.flow
            }
            None if matches!(self.run.layout, Layout::Listed { .. }) => {
                self.error(not_an_example(page.locate(read.span)))
            }
            _ => ControlFlow::Continue(()),
        }
    }

    fn error(&mut self, error: Diagnostic) -> ControlFlow<()> {
        self.errors.push(error)
    }
}

pub(crate) fn not_an_example(place: Location) -> Diagnostic {
    Diagnostic::error("this stands among the examples, but it is not one")
        .at(place)
        .help("write each example as one fact, and put rules in the background".to_owned())
}

/// The examples in a task's files, in the order in which they are written.
#[derive(Clone, Default)]
pub struct ExampleFiles {
    pub(crate) runs: Vec<Run>,
}

impl ExampleFiles {
    /// Whether there are no examples.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Whether some are read from their files at each scan.
    pub fn is_streamed(&self) -> bool {
        self.runs.iter().any(|run| run.held_to < run.range.end)
    }

    /// The examples that are in memory: all of a small file's, and the first of a large one's.
    pub fn held(&self) -> impl Iterator<Item = &Example> + Clone {
        let held = self.runs.iter().flat_map(|run| &run.held);
        held.flat_map(|labelled| std::iter::repeat_n(&labelled.example, labelled.count()))
    }

    /// The predicates of the examples that are in memory.
    pub(crate) fn predicates(&self) -> IndexSet<Predicate> {
        let mut predicates: IndexSet<Predicate> = IndexSet::new();
        for Example { atom, .. } in self.held() {
            let own = (atom.name(), atom.args().len());
            if predicates.last().is_none_or(|last| (Some(&last.name), last.arity) != own) {
                predicates.extend(atom.predicate());
            }
        }
        predicates
    }

    /// Adds examples that are written in no file.
    pub(crate) fn hold(&mut self, held: Vec<Labelled>) {
        if !held.is_empty() {
            let (source, syntax, layout) =
                (Source::text("", ""), Arc::default(), Layout::Background);
            self.runs.push(Run { source, syntax, layout, range: 0..0, held, held_to: 0 });
        }
    }

    /// Each example's fold, in the order of a scan, if every one is given as
    /// `example(Atom, Weight, Fold)`.
    pub fn fold_labels(&self) -> Result<Option<Vec<u32>>, Diagnostics> {
        let mut folds = Vec::new();
        let flow = self.scan_labelled(|labelled| {
            let fold = labelled.fold.map(|fold| folds.push(fold));
            fold.map_or(ControlFlow::Break(()), ControlFlow::Continue)
        })?;
        Ok((flow.is_continue() && !folds.is_empty()).then_some(folds))
    }

    /// Where an example is first written. No places are kept, so this reads its file again.
    pub fn locate(&self, example: &Example) -> Option<Location> {
        let holding =
            self.runs.iter().filter(|run| run.held.iter().any(|held| held.example == *example));
        let streamed = self.runs.iter().filter(|run| run.held_to < run.range.end);
        holding.chain(streamed).find_map(|run| {
            let mut place = None;
            let _ = run.read(run.range.start, |labelled, read, page| {
                if labelled.example != *example {
                    return ControlFlow::Continue(());
                }
                place = Some(page.locate(read.span));
                ControlFlow::Break(())
            });
            place
        })
    }

    fn scan_labelled(
        &self,
        mut visit: impl FnMut(Labelled) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Diagnostics> {
        let mut visit = |labelled: Labelled| {
            let count = labelled.count();
            std::iter::repeat_n(labelled, count).try_for_each(&mut visit)
        };
        for run in &self.runs {
            let mut flow = run.held.iter().cloned().try_for_each(&mut visit);
            if flow.is_continue() && run.held_to < run.range.end {
                flow = run.read(run.held_to, |labelled, _, _| visit(labelled))?;
            }
            if flow.is_break() {
                return Ok(flow);
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

impl Dataset for ExampleFiles {
    fn scan(&self, visit: &mut dyn FnMut(Example) -> ControlFlow<()>) -> Result<(), Diagnostics> {
        self.scan_labelled(|labelled| visit(labelled.example)).map(drop)
    }
}
