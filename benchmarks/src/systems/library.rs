//! ulearn as a Rust crate. The harness is the program that calls it, in a process of its own.

use std::io::{self, Write};

use anyhow::{Result, bail};
use ulearn::{
    Algorithm, Comparison, Dialect, Folding, Form, Layers, Model, Table, Task, TaskBuilder,
};

use super::succeeded;
use crate::job::Job;
use crate::operation::{EXAMPLE, Feature, Input, Operation, TARGET};
use crate::setup::Tool;

/// The first argument of the calling copy.
pub const CALL: &str = "--call";

const COMPARED: [Form; 2] = [Form::Rules, Form::Tree];

/// Nothing, if only the command line offers it.
pub fn job(operation: &Operation) -> Option<Job> {
    let job = Job::new(Tool::Library, succeeded).args(operation.arguments());
    (operation.feature != Feature::Stream).then_some(job)
}

/// Saves what `learn` gives, for the operations that read it.
pub fn save_learned(Operation { input, path, learned, .. }: &Operation) -> Result<()> {
    Ok(match input {
        Input::Prolog => Task::load(path)?.learn()?.theory().save(learned),
        Input::Tables => Table::load(path)?.learn()?.model.save(learned),
    }?)
}

/// The calling copy's whole work.
pub fn call(operation: &Operation) -> Result<()> {
    match operation.input {
        Input::Prolog => on_task(operation),
        Input::Tables => on_tables(operation),
    }
}

fn form(feature: Feature) -> Option<Form> {
    Some(match feature {
        Feature::Rules => Form::Rules,
        Feature::Scorecard => Form::Scorecard,
        Feature::Tree => Form::Tree,
        Feature::Boosted => Form::Boosted,
        _ => return None,
    })
}

fn on_task(operation: &Operation) -> Result<()> {
    let Operation { feature, path, learned, .. } = operation;
    let slow = (*feature == Feature::Speedup).then(|| operation.slow());
    let task = slow.into_iter().fold(Task::builder().path(path), TaskBuilder::path);
    let (task, folding) = (task.build()?, Folding::new());
    let (learning, theory) = (task.learning(), || task.load_theory(learned));
    match feature {
        _ if let Some(form) = form(*feature) => drop(learning.form(form).run()?),
        Feature::Learn => drop(learning.run()?),
        Feature::Shortest => drop(learning.algorithm(Algorithm::Shortest).run()?),
        Feature::Layered => drop(learning.layered(Layers::new()).run()?),
        Feature::Tune => drop(learning.tune().run()?),
        Feature::Cv => drop(learning.cross_validate(&folding)?),
        Feature::Compare => {
            let way = |it: Form| (it.to_string(), task.learning().form(it).evaluation(&folding));
            Comparison::run(COMPARED.map(way), None)?;
        }
        Feature::Test => drop(task.predictor(&theory()?).test_fully()?),
        Feature::Predict => drop(task.predictor(&theory()?).label(&[], &[])?),
        Feature::Check => drop(task.check()?),
        Feature::Explain => drop(task.explainer().theory(&theory()?).proof(EXAMPLE)?),
        Feature::Export => drop(task.export(&theory()?)?),
        Feature::Features => task.features(&theory()?)?.write_csv(&mut io::sink())?,
        Feature::Speedup => drop(task.speeding_up().target(TARGET).run()?),
        _ => bail!("the crate does not offer that for a task"),
    }
    Ok(())
}

fn on_tables(Operation { feature, path, learned, .. }: &Operation) -> Result<()> {
    let (table, folding) = (|| Table::load(path), Folding::new());
    let model = || Model::load(learned);
    match feature {
        _ if let Some(form) = form(*feature) => drop(table()?.learning().form(form).run()?),
        Feature::Learn => drop(table()?.learn()?),
        Feature::Cv => drop(table()?.learning().cross_validate(&folding)?),
        Feature::Compare => {
            let table = table()?;
            let way = |it: Form| (it.to_string(), table.learning().form(it).evaluation(&folding));
            Comparison::run(COMPARED.map(way), None)?;
        }
        Feature::Test => drop(table()?.test(&model()?)?),
        Feature::Predict => table()?.predict(&model()?)?.frame().write_csv(&mut io::sink())?,
        Feature::Check => drop(table()?.schema()?),
        Feature::Explain => drop(table()?.explain(&model()?, 1)?),
        Feature::Export => write!(io::stdout(), "{}", model()?.to_sql(Dialect::DuckDb, None)?)?,
        Feature::Features => table()?.features(&model()?)?.write_csv(&mut io::sink())?,
        _ => bail!("the crate does not offer that for tables"),
    }
    Ok(())
}
