//! Labelled examples, and the dataset from which learners take them.

use std::ops::ControlFlow;

use ulearn_syntax::Term;

use crate::Diagnostics;

/// An atom that the theory should prove, or should not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Example {
    /// The goal to prove. It may have variables.
    pub atom: Term,
    /// Whether it should be proved.
    pub positive: bool,
}

/// Examples that can be gone through any number of times, and need not fit in memory.
pub trait Dataset: Sync {
    /// Shows every example to `visit`, in the same order each time, until it breaks off.
    fn scan(&self, visit: &mut dyn FnMut(Example) -> ControlFlow<()>) -> Result<(), Diagnostics>;

    /// All the examples.
    fn to_vec(&self) -> Result<Vec<Example>, Diagnostics> {
        let mut examples = Vec::new();
        self.scan(&mut |example| {
            examples.push(example);
            ControlFlow::Continue(())
        })?;
        Ok(examples)
    }
}

impl Dataset for Vec<Example> {
    fn scan(&self, visit: &mut dyn FnMut(Example) -> ControlFlow<()>) -> Result<(), Diagnostics> {
        let _ = self.iter().cloned().try_for_each(visit);
        Ok(())
    }
}
