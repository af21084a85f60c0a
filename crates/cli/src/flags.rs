//! The groups of flags that commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use indexmap::IndexSet;
use ulearn_learn::LearnError;
use ulearn_learn::threads::MOST_THREADS;
use ulearn_model::Theory;
use ulearn_resolver::{Bound, Program};
use ulearn_syntax::{Predicate, Read};
use ulearn_task::{Diagnostic, Loader, Task};

use crate::context::Context;
use crate::exit::Failure;

/// The flags that every command takes.
#[derive(Args)]
#[command(next_help_heading = "General options")]
pub struct GlobalFlags {
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Show no progress, remarks or warnings
    #[arg(long, short, global = true)]
    pub quiet: bool,
    /// Use this many threads, which never changes the result [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_THREADS as i64))]
    pub threads: Option<u16>,
    /// Stop after this long, with the best result so far
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

/// The flags that say what the task is.
#[derive(Args)]
pub struct TaskFlags {
    /// Prolog files, a folder that holds a task, or an Aleph stem (x for x.b, x.f and x.n)
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// Take positive examples from this file of atoms, in place of the task's own (repeatable)
    #[arg(long, value_name = "FILE", help_heading = "Task options")]
    pub pos: Vec<PathBuf>,
    /// Take negative examples from this file of atoms, in place of the task's own (repeatable)
    #[arg(long, value_name = "FILE", help_heading = "Task options")]
    pub neg: Vec<PathBuf>,
    /// Override a setting, as in --set noise=5 (repeatable)
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value, help_heading = "Task options")]
    pub set: Vec<(String, String)>,
    /// The steps that a proof may take, for a goal of n symbols: 'C*n^K', 'C*n' or C
    #[arg(long, help_heading = "Task options")]
    pub bound: Option<Bound>,
    /// The seed of every random choice
    #[arg(long, value_name = "N", help_heading = "Task options")]
    pub seed: Option<u64>,
    /// The files' encoding, such as latin1 or shift_jis [default: UTF-8]
    #[arg(long, value_name = "NAME", help_heading = "Task options")]
    pub encoding: Option<String>,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE, as in noise=5")?;
    Ok((key.trim().to_owned(), value.to_owned()))
}

impl TaskFlags {
    /// A loader with these flags, for a command that has more to add.
    pub fn loader(&self, context: &Context) -> Loader {
        let mut loader = Loader::new().cancel(context.cancel.clone());
        loader = self.paths.iter().fold(loader, |loader, path| loader.path(path));
        loader = self.pos.iter().fold(loader, |loader, path| loader.pos(path));
        loader = self.neg.iter().fold(loader, |loader, path| loader.neg(path));
        loader = self.encoding.iter().fold(loader, |loader, label| loader.encoding(label));
        loader = self.set.iter().fold(loader, |loader, (key, value)| loader.set(key, value));
        loader = self.bound.iter().fold(loader, |loader, it| loader.set("bound", it.to_string()));
        self.seed.iter().fold(loader, |loader, seed| loader.set("seed", seed.to_string()))
    }

    /// Loads the task and shows its warnings.
    pub fn load(&self, context: &Context) -> Result<&'static Task, Failure> {
        load(self.loader(context), context)
    }

    /// Reads a theory file, for goals of the `asked` predicates. A bound given by a flag overrides
    /// the one in the file.
    pub fn read_theory(
        &self,
        task: &Task,
        path: &Path,
        asked: &IndexSet<Predicate>,
        context: &Context,
    ) -> Result<Theory, Failure> {
        let (mut theory, notes) =
            Theory::read(&ulearn_task::ClauseFile::open(path)?, task)?.adopt(task, asked);
        notes.iter().for_each(|note| context.warn(note));
        if theory.clauses.is_empty() {
            let message = format!("the theory `{}` has no clauses", path.display());
            context.warn(&Diagnostic::warning(message));
        }
        if self.bound.is_some() || self.set.iter().any(|(key, _)| key == "bound") {
            theory.bound = task.settings.bound;
        }
        Ok(theory)
    }
}

/// Loads a task and shows its warnings. It is never freed: that would only delay the exit.
pub fn load(loader: Loader, context: &Context) -> Result<&'static Task, Failure> {
    let task = loader.load().map_err(|error| context.blame(error))?;
    let task = Box::leak(Box::new(task));
    if !task.output.is_empty() {
        context.inform(task.output.trim_end());
    }
    task.warnings.iter().for_each(|warning| context.warn(warning));
    Ok(task)
}

/// Reads a term that was given as the value of a flag, with the task's operators.
pub fn read_flag(flag: &str, text: &str, task: &Task) -> Result<Read, Failure> {
    Ok(task.read_term(flag, text)?)
}

/// The task's background, with the theory in place of its own definitions of the same predicates.
pub fn program_with(task: &Task, theory: &Theory) -> Result<Program, Failure> {
    Ok(task.program.with_theory(&theory.clauses).map_err(LearnError::from)?)
}
