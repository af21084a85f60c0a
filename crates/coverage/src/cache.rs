//! Everything that can be forgotten and worked out again.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use ulearn_syntax::Term;

use crate::body::Source;
use crate::column::{Basis, Column, ColumnKey, Projection};
use crate::head::Head;
use crate::part::{Part, PartKey};
use crate::ranking::{Extreme, Ranked, Scale};
use crate::table::Table;
use crate::worker::Scratch;

#[derive(Default)]
pub(crate) struct Cache {
    pub heads: Table<Term, Head>,
    pub columns: Table<ColumnKey, Column>,
    pub projections: Table<Basis, Projection>,
    pub parts: Table<PartKey, Part>,
    pub rankings: Table<(Source, Extreme, Scale), Box<[Ranked]>>,
    /// The private state of workers that are not in use, kept for its remembered answers.
    #[expect(clippy::vec_box, reason = "a worker takes its large state by pointer")]
    pub idle: Mutex<Vec<Box<Scratch>>>,
    bytes: AtomicUsize,
}

impl Cache {
    /// Roughly how much memory the cache holds.
    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    pub fn grow(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Ordering::Relaxed);
    }
}
