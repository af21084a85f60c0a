//! What a learner reports, shown on a progress bar.

use indicatif::ProgressBar;
use ulearn_learn::{Control, Event, Observer};

use crate::context::Context;
use crate::figures::counted;
use crate::stopping::Stake;

struct Watcher(ProgressBar, Stake);

impl Observer for Watcher {
    fn observe(&self, event: &Event) {
        let Watcher(bar, stake) = self;
        // A learner that has begun to report may have a theory to give.
        stake.raise();
        match *event {
            _ if bar.is_hidden() => {}
            Event::Progress { done, total, unit } => {
                bar.set_length(total);
                bar.set_position(done);
                bar.set_prefix(format!("{done}/{total} {unit}"));
            }
            Event::Clause { clause, .. } => bar.set_message(clause.to_string()),
            Event::Improved { clauses, mistakes } => {
                let clauses = counted(clauses.len() as u64, "clause");
                bar.set_message(format!(
                    "best so far: {clauses}, {}",
                    counted(mistakes, "mistake")
                ));
            }
            _ => {}
        }
    }
}

/// Runs a learner under the timeout and Ctrl-C, with a bar that is wiped when it ends.
pub fn watched<T>(context: &Context, work: impl FnOnce(&Control) -> T) -> T {
    let watcher = Watcher(context.progress(), context.stake.clone());
    let result = work(&Control { cancel: context.cancel.clone(), observer: &watcher });
    context.stake.raise();
    result
}
