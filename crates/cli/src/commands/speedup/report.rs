//! What `speedup` found: in words, as JSON and as a chart.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use ulearn_learn::speedup::{Census, Change, Cost, Faster, Report, Rewrite, Sameness};
use ulearn_model::{Theory, certify};
use ulearn_syntax::{Predicate, Stop};
use ulearn_task::Task;

use crate::chart::{Axis, Chart, Line};
use crate::context::Context;
use crate::exit::Failure;
use crate::figures::counted;
use crate::scores::{bound_json, figures_json, theory_json};
use crate::stopping::stop_name;

/// The most rows in the table of steps, for the sizes that both definitions were run on.
const MOST_ROWS: usize = 8;

/// A rewrite's name in JSON, and in words.
fn names(rewrite: Rewrite) -> (&'static str, &'static str) {
    match rewrite {
        Rewrite::Unfold => ("unfold", "unfolded calls"),
        Rewrite::ReorderGoals => ("reorder_goals", "reordered goals"),
        Rewrite::ReorderClauses => ("reorder_clauses", "reordered clauses"),
        Rewrite::Once => ("once", "stopped a test at its first answer"),
        Rewrite::DropSubsumed => ("drop_subsumed", "dropped what the rest subsumes"),
        Rewrite::DropGoal => ("drop_goal", "dropped a goal"),
        Rewrite::DropClause => ("drop_clause", "dropped a clause"),
        Rewrite::Substitute => ("substitute", "called another predicate"),
        Rewrite::Learn => ("learn", "learned a new definition"),
    }
}

pub fn fit_words(cost: &Cost) -> String {
    let fit = cost.curve.fit();
    let caveat = if fit.steepens { " at these sizes only, as its degree keeps rising" } else { "" };
    format!("{}{caveat}", fit.bound)
}

fn ratio(report: &Report, faster: &Faster) -> f64 {
    report.before.steps as f64 / faster.cost.steps.max(1) as f64
}

/// At most `most` of the sizes, evenly spread, with the last among them.
fn spread(sizes: Vec<u64>, most: usize) -> impl Iterator<Item = u64> {
    let stride = sizes.len().div_ceil(most).max(1);
    sizes.into_iter().rev().step_by(stride).rev()
}

/// The lines that say what was done, what it gained and how it was checked.
pub fn account(report: &Report, faster: &Faster) -> Vec<String> {
    let change = |Change { rewrite, predicate }: &Change| {
        let basis = if rewrite.is_guess() { ", on the evidence of the tests alone" } else { "" };
        format!("  {predicate}: {}{basis}", names(*rewrite).1)
    };
    let cut_short = match report.stop {
        Stop::Complete => None,
        Stop::Timeout => Some("This is the best when the time ran out."),
        Stop::Interrupted => Some("This is the best when the search was interrupted."),
    };
    let mut lines = Vec::from_iter(cut_short.into_iter().chain(["Changes:"]).map(str::to_owned));
    lines.extend(faster.changes.iter().map(change));

    let (before, after) = (&report.before.curve.worst(), &faster.cost.curve.worst());
    lines.extend(["", "Most steps on a goal of up to n symbols:"].map(str::to_owned));
    lines.push(format!("{:>8}{:>12}{:>12}", "n", "before", "after"));
    let beyond = after.keys().filter(|size| before.keys().next_back() < Some(size));
    let sizes = spread(before.keys().copied().collect(), MOST_ROWS);
    for size in sizes.chain(spread(beyond.copied().collect(), MOST_ROWS / 2)) {
        let [before, after] =
            [before, after].map(|curve| curve.get(&size).map_or("-".to_owned(), u64::to_string));
        lines.push(format!("{size:>8}{before:>12}{after:>12}"));
    }
    lines.push(format!("Fitted bound before: {}", fit_words(&report.before)));
    lines.push(format!("Fitted bound after:  {}", fit_words(&faster.cost)));
    lines.push(format!(
        "In all, {} before and {} after: {:.1} times fewer.",
        counted(report.before.steps, "step"),
        faster.cost.steps,
        ratio(report, faster)
    ));

    let (training, fresh) = (report.training, report.fresh);
    let same = match report.sameness {
        Sameness::Set => "the same set of answers",
        Sameness::Sequence => "the same answers in the same order",
    };
    lines
        .extend([String::new(), format!("Agreement was tested, not proved. Both give {same} on:")]);
    let goals = |census: Census, noun| {
        let Census { smallest, largest, answered, .. } = census;
        format!(
            "  {} (n = {smallest} to {largest}, {answered} with answers)",
            counted(census.goals, noun)
        )
    };
    lines.push(goals(training, "training goal"));
    lines.push(match report.larger {
        _ if fresh.goals == 0 => "  no fresh goals, as none were left".to_owned(),
        0 => goals(fresh, "fresh goal"),
        all if all == fresh.goals => goals(fresh, "fresh goal") + ", all larger than those",
        some => goals(fresh, "fresh goal") + &format!(", {some} larger than those"),
    });
    let others = training.others + fresh.others;
    if others > 0 {
        lines.push(format!(
            "  {} with other arguments unbound or of a wrong kind",
            counted(others, "goal")
        ));
    }
    let (errors, undecided) =
        (training.errors + fresh.errors, training.undecided + fresh.undecided);
    if errors > 0 {
        lines.push(format!("On {} both raise the same error.", counted(errors, "goal")));
    }
    if undecided > 0 {
        let goals = counted(undecided, "further goal");
        lines.push(format!("On {goals} the old definition ran out of steps; the answers that it had given are kept."));
    }
    if report.stop != Stop::Complete {
        lines.push("This is the best that had been found when the search was stopped.".to_owned());
    }
    lines
}

fn census_json(census: Census) -> Value {
    json!({
        "goals": census.goals,
        "answered": census.answered,
        "errors": census.errors,
        "smallest": census.smallest,
        "largest": census.largest,
        "undecided": census.undecided,
        "others": census.others,
    })
}

fn cost_json(cost: &Cost) -> Value {
    let fit = cost.curve.fit();
    json!({ "steps": cost.steps, "bound": bound_json(fit.bound), "steepens": fit.steepens })
}

pub fn report_json(
    report: &Report,
    task: &Task,
    target: &Predicate,
    context: &Context,
) -> Result<Value, Failure> {
    let faster = report.faster.as_ref();
    let theory = faster.map(|faster| faster.theory.clone()).unwrap_or_else(|| Theory {
        clauses: task.program.clauses(target).collect(),
        bound: task.settings.bound,
        relies_on_bound: false,
    });
    let train = certify(&task.program, &theory, &report.examples, &context.grace)?;
    let change = |change: &Change| {
        json!({
            "predicate": change.predicate.to_string(),
            "rewrite": names(change.rewrite).0,
            "exact": !change.rewrite.is_guess(),
        })
    };
    let (before, after) = (report.before.curve.worst(), faster.map(|it| it.cost.curve.worst()));
    let after = after.as_ref();
    let sizes: BTreeSet<&u64> =
        before.keys().chain(after.iter().flat_map(|it| it.keys())).collect();
    let point = |size| json!({ "size": size, "before": before.get(size), "after": after.and_then(|it| it.get(size)) });
    let mut fresh = census_json(report.fresh);
    fresh["larger"] = report.larger.into();
    Ok(json!({
        "target": target.to_string(),
        "faster": faster.is_some(),
        "theory": theory_json(&theory),
        "length": theory.length(),
        "bound": bound_json(theory.bound),
        "changes": Value::from_iter(faster.iter().flat_map(|it| &it.changes).map(change)),
        "before": cost_json(&report.before),
        "after": faster.map(|faster| cost_json(&faster.cost)),
        "ratio": faster.map(|faster| ratio(report, faster)),
        "curve": Value::from_iter(sizes.into_iter().map(point)),
        "same_order": report.sameness == Sameness::Sequence,
        "training": census_json(report.training),
        "fresh": fresh,
        "train": train.complete.then(|| figures_json(&train.tally.into())),
        "stop": stop_name(report.stop),
        "optimal": false,
        "seed": task.settings.seed,
        "seconds": context.seconds(),
    }))
}

pub fn chart(report: &Report, target: &Predicate) -> Chart {
    let after = report.faster.as_ref().map(|faster| ("after", &faster.cost));
    let mut lines = Vec::new();
    for (name, cost) in [("before", &report.before)].into_iter().chain(after) {
        let (bound, curve) = (cost.curve.fit().bound, cost.curve.worst());
        let points = |steps: &dyn Fn(u64) -> u64| {
            curve.keys().map(|&size| (size as f64, steps(size) as f64)).collect()
        };
        lines.push(Line {
            label: name.to_owned(),
            points: points(&|size| curve[&size]),
            dashed: false,
        });
        let label = format!("{name}: {bound}");
        lines.push(Line { label, points: points(&|size| bound.budget(size)), dashed: true });
    }
    Chart {
        title: format!("The cost of {target}"),
        x: Axis { label: "symbols in the goal, n".to_owned(), logarithmic: false },
        y: Axis { label: "most steps".to_owned(), logarithmic: true },
        lines,
        marks: vec![("largest training goal".to_owned(), report.training.largest as f64)],
    }
}
