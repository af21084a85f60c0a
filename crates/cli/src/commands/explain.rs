//! `ulearn explain`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use indexmap::IndexSet;
use serde_json::{Value, json};
use ulearn_analysis::explain::{Verdict, judge, trace};
use ulearn_learn::{Control, Problem, Progol};
use ulearn_model::Theory;
use ulearn_syntax::{Clause, Term};
use ulearn_task::Task;

use crate::context::Context;
use crate::exit::{Exit, Failure};
use crate::figures::counted;
use crate::flags::{TaskFlags, program_with, read_flag};
use crate::proof_tree;

/// How many of the negatives that a clause covers are named in the text.
const NEGATIVES_SHOWN: usize = 10;

/// Show why an example is or is not proved, or why a clause was not learned
#[derive(Args)]
#[command(group = ArgGroup::new("question").args(["example", "clause", "bottom"]).multiple(true).required(true))]
#[command(after_help = "Examples:
  ulearn explain examples/family --theory theory.pl --example 'grandparent(ada, gil)'
  ulearn explain examples/family --bottom
  ulearn explain examples/family --clause 'grandparent(A, B) :- parent(A, C), female(A)'")]
pub struct Explain {
    /// The atom to prove. With --bottom or --clause, the seed [default: the first positive]
    #[arg(long, value_name = "ATOM")]
    example: Option<String>,
    /// Add this theory to the background, and use its bound
    #[arg(long, value_name = "FILE")]
    theory: Option<PathBuf>,
    /// Show the example's bottom clause
    #[arg(long, conflicts_with_all = ["clause", "theory"])]
    bottom: bool,
    /// Say why the learner does not return this clause
    #[arg(long)]
    clause: Option<String>,
    #[command(flatten)]
    task: TaskFlags,
}

impl Explain {
    pub fn run(self, context: &Context) -> Result<Exit, Failure> {
        let task = self.task.load(context)?;
        let theory = self
            .theory
            .as_ref()
            .map(|path| self.task.read_theory(task, path, &IndexSet::new(), context))
            .transpose()?;
        let example =
            self.example.as_ref().map(|text| read_flag("--example", text, task)).transpose()?;
        let example = example.map(|read| read.term);
        if example.as_ref().is_some_and(|atom| atom.name().is_none()) {
            return Err(Failure::usage("--example takes an atom such as `parent(ann, bob)`"));
        }
        match (&self.clause, example) {
            (Some(text), seed) => clause(task, text, theory, seed, context),
            (None, Some(atom)) if !self.bottom => proof(task, theory, &atom, context),
            (None, seed) => bottom(task, seed, context),
        }
    }
}

fn proof(
    task: &Task,
    theory: Option<Theory>,
    atom: &Term,
    context: &Context,
) -> Result<Exit, Failure> {
    let theory = theory.unwrap_or(Theory { bound: task.settings.bound, ..Theory::default() });
    let program = program_with(task, &theory)?;
    let budget = theory.bound.budget(atom.size());
    let root = trace(&program, atom, budget, &context.cancel);
    context.check_running()?;
    let undefined = |p: &_| program.clause_count(p) == 0 && !program.is_builtin(p);
    if let Some(predicate) = atom.predicate().filter(undefined) {
        context.inform(format_args!(
            "note: `{predicate}` has no clauses; give a theory that defines it with --theory"
        ));
    }
    if context.json {
        let mut object = proof_tree::json(&root);
        object["budget"] = budget.into();
        context.print_json(object)?;
    } else {
        context.print(proof_tree::text(&root))?;
    }
    Ok(Exit::Done)
}

fn problem<'a>(task: &'a Task, context: &Context) -> (Problem<'a>, Control<'static>) {
    task.check().iter().for_each(|warning| context.warn(warning));
    let control = Control { cancel: context.cancel.clone(), ..Control::default() };
    (Problem::new(task), control)
}

fn bottom(task: &Task, seed: Option<Term>, context: &Context) -> Result<Exit, Failure> {
    let (problem, control) = problem(task, context);
    if task.bias.heads.is_empty() {
        return Err(Failure::usage("--bottom needs a task with mode declarations"));
    }
    let first = || task.examples.held().find(|example| example.positive).map(|e| e.atom.clone());
    let seed = seed
        .or_else(first)
        .ok_or_else(|| Failure::usage("there is no positive to saturate; give --example"))?;
    let inspection = Progol.inspect(&problem, &seed, &control)?;
    context.check_running()?;
    inspection.saturation_fault.iter().for_each(|fault| context.warn(fault));
    if inspection.bottoms.is_empty() {
        return Err(Failure::usage(format!(
            "`{seed}` has a variable or fits no head mode, so it has no bottom clause"
        )));
    }
    if context.json {
        let bottoms: Vec<String> = inspection.bottoms.iter().map(Clause::to_string).collect();
        context.print_json(json!({ "example": seed.to_string(), "bottoms": bottoms }))?;
        return Ok(Exit::Done);
    }
    for bottom in &inspection.bottoms {
        let (length, layers) = (counted(bottom.length() as u64, "literal"), task.settings.i);
        context.print(format_args!(
            "% The bottom clause of {seed} with i = {layers}: {length}\n{}\n",
            bottom.pretty()
        ))?;
    }
    Ok(Exit::Done)
}

fn clause(
    task: &Task,
    text: &str,
    theory: Option<Theory>,
    seed: Option<Term>,
    context: &Context,
) -> Result<Exit, Failure> {
    let read = read_flag("--clause", text, task)?;
    let clause = Clause::from_term(&read.term)
        .ok_or_else(|| Failure::usage("--clause takes `Head :- Body`"))?;
    let (problem, control) = problem(task, context);
    if seed.is_some() && (task.bias.heads.is_empty() || task.bias.popper.is_some()) {
        return Err(Failure::usage(
            "--example with --clause names a seed, and only a task with modes has seeds",
        ));
    }
    let others = theory.map_or(Vec::new(), |theory| theory.clauses);
    let verdict = judge(&problem, (&clause, &read.names), &others, seed.as_ref(), &control)?;
    context.check_running()?;
    if context.json {
        context.print_json(verdict_json(&verdict))?;
    } else {
        context.print(verdict_text(&verdict))?;
    }
    Ok(Exit::Done)
}

fn texts(atoms: &[Term]) -> Vec<String> {
    atoms.iter().map(Term::to_string).collect()
}

fn verdict_json(verdict: &Verdict) -> Value {
    let reasons = verdict.reasons.iter();
    let reasons = reasons.map(|r| json!({ "cause": r.cause, "message": r.message, "fix": r.fix }));
    json!({
        "learned": verdict.reasons.is_empty(),
        "positives": texts(&verdict.positives),
        "negatives": texts(&verdict.negatives),
        "score": verdict.score,
        "reasons": reasons.collect::<Vec<_>>(),
    })
}

fn verdict_text(verdict: &Verdict) -> String {
    let positives = counted(verdict.positives.len() as u64, "positive");
    let negatives = counted(verdict.negatives.len() as u64, "negative");
    let score =
        verdict.score.map(|score| format!(", and scores {}", (score * 1000.0).round() / 1000.0));
    let mut text =
        format!("The clause covers {positives} and {negatives}{}.\n", score.unwrap_or_default());
    if !verdict.negatives.is_empty() {
        let (shown, rest) =
            verdict.negatives.split_at(verdict.negatives.len().min(NEGATIVES_SHOWN));
        let rest =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        let _ = writeln!(text, "Negatives covered: {}{rest}", texts(shown).join(", "));
    }
    text += if verdict.reasons.is_empty() {
        "The learner returns it.\n"
    } else {
        "The learner does not return it:\n"
    };
    for reason in &verdict.reasons {
        let _ = writeln!(text, "- {}\n  try: {}", reason.message, reason.fix);
    }
    text
}
