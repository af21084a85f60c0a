//! What `--tune` tried.

use maud::{Markup, html};
use ulearn::Tuning;

use crate::text::scores::percent;
use crate::text::tuning::tuning_words;

pub fn tuning(tuning: &Tuning) -> Markup {
    html! {
        p { (tuning_words(tuning)) }
        details {
            summary { "Every choice (" (tuning.trials.len()) ")" }
            .scroll { table.wide {
                tr { th { "choice" } th { "inner score" } th { "literals" } }
                @for trial in &tuning.trials {
                    tr.chosen[trial.options == tuning.chosen.options] {
                        th { code { (trial.options) } }
                        td { (percent(Some(trial.score))) }
                        td { (format!("{:.1}", trial.length)) }
                    }
                }
            } }
        }
    }
}
