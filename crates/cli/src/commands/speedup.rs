//! `ulearn speedup`.

use std::path::PathBuf;

use clap::Args;
use ulearn::internal::MOST_FRESH;
use ulearn::{Comments, Result, SpeedingUp, Stop};

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::{Maybe, TaskFlags};
use crate::output::two_files;
use crate::text::speedup::{account, chart, fit_words};

/// Rewrite a slow definition so that it gives the same answers within a smaller bound
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn speedup examples/speedup/join.pl --target can_supply/2 --same-order=false -o fast.pl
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
    /// Keep the order and the number of each goal's answers too [default: as --exact]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true")]
    same_order: Option<bool>,
    /// How many fresh goals to check the result on
    #[arg(long, value_name = "N", default_value_t = SpeedingUp::FRESH as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MOST_FRESH as i64))]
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
    pub fn run(self, context: &Context) -> Result<Exit> {
        let task = self.task.load(context)?;
        let [file, plot] = two_files([&self.output, &self.plot], task.files())?;
        let sped = task
            .speeding_up()
            .maybe(self.target.as_deref(), SpeedingUp::target)
            .goals(&self.goal)
            .exact(self.exact)
            .maybe(self.same_order, SpeedingUp::same_order)
            .fresh(self.fresh as usize)
            .on_progress(context.watcher())
            .run()?;
        context.warn_of(&sped.warnings);

        let (account, file) = (account(&sped), file.filter(|_| sped.faster));
        let text = account
            .clone()
            .map(|footer| sped.theory.commented(&Comments { footer, ..Comments::default() }));
        let delivered = context.deliver(&sped, &text.unwrap_or_default(), file.as_ref());
        let drawn = plot.map(|plot| plot.write(|out| write!(out, "{}", chart(&sped))));
        delivered?;
        drawn.transpose()?;
        match (account, file) {
            (Some(account), Some(file)) => {
                context.inform(format_args!("Wrote {}.\n\n{account}", file.path().display()));
            }
            (Some(_), None) => {}
            (None, _) => context.inform(format_args!(
                "Nothing faster was found{}, so nothing was changed. {} fits {}.{}",
                if sped.stop == Stop::Complete { "" } else { " before the search was stopped" },
                sped.target,
                fit_words(sped.before),
                if self.exact && self.same_order != Some(false) {
                    " `--same-order=false` lets answers change places, and `--exact=false` also tries rewrites that rest on tests."
                } else if self.exact {
                    " `--exact=false` also tries rewrites that rest on tests."
                } else {
                    ""
                },
            )),
        }
        Ok(Exit::after_search(sped.stop, sped.faster))
    }
}
