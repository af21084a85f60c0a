//! `ulearn explain`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use ulearn::{Explainer, Result, Saturated, Term, Verdict};

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::{Maybe, TaskFlags};
use crate::table_flags::{PROLOG_TASKS, TABLES, THEORIES, TableFlags, refuse};
use crate::text::{counted, proof_tree};

/// How many of the negatives that a clause covers are named in the text.
const NEGATIVES_SHOWN: usize = 10;

/// Show why an example is or is not proved, or why a clause was not learned
#[derive(Args)]
#[command(group = ArgGroup::new("question").args(["example", "row", "clause", "bottom"]).multiple(true).required(true))]
#[command(after_help = "Examples:
  ulearn explain examples/churn/new.csv --theory model.pl --row 3
  ulearn explain examples/family --theory theory.pl --example 'grandparent(ada, gil)'
  ulearn explain examples/family --bottom
  ulearn explain examples/family --clause 'grandparent(A, B) :- parent(A, C), female(A)'")]
pub struct Explain {
    /// The atom to prove. With --bottom or --clause, the seed [default: the first positive].
    /// For a table, a row's key
    #[arg(long, value_name = "ATOM")]
    example: Option<String>,
    /// Explain the prediction for this row of a table, counted from 1
    #[arg(long, value_name = "N", conflicts_with = "example")]
    row: Option<usize>,
    /// Add this theory to the background, and use its bound. For a table, the model
    #[arg(long, visible_alias = "model", value_name = "FILE")]
    theory: Option<PathBuf>,
    /// Show the example's bottom clause
    #[arg(long, conflicts_with_all = ["clause", "theory"])]
    bottom: bool,
    /// Say why the learner does not return this clause
    #[arg(long)]
    clause: Option<String>,
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    table: TableFlags,
}

impl Explain {
    pub fn run(self, context: &Context) -> Result<Exit> {
        if let Some(path) = &self.theory
            && let Some((model, table)) = self.table.with_model(path, &self.task, context)?
        {
            refuse([(self.clause.is_some(), "--clause")], PROLOG_TASKS)?;
            let row = self
                .row
                .map_or_else(|| table.row_of(&model, &self.example.unwrap_or_default()), Ok)?;
            let explained = table.explain(&model, row)?;
            context.show(&explained, |it| crate::text::models::explanation(model.target(), it))?;
            return Ok(Exit::Done);
        } else if self.table.load(&self.task, context)?.is_some() {
            return Err(ulearn::Error::input(
                "to explain a table's row, give its model with `--theory FILE`",
            ));
        }
        refuse([(self.row.is_some(), "--row")], TABLES)?;
        let task = self.task.load(context)?;
        refuse(
            [(self.clause.is_some() && task.setting("dependent").is_some(), "--clause")],
            THEORIES,
        )?;
        let theory = self.theory.map(|path| self.task.theory(task, &path, context)).transpose()?;
        let explainer =
            task.explainer().theory(&theory).maybe(self.example.as_ref(), Explainer::example);
        match (&self.clause, &self.example) {
            (Some(clause), _) => {
                let (mistakes, verdict) = (task.check_quickly()?, explainer.clause(clause)?);
                context.warn_of(&verdict.warnings);
                context.warn_of(&mistakes);
                context.show(&verdict, verdict_text)?;
            }
            (None, Some(atom)) if !self.bottom => {
                let proof = explainer.proof(atom)?;
                context.warn_of(&proof.warnings);
                if let Some(predicate) = &proof.undefined {
                    context.inform(format_args!(
                        "note: `{predicate}` has no clauses; give a theory that defines it with --theory"
                    ));
                }
                context.show(&proof, |proof| proof_tree::text(&proof.root))?;
            }
            (None, _) => {
                context.warn_of(&task.check_quickly()?);
                let (saturated, layers) =
                    (explainer.bottom()?, task.setting("i").unwrap_or_default());
                context.warn_of(&saturated.warnings);
                context.show(&saturated, |saturated| bottoms_text(saturated, &layers))?;
            }
        }
        Ok(Exit::Done)
    }
}

fn bottoms_text(Saturated { example, bottoms, .. }: &Saturated, layers: &str) -> String {
    String::from_iter(bottoms.iter().map(|bottom| {
        let length = counted(1 + bottom.body().len() as u64, "literal");
        format!(
            "% The bottom clause of {example} with i = {layers}: {length}\n{}\n",
            bottom.pretty()
        )
    }))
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
        let shown = Vec::from_iter(shown.iter().map(Term::to_string)).join(", ");
        let _ = writeln!(text, "Negatives covered: {shown}{rest}");
    }
    text += if verdict.learned {
        "The learner returns it.\n"
    } else {
        "The learner does not return it:\n"
    };
    for reason in &verdict.reasons {
        let _ = writeln!(text, "- {}\n  try: {}", reason.message, reason.fix);
    }
    text
}
