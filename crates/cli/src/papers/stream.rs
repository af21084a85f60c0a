//! `ulearn stream`.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use ulearn::internal::relearner;
use ulearn::{Error, Result};
use ulearn_learner::{Control, Problem};
use ulearn_model::{Comments, Theory};
use ulearn_online::{Horizon, OnlineLearner, Verdict, Vocabulary, Widening};
use ulearn_syntax::{Cancel, Clause, Stop};
use ulearn_task::{Dataset, Diagnostic, Example, Task};

use super::enumerate::one_line;
use super::example_lines::ExampleLines;
use super::flags::{DesignFlags, LanguageFlags, OnlineName};
use crate::context::Context;
use crate::exit::Exit;
use crate::output;
use crate::text::counted;

/// Give a hypothesis, a program with a bound, after each example
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn stream --examples examples/streams/even.pl --changes
  cat examples/streams/even.pl | ulearn stream --examples - --family polynomial
  ulearn stream examples/family --learner progol -o theory.pl")]
pub struct Stream {
    /// Read pos(Atom). and neg(Atom). lines from this file, or - for a pipe [default: the task's examples]
    #[arg(long, value_name = "FILE")]
    examples: Option<PathBuf>,
    /// Print a line only when the hypothesis or its consistency changes
    #[arg(long)]
    changes: bool,
    /// Save the last hypothesis as a theory file, however the stream ends
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    design: DesignFlags,
    #[command(flatten)]
    language: LanguageFlags,
}

/// The number of examples, and the verdict after the last.
type Position = (usize, Verdict);

impl Stream {
    pub fn run(self, context: &Context) -> Result<Exit> {
        self.design.check_read(&self.language)?;
        self.language
            .run(context, |task, words, control| self.learn(task, &words, control, context))
    }

    fn learn(
        &self,
        task: &Task,
        vocabulary: &Vocabulary,
        control: &Control,
        context: &Context,
    ) -> Result<Exit> {
        let design = self.design.design(&self.language, task)?;
        let output = output::file(&self.output, task.files().iter().chain(&self.examples))?;
        let (problem, cancel) = (Problem::new(task), &control.cancel);
        let mut figure =
            Widening::new(&task.background, vocabulary.clone(), design, cancel.clone());
        let mut progol = relearner(&problem, control);
        let learner: &mut dyn OnlineLearner = match self.design.learner {
            OnlineName::Figure => &mut figure,
            OnlineName::Progol => &mut progol,
        };

        let mut position = None;
        let fed = self.feed(task, vocabulary, learner, &mut position, cancel, context);
        let examples = counted(position.map_or(0, |(m, _)| m as u64), "example");
        if let (Some(file), Some((_, verdict))) = (output, position) {
            let agrees = if verdict == Verdict::Consistent { "agrees" } else { "does not agree" };
            let header = format!("The hypothesis after {examples}. It {agrees} with them all.");
            let comments = Comments { header, ..Comments::default() };
            file.write(|out| write!(out, "{}", learner.hypothesis().to_file(&comments)))?;
        }
        fed?;
        let Some((_, verdict)) = position else {
            Error::if_stopped(cancel)?;
            let help = "give --examples FILE, --examples - for a pipe, or a task that has some";
            return Err(Diagnostic::error("there are no examples").help(help.to_owned()).into());
        };
        let cut_short = verdict == Verdict::Stopped && !learner.hypothesis().clauses.is_empty();
        if let (Verdict::Horizon { last }, Some(space)) = (verdict, figure.space()) {
            let next = last + 1;
            let mut help = "look further with --horizon I or --horizon none".to_owned();
            if self.design.horizon == Horizon::Paper {
                let (number, needed) =
                    (space.figure.number(), space.figure.examples_to_reach(next));
                help = format!("Figure {number} looks in E_{next} after {needed} examples; {help}");
            }
            let message = format!(
                "no hypothesis up to E_{last} agrees with the {examples}, and the horizon ends there"
            );
            context.warn(Diagnostic::warning(message).help(help));
        }
        if cancel.stop() == Stop::Timeout {
            context.warn(Diagnostic::warning(format!("the time ran out after {examples}")));
        }
        Ok(Exit::after_search(cancel.stop().into(), verdict == Verdict::Consistent || cut_short))
    }

    /// Gives the learner each example, and writes its answer before reading the next.
    fn feed(
        &self,
        task: &Task,
        vocabulary: &Vocabulary,
        learner: &mut dyn OnlineLearner,
        position: &mut Option<Position>,
        cancel: &Cancel,
        context: &Context,
    ) -> Result<()> {
        let mut shown: Option<(Theory, bool)> = None;
        let mut met = BTreeSet::new();
        let mut answer = |example: &Example| -> Result<()> {
            let new = example.atom.predicate().filter(|predicate| met.insert(predicate.clone()));
            if let Some(stray) = new.filter(|predicate| !vocabulary.may_define(predicate)) {
                let message =
                    format!("there is an example of {stray}, which no program may define");
                let help = "name it in --predicates, or give it a head mode".to_owned();
                context.warn(Diagnostic::warning(message).help(help));
            }
            let verdict = learner.observe(example)?;
            let m = position.map_or(1, |(m, _)| m + 1);
            *position = Some((m, verdict));
            let now = Some((learner.hypothesis().clone(), verdict == Verdict::Consistent));
            if self.changes && std::mem::replace(&mut shown, now) == shown {
                return Ok(());
            }
            show(m, verdict, learner, context)
        };
        let Some(path) = &self.examples else {
            let mut result = Ok(());
            let scanned = task.examples.scan(&mut |example| {
                result = answer(&example);
                let going = result.is_ok() && !cancel.is_requested();
                if going { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            return result.and(scanned.map_err(Error::from));
        };
        let mut lines = ExampleLines::open(path, self.language.task.encoding.as_deref())?;
        while let Some(examples) = lines.next(task.background.operators(), cancel)? {
            examples.iter().try_for_each(&mut answer)?;
        }
        Ok(())
    }
}

fn show(m: usize, verdict: Verdict, learner: &dyn OnlineLearner, context: &Context) -> Result<()> {
    let Theory { clauses, bound, relies_on_bound } = learner.hypothesis();
    let (reason, remark) = match verdict {
        Verdict::Consistent if *relies_on_bound => (None, "relies on its bound".into()),
        Verdict::Consistent => (None, String::new()),
        Verdict::Horizon { last } => {
            (Some("horizon"), format!("inconsistent: the horizon ends at E_{last}"))
        }
        Verdict::Contradiction => {
            (Some("contradiction"), "inconsistent: an atom has both labels".into())
        }
        Verdict::Unfit => {
            (Some("unfit"), "inconsistent: no theory found fits every example".into())
        }
        Verdict::Stopped => (Some("stopped"), "inconsistent: the search was stopped".into()),
    };
    if context.json {
        return context.print_json(json!({
            "m": m,
            "theory": Vec::from_iter(clauses.iter().map(Clause::to_string)),
            "bound": { "coefficient": bound.coefficient, "degree": bound.degree },
            "consistent": verdict == Verdict::Consistent,
            "reason": reason,
            "relies_on_bound": relies_on_bound,
            "programs": learner.work().programs,
            "proofs": learner.work().proofs,
        }));
    }
    let remark = if remark.is_empty() { remark } else { format!(" % {remark}") };
    let rest = one_line(clauses) + &remark;
    context.print(format_args!("{m:>4}  {:<7} {}\n", bound.to_string(), rest.trim_start()))
}
