//! A theory with its background, for another Prolog.

use serde::Serialize;

use crate::control::Listener;
use crate::{Diagnostic, Result, Task, Theory};

/// What [`Task::export`] gives.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Exported {
    /// The text of the file.
    pub program: String,
    /// Signs that the theory is for another task, and the helpers that were renamed.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

impl Task {
    /// The background and a theory as one plain Prolog file.
    pub fn export(&self, theory: &Theory) -> Result<Exported> {
        let (task, mut text) = (self.inner(), Vec::new());
        self.limits().watch(Listener::default(), |call| {
            let (theory, notes) = theory.inner().adopt(task, &task.example_predicates());
            theory.export(task, &mut text).expect("memory takes every write");
            let program = String::from_utf8(text).expect("terms are written as text");
            Ok(Exported { program, warnings: call.warnings(notes) })
        })
    }
}

/// Text that needs no warnings, such as a [`Model`](crate::Model)'s SQL.
impl From<String> for Exported {
    fn from(program: String) -> Exported {
        Exported { program, warnings: Vec::new() }
    }
}
