//! `ulearn speedup`.

mod report;

use std::path::PathBuf;

use clap::Args;
use ulearn_learn::speedup::Sameness;
use ulearn_learn::{Learner, Problem, Shortest};
use ulearn_model::Comments;
use ulearn_syntax::{Predicate, Stop, Term};
use ulearn_task::{ExampleSource, Task};

use self::report::{account, chart, fit_words, report_json};
use crate::context::Context;
use crate::exit::{Exit, Failure};
use crate::flags::{TaskFlags, read_flag};
use crate::output::two_files;
use crate::progress::watched;

/// Rewrite a slow definition so that it gives the same answers within a smaller bound
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn speedup examples/speedup/join.pl --target can_supply/2 -o fast.pl
  ulearn speedup examples/speedup/sorted.pl --exact=false --plot steps.svg
  ulearn speedup program.pl --goal 'route([a,b,c], Cost)'")]
pub struct Speedup {
    /// The predicate to speed up [default: the one that the sample goals call]
    #[arg(long, value_name = "NAME/ARITY")]
    target: Option<String>,
    /// A sample goal, besides the task's examples; it may have variables (repeatable)
    #[arg(long, short, allow_hyphen_values = true)]
    goal: Vec<String>,
    /// Make only the rewrites that keep the logical meaning; false allows those that rest on tests
    #[arg(long, value_name = "BOOL", action = clap::ArgAction::Set, num_args = 0..=1, require_equals = true)]
    #[arg(default_value_t = true, default_missing_value = "true")]
    exact: bool,
    /// Keep the order and the number of each goal's answers too
    #[arg(long)]
    same_order: bool,
    /// How many fresh goals to check the result on
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    fresh: u32,
    /// Write the new definition to this file rather than to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw steps against goal size, before and after, in this file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    task: TaskFlags,
}

impl Speedup {
    pub fn run(self, context: &Context) -> Result<Exit, Failure> {
        let task = self.task.load(context)?;
        let [file, plot] = two_files([&self.output, &self.plot], task.files())?;
        let goals = self.goal.iter().map(|text| Ok(read_flag("--goal", text, task)?.term));
        let goals: Vec<Term> = goals.collect::<Result<_, Failure>>()?;
        let request = ulearn_learn::speedup::Speedup {
            target: self.target(task, &goals)?,
            goals,
            sameness: if self.same_order { Sameness::Sequence } else { Sameness::Set },
            learner: (!self.exact).then_some(&Shortest as &dyn Learner),
            fresh: self.fresh as usize,
            grace: context.grace.clone(),
        };
        let found = watched(context, |control| request.run(&Problem::new(task), control));
        let found = found.map_err(|error| context.blame(error))?;
        let report = found.ok_or(Failure::Stopped(context.cancel.stop()))?;
        report.notes.iter().for_each(|note| context.warn(note));
        let target = &request.target;

        let text = report.faster.as_ref().map(|faster| {
            let footer = account(&report, faster).join("\n");
            faster.theory.to_file(&Comments { footer, ..Comments::default() })
        });
        let saved = file.as_ref().zip(text.as_ref());
        let saved = saved.map(|(file, text)| file.write(|out| out.write_all(text.as_bytes())));
        let printed = match (&saved, &text) {
            _ if context.json => context.print_json(report_json(&report, task, target, context)?),
            (None | Some(Err(_)), Some(text)) => context.print(text),
            _ => Ok(()),
        };
        let drawn = plot.map(|plot| plot.write(|out| write!(out, "{}", chart(&report, target))));
        saved.transpose()?;
        printed?;
        drawn.transpose()?;
        match (&report.faster, file) {
            (Some(faster), Some(file)) => {
                let account = account(&report, faster).join("\n");
                context.inform(format_args!("Wrote {}.\n\n{account}", file.path().display()));
            }
            (Some(_), None) => {}
            (None, _) => context.inform(format_args!(
                "Nothing faster was found{}, so nothing was changed. {target} fits {}.{}",
                if report.stop == Stop::Complete { "" } else { " before the search was stopped" },
                fit_words(&report.before),
                if self.exact {
                    " `--exact=false` also tries rewrites that rest on tests."
                } else {
                    ""
                },
            )),
        }
        Ok(Exit::after_search(report.stop, report.faster.is_some()))
    }

    fn target(&self, task: &Task, goals: &[Term]) -> Result<Predicate, Failure> {
        if let Some(text) = &self.target {
            return match read_flag("--target", text, task)?.term.parts() {
                Some(("/", [Term::Atom(name), Term::Int(arity @ 0..)])) => {
                    Ok(Predicate::new(name.clone(), *arity as usize))
                }
                _ => Err(Failure::usage(format!("--target takes NAME/ARITY, not `{text}`"))),
            };
        }
        let mut called: Vec<Predicate> = goals.iter().filter_map(Term::predicate).collect();
        if called.is_empty() {
            called.extend(task.examples.to_vec()?.iter().filter_map(|it| it.atom.predicate()));
        }
        match called.split_first() {
            Some((first, rest)) if rest.iter().all(|other| other == first) => Ok(first.clone()),
            Some(_) => {
                Err(Failure::usage("the samples call several predicates: choose with --target"))
            }
            None => Err(Failure::usage(
                "there are no sample goals: give some with --goal, or as pos(..) and neg(..) facts",
            )),
        }
    }
}
