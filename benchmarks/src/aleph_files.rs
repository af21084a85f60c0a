//! Tasks written as Aleph's `.b`, `.f` and `.n`, so that both systems read the same files.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use ulearn_task::{Dataset, Example, Mode, Recall, Task};

use crate::results::write;

/// The settings that the benchmarks' tasks change, all of which Aleph knows by the same name.
const SETTINGS: [&str; 6] = ["i", "clauselength", "nodes", "noise", "minpos", "minacc"];

/// Writes the three files. A body mode is kept if `allows` its predicate's name.
pub fn write_task(task: &Task, stem: &Path, allows: impl Fn(&str) -> bool) -> Result<()> {
    let mut text = String::new();
    for (name, value) in task.settings.iter().filter(|(name, _)| SETTINGS.contains(name)) {
        writeln!(text, ":- set({name},{value}).")?;
    }
    for target in task.bias.targets() {
        for head in task.bias.heads.iter().filter(|head| head.predicate() == target) {
            writeln!(text, "{}", declaration("modeh", head))?;
        }
        let mut bodies = task.bias.bodies_for(&target);
        bodies.retain(|body| allows(body.predicate().name.as_str()));
        for body in &bodies {
            writeln!(text, "{}", declaration("modeb", body))?;
        }
        let mut determined = Vec::new();
        for predicate in bodies.iter().map(|body| body.predicate()) {
            if !determined.contains(&predicate) {
                writeln!(text, ":- determination({target},{predicate}).")?;
                // Aleph's Prolog raises an error where ulearn's fails.
                if task.background.clause_count(&predicate) == 0
                    && !task.background.is_builtin(&predicate)
                {
                    writeln!(text, ":- dynamic({predicate}).")?;
                }
                determined.push(predicate);
            }
        }
    }
    for predicate in task.background.predicates() {
        task.background.clauses(&predicate).try_for_each(|it| writeln!(text, "{}", it.pretty()))?;
    }
    write(&stem.with_added_extension("b"), text)?;
    write_examples(&task.examples.to_vec()?, stem)
}

/// Writes the `.f` and `.n` files.
pub fn write_examples(examples: &[Example], stem: &Path) -> Result<()> {
    for (extension, positive) in [("f", true), ("n", false)] {
        let chosen = examples.iter().filter(|example| example.positive == positive);
        let text: String = chosen.map(|example| format!("{}.\n", example.atom)).collect();
        write(&stem.with_added_extension(extension), text)?;
    }
    Ok(())
}

fn declaration(kind: &str, mode: &Mode) -> String {
    let recall = match mode.recall {
        Recall::All => "*".to_owned(),
        Recall::AtMost(most) => most.to_string(),
    };
    format!(":- {kind}({recall},{mode}).")
}
