//! What `--tune` chose, in words and as JSON.

use serde_json::{Map, Value, json};
use ulearn_analysis::Validation;
use ulearn_learn::tune::{Trial, Tuning};
use ulearn_task::Objective;

use crate::scores::percent;

fn trial_json(Trial { choice, score, noise, length }: &Trial) -> Value {
    let setting = |(name, text): &(&str, String)| {
        (name.to_string(), text.parse().unwrap_or_else(|_| text.as_str().into()))
    };
    json!({
        "form": choice.form().map(|form| form.to_string()),
        "settings": choice.settings().iter().map(setting).collect::<Map<_, _>>(),
        "flags": choice.to_string(),
        "score": score,
        "noise": noise,
        "length": length,
    })
}

pub fn tuning_json(tuning: &Tuning) -> Value {
    json!({
        "objective": tuning.objective.to_string(),
        "folds": tuning.folds,
        "rounds": tuning.rounds,
        "chosen": trial_json(tuning.chosen()),
        "trials": tuning.trials.iter().map(trial_json).collect::<Value>(),
    })
}

/// A few lines for the top of a theory file.
pub fn tuning_words(tuning: &Tuning) -> String {
    let (chosen, best) = (tuning.chosen(), tuning.best());
    let measure = match tuning.objective {
        Objective::Accuracy => "accuracy",
        Objective::Balanced => "balanced accuracy",
    };
    let (choices, folds, score) = (tuning.trials.len(), tuning.folds, percent(Some(chosen.score)));
    let mut text = format!("Tuning chose {}\n", chosen.choice);
    text +=
        &format!("from {choices} choices, for its {measure} of {score} on {folds} inner folds.");
    if chosen.score < best.score {
        let score = percent(Some(best.score));
        text += &format!("\nThe best, {score}, took a longer theory and is within noise of that.");
    }
    text + "\nThe choice flatters this figure; `ulearn cv --tune` gives a fair one."
}

/// What was chosen without each fold, a line each. Empty if nothing was tuned.
pub fn choices_table(validation: &Validation) -> String {
    let lines = validation.folds.iter().filter_map(|fold| {
        Some(format!("{:<6} {}\n", fold.number, fold.learned.tuning.as_ref()?.chosen().choice))
    });
    match lines.collect::<String>() {
        lines if lines.is_empty() => lines,
        lines => format!("\n{:<6} chosen by tuning\n{lines}", "fold"),
    }
}
