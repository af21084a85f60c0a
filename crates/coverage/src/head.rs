//! Which examples a clause's head matches, and what its variables are bound to.

use ulearn_resolver::Value;
use ulearn_syntax::{Term, Var};

use crate::column::Path;
use crate::cover::ExampleSet;
use crate::worker::Worker;

pub(crate) struct Head {
    pub matches: ExampleSet,
    /// The column of each variable's first occurrence.
    pub columns: Vec<(Var, u32)>,
}

/// The variables and the largest ground subterms of `head`, each with its path.
fn leaves(head: &Term) -> Vec<(Path, &Term)> {
    let (mut leaves, mut pending) = (Vec::new(), vec![(Path::new(), head)]);
    while let Some((path, term)) = pending.pop() {
        match term.predicate().filter(|_| !term.is_ground()) {
            None => leaves.push((path, term)),
            Some(symbol) => {
                for (number, arg) in term.args().iter().enumerate().rev() {
                    pending.push(([&path[..], &[(symbol.clone(), number)]].concat(), arg));
                }
            }
        }
    }
    leaves
}

impl<'a> Worker<'a> {
    /// Columns belong to paths, not to heads, so `mesh(A,1)` and `mesh(A,2)` share all their parts.
    pub(crate) fn head(&self, head: &Term) -> &'a Head {
        let heads = &self.cache.heads;
        &heads[heads.intern_in_turn(head, || self.match_head(head))]
    }

    fn match_head(&self, head: &Term) -> Head {
        let mut matches = vec![true; self.coverage.examples.len()];
        let mut columns: Vec<(Var, u32)> = Vec::new();
        for (path, leaf) in leaves(head) {
            let column = self.head_column(&path);
            let rows = matches.iter_mut().zip(self.column_values(column));
            let Term::Var(var) = leaf else {
                let constant = self.coverage.values.intern(leaf);
                rows.for_each(|(matches, value)| *matches &= Some(value) == constant);
                continue;
            };
            if let Some(&(_, first)) = columns.iter().find(|(seen, _)| seen == var) {
                let pairs = rows.zip(self.column_values(first));
                pairs.for_each(|((matches, value), first)| *matches &= value == first);
            } else {
                rows.for_each(|(matches, value)| *matches &= value != Value::NONE);
                columns.push((*var, column));
            }
        }
        self.cache.grow(matches.len() / 4 + 200);
        Head { matches: (0..matches.len()).filter(|&example| matches[example]).collect(), columns }
    }
}
