//! Prolog tasks in which one argument of the target holds a class or a number.

mod fitting;
mod running;
mod split;

pub use running::{Completion, Completions, Forecaster};
pub(crate) use split::{Split, arguments};
use ulearn_learner::Problem;
use ulearn_task::{Diagnostic, Mention};

use crate::models::Source;
use crate::{Fitting, Model, Task};

impl Task {
    /// Starts to learn the class or number in the argument that the setting `dependent` names. The
    /// positives are the labelled examples.
    ///
    /// ```
    /// let task = ulearn::Task::builder()
    ///     .text(":- set(dependent, 2). :- modeh(1, size(+n, #size)). :- modeb(1, +n >= #n).")
    ///     .positives((0..30).map(|n| format!("size({n}, {})", ["s", "m", "l"][n / 10])))
    ///     .build()?;
    /// let model = task.fitting().form(ulearn::Form::Tree).run()?.model;
    /// let filled = task.forecaster(&model).complete(&[], &["size(14, S)".to_owned()])?;
    /// assert_eq!(filled.predictions[0].atom.to_string(), "size(14,m)");
    /// # Ok::<(), ulearn::Error>(())
    /// ```
    pub fn fitting(&self) -> Fitting<'_> {
        Fitting::new(Source::Task(self), self.limits())
    }

    /// Prepares to run a model that [`Task::fitting`] gave, here or on another task.
    pub fn forecaster<'a>(&'a self, model: &'a Model) -> Forecaster<'a> {
        Forecaster::new(self, model)
    }
}

fn no_argument(problem: &Problem, message: &str) -> Diagnostic {
    let help =
        format!("name the head's argument that holds it, as in `{}`", Mention::set("dependent", 2));
    let place = ["tree_type", "classes"].iter().find_map(|it| problem.bias.stated.get(it)?.clone());
    Diagnostic::error(message).at(place).help(help)
}

/// Fails if a problem that is to give a theory of true and false has the settings of a model.
pub(crate) fn refuse(problem: &Problem) -> Result<(), Diagnostic> {
    let settings = problem.settings;
    if settings.dependent.is_some() {
        let error =
            Diagnostic::error("with `dependent`, a task gives a model of classes or numbers");
        Err(error.help("learn it with `Task::fitting`".to_owned()))
    } else if settings.tree_type.is_some() || settings.classes.is_some() {
        let message =
            "`induce_tree`, `tree_type` and `classes` need to know where each example's label is";
        Err(no_argument(problem, message))
    } else {
        Ok(())
    }
}
