//! A theory, and its file.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ulearn_model::Comments;
use ulearn_task::OutputFile;

use crate::{Clause, Error, Result, Task};

/// A logic program, with the bound on the steps of its proofs.
///
/// It is run over a task's background, whose definitions of its targets it replaces. The task need
/// not be the one that it was learned from: its helpers are kept apart from the background. It shows as the text of its file, which any
/// Prolog loads. Two are equal if that text is.
///
/// ```
/// # let task = ulearn::Task::parse(
/// #     ":- modeh(1, p(+t)). :- modeb(1, q(+t)). q(1). q(2). q(4). pos(p(1)). pos(p(2)). neg(p(3)).",
/// # )?;
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("theory.pl");
/// let theory = task.learn()?.into_theory();
/// theory.save(&path)?;
/// assert_eq!(task.load_theory(&path)?, theory);
/// # Ok::<(), ulearn::Error>(())
/// ```
#[derive(Clone)]
pub struct Theory {
    inner: Arc<ulearn_model::Theory>,
    /// The files of its task, which saving must not replace.
    inputs: Arc<[PathBuf]>,
}

impl Theory {
    pub(crate) fn new(mut inner: ulearn_model::Theory, task: &Task) -> Theory {
        inner.clauses.iter_mut().for_each(|clause| *clause = clause.renumbered());
        Theory { inner: Arc::new(inner), inputs: task.inputs() }
    }

    pub(crate) fn inner(&self) -> &ulearn_model::Theory {
        &self.inner
    }

    /// The clauses, in order.
    pub fn clauses(&self) -> impl ExactSizeIterator<Item = Clause> + DoubleEndedIterator {
        self.inner.clauses.iter().cloned().map(Clause)
    }

    /// Whether it has no clauses.
    pub fn is_empty(&self) -> bool {
        self.inner.clauses.is_empty()
    }

    /// The number of literals, heads included.
    pub fn literals(&self) -> usize {
        self.inner.length()
    }

    /// The steps that a proof may take, if its goal has this many symbols.
    pub fn step_bound(&self, symbols: u64) -> u64 {
        self.inner.bound.budget(symbols)
    }

    /// Whether some training negative is rejected only because its proof runs out of
    /// steps. A Prolog without a bound may not end on such an atom.
    pub fn relies_on_bound(&self) -> bool {
        self.inner.relies_on_bound
    }

    /// Writes its file, which [`Task::load_theory`] and the command line read. The file appears
    /// whole or not at all.
    ///
    /// # Errors
    ///
    /// Fails if the path cannot be written, or is one of the files of the theory's task.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let file = OutputFile::new(path.as_ref(), self.inputs.iter());
        file.and_then(|file| file.write(|out| write!(out, "{self}"))).map_err(Error::output)
    }
}

impl PartialEq for Theory {
    fn eq(&self, other: &Theory) -> bool {
        self.inner == other.inner
    }
}

impl Eq for Theory {}

impl fmt::Display for Theory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.inner.to_file(&Comments::default()))
    }
}

impl fmt::Debug for Theory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Theory")
            .field("clauses", &Vec::from_iter(self.clauses()))
            .field("bound", &format_args!("{}", self.inner.bound))
            .finish_non_exhaustive()
    }
}
