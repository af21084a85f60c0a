//! SWI-Prolog.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::job::Job;
use crate::measure::Printed;
use crate::results::Figures;
use crate::setup::Tool;

/// Consults the program and proves the goal.
pub fn prove(program: &Path, goal: &str) -> Job {
    Job::new(Tool::Swipl, read).args(["-g", goal, "-g", "write(proved)", "-t", "halt"]).arg(program)
}

fn read(Printed { stdout, .. }: &Printed) -> Result<Figures> {
    ensure!(stdout.ends_with("proved"), "the goal was not proved");
    Ok(Figures::new())
}
