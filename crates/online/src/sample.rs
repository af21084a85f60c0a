//! The examples seen so far.

use indexmap::IndexMap;
use ulearn_syntax::Term;
use ulearn_task::Example;

/// The distinct examples, in order of arrival. A repeat counts towards m and needs no proof.
#[derive(Default)]
pub(super) struct Sample {
    /// The number of examples, repeats included.
    pub m: usize,
    pub contradictory: bool,
    pub labels: IndexMap<Term, Label>,
    /// Positions in `labels`. An example that has just refuted one program usually refutes the
    /// next, so it moves to the front.
    pub order: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Label {
    pub positive: bool,
    /// n, the size of the atom.
    pub size: u64,
}

impl Sample {
    /// Adds an example, and says whether its atom is new.
    pub fn add(&mut self, Example { atom, positive }: &Example) -> bool {
        self.m += 1;
        if let Some(label) = self.labels.get(atom) {
            self.contradictory |= label.positive != *positive;
            return false;
        }
        self.order.push(self.labels.len());
        self.labels.insert(atom.clone(), Label { positive: *positive, size: atom.size() });
        true
    }
}
