//! Looking for the likely mistakes in a task.

use std::ops::ControlFlow;

use serde::Serialize;
use ulearn_task::Dataset;

use crate::{Diagnostic, Result, Severity, Task};

/// What [`Task::check`] found, and the size of the task.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Checked {
    /// How many of the diagnostics are more than notes.
    pub mistakes: usize,
    /// What arose in reading the task, then what the checks found.
    pub diagnostics: Vec<Diagnostic>,
    /// The number of positive examples.
    pub positives: u64,
    /// The number of negative examples.
    pub negatives: u64,
    /// The number of clauses in the background.
    pub clauses: usize,
    /// The number of mode declarations.
    pub modes: usize,
}

impl Task {
    /// The likely mistakes that can be found at next to no cost. They are among the
    /// [warnings](Task::warnings) already, unless the task was built
    /// [unchecked](crate::TaskBuilder::unchecked).
    pub fn check_quickly(&self) -> Result<Vec<Diagnostic>> {
        self.limits().run(|call| Ok(call.warnings(self.inner().check())))
    }

    /// Looks for mistakes in every example and with more trial calls, and notes what is odd but
    /// may be meant.
    pub fn check(&self) -> Result<Checked> {
        let task = self.inner();
        self.limits().run(|call| {
            let found = task.warnings.iter().cloned().chain(task.check_thoroughly()?);
            let (diagnostics, mut counts) = (call.warnings(found), [0, 0]);
            task.examples.scan(&mut |example| {
                counts[usize::from(example.positive)] += 1;
                if call.cancel.is_requested() {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })?;
            Ok(Checked {
                mistakes: diagnostics.iter().filter(|it| it.severity() > Severity::Note).count(),
                diagnostics,
                positives: counts[1],
                negatives: counts[0],
                clauses: task
                    .background
                    .predicates()
                    .map(|it| task.background.clause_count(&it))
                    .sum(),
                modes: task.bias.heads.len() + task.bias.bodies.len(),
            })
        })
    }
}
