//! `--report`: one HTML page that needs no other file and runs no script. `maud` escapes all that
//! is put into the page, so users' atoms stay text.

mod cv;
mod layers;
mod learn;
mod models;
mod parts;
mod steps;
mod tuning;

use std::path::PathBuf;

use clap::Args;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use ulearn::{Model, Result, Table, Task};

pub use cv::cv_page;
pub use learn::learn_page;
pub use models::{folds_page, model_page};

use crate::context::Context;
use crate::output::OutputFile;

/// The most folds whose theories or models are shown, and the most clauses whose recurrence is.
const MOST_SHOWN: usize = 50;

#[derive(Args)]
pub struct ReportFlag {
    /// Also write a web page that shows what was learned, and its mistakes
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}

/// Writes the page.
pub fn save(file: &OutputFile, page: Markup, context: &Context) -> Result<()> {
    file.write(|out| out.write_all(page.0.as_bytes()))?;
    context.inform(format_args!("Wrote {}.", file.path().display()));
    Ok(())
}

/// What was learned from.
pub struct About<'a> {
    targets: Vec<String>,
    files: &'a [PathBuf],
    settings: Vec<(&'static str, String)>,
}

impl<'a> About<'a> {
    pub fn task(task: &'a Task) -> Self {
        About { targets: task.targets(), files: task.files(), settings: task.settings().collect() }
    }

    pub fn table(table: &'a Table, model: &Model) -> Self {
        let targets = vec![model.target().to_owned()];
        About { targets, files: table.files(), settings: Vec::new() }
    }
}

/// What every page has around its own sections.
fn page(kind: &str, about: &About, context: &Context, sections: Markup) -> Markup {
    let About { targets, files, settings } = about;
    let title = if targets.is_empty() {
        kind.to_owned()
    } else {
        format!("{kind} for {}", targets.join(", "))
    };
    let warnings = context.warnings();
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (title) }
                @if !warnings.is_empty() {
                    ul.warnings { @for warning in &warnings { li { (warning) } } }
                }
                (sections)
                h2 { "Task" }
                ul.files { @for file in *files { li { code { (file.display()) } } } }
                ul.atoms { @for (name, value) in settings { li { (name) " = " (value) } } }
                footer { "Made by ulearn " (env!("CARGO_PKG_VERSION")) "." }
            }
        }
    }
}
