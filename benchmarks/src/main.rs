//! Times whole processes side by side, and writes the tables of `docs/reference/benchmarks.md`.

mod aleph_files;
mod groups;
mod job;
mod measure;
mod operation;
mod page;
mod parcels;
mod results;
mod setup;
mod suite;
mod systems;
mod table;

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::{Result, ensure};
use clap::Parser;
use clap::builder::PossibleValuesParser;

use crate::groups::{GROUPS, Group, Row};
use crate::operation::Operation;
use crate::results::Results;
use crate::setup::Setup;
use crate::systems::library;

/// Times ulearn beside its peers. What has been measured is kept, so a run can be stopped and resumed
#[derive(Parser)]
struct Cli {
    /// The groups to run [default: all]
    #[arg(value_parser = PossibleValuesParser::new(GROUPS.iter().map(|group| group.name)))]
    groups: Vec<String>,
    /// Run only this task, as the table names it (repeatable)
    #[arg(long)]
    task: Vec<String>,
    /// Run only this system, as the table names it (repeatable)
    #[arg(long)]
    system: Vec<String>,
    /// Measure again what has been measured already
    #[arg(long)]
    again: bool,
    /// Run nothing, and show the tables as they stand
    #[arg(long, conflicts_with = "again")]
    show: bool,
    /// Also put the tables in docs/reference/benchmarks.md
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    setup: Setup,
}

fn note(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

fn selects(choices: &[String], name: &str) -> bool {
    choices.is_empty() || choices.iter().any(|choice| choice.eq_ignore_ascii_case(name))
}

impl Cli {
    /// Measures what is selected and not yet known, and says how many jobs failed.
    fn run(&self, group: &Group, rows: &[Row], results: &Results) -> Result<usize> {
        let mut failures = 0;
        for row in rows.iter().filter(|row| selects(&self.task, &row.task)) {
            let systems = group.systems.iter().zip(&row.jobs);
            for (system, jobs) in systems.filter(|(system, _)| selects(&self.system, system)) {
                for (part, job) in jobs.iter().enumerate() {
                    let slot = results.slot(group.name, &row.task, system, part);
                    let label = format!("{} / {} / {system}", group.name, row.task);
                    let Some(launcher) = self.setup.launcher(job.tool)? else {
                        note(format_args!("{label}: skipped; set {}", job.tool.variable()));
                        break;
                    };
                    if !self.again
                        && slot.load(job).is_some_and(|saved| saved.build == launcher.build)
                    {
                        continue;
                    }
                    match job.measure(launcher, &self.setup) {
                        Ok(measured) => {
                            let (seconds, parts) = (measured.seconds, jobs.len());
                            note(format_args!("{label} ({}/{parts}): {seconds:.3} s", part + 1));
                            slot.save(&measured)?;
                        }
                        Err(error) => {
                            note(format_args!("{label}: {error:#}"));
                            slot.clear();
                            failures += 1;
                        }
                    }
                }
            }
        }
        Ok(failures)
    }
}

fn main() -> Result<()> {
    let args: Vec<OsString> = std::env::args_os().collect();
    match args.get(1).and_then(|first| first.to_str()) {
        Some(measure::WATCH) => return measure::watch(&args[2..]),
        Some(library::CALL) => return library::call(&Operation::try_parse_from(&args[1..])?),
        _ => {}
    }
    let cli = Cli::parse();
    let results = Results::new(cli.setup.output.join("results"));
    let (mut failures, mut unknown_tasks) = (0, cli.task.clone());
    for group in GROUPS.iter().filter(|group| selects(&cli.groups, group.name)) {
        let rows = match (group.rows)(&cli.setup) {
            Ok(rows) => rows,
            Err(error) if cli.groups.is_empty() => {
                note(format_args!("{}: skipped; {error:#}", group.name));
                continue;
            }
            Err(error) => return Err(error),
        };
        unknown_tasks.retain(|task| !rows.iter().any(|row| row.task.eq_ignore_ascii_case(task)));
        if !cli.show {
            failures += cli.run(group, &rows, &results)?;
        }
        let Some(table) = table::render(group, &rows, &results) else { continue };
        writeln!(io::stdout(), "## {}\n\n{table}", group.name)?;
        if cli.write {
            let path = setup::workspace().join("docs/reference/benchmarks.md");
            page::fill(&path, group.name, &table)?;
        }
    }
    ensure!(unknown_tasks.is_empty(), "no such task: {}", unknown_tasks.join(", "));
    ensure!(failures == 0, "{failures} measurements failed");
    Ok(())
}
