//! What `--tune` tried.

use maud::{Markup, html};
use ulearn_learn::tune::Tuning;

use crate::scores::percent;
use crate::tuning::tuning_words;

pub fn tuning(tuning: &Tuning) -> Markup {
    html! {
        p { (tuning_words(tuning)) }
        details {
            summary { "Every choice (" (tuning.trials.len()) ")" }
            .scroll { table.wide {
                tr { th { "choice" } th { "inner score" } th { "literals" } }
                @for trial in &tuning.trials {
                    tr.chosen[trial.choice == tuning.chosen().choice] {
                        th { code { (trial.choice) } }
                        td { (percent(Some(trial.score))) }
                        td { (format!("{:.1}", trial.length)) }
                    }
                }
            } }
        }
    }
}
