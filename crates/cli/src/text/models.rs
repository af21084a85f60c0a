//! Models of classes and numbers: their measures, folds and explanations.

use ulearn::{ClassMeasures, CrossValidated, Explained, Measured, NumberMeasures};
use ulearn_model::{printable, rounded};

use super::scores::percent;

/// With more classes than this, the confusion matrix is left to the JSON.
pub const MOST_CLASSES_SHOWN: usize = 12;

/// Rows of cells, with the first column to the left and the others to the right.
fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().map(|(column, cell)| match column {
            0 => format!("{cell:<0$}", width(0)),
            _ => format!("  {cell:>0$}", width(column)),
        });
        String::from_iter(cells).trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// Each measure's name and value. The first is the chief one.
pub fn named_measures(measured: &Measured) -> Vec<(&'static str, String)> {
    let decimals = |value: Option<f64>| value.map_or("-".to_owned(), |value| format!("{value:.3}"));
    match measured {
        Measured::Classes(ClassMeasures {
            accuracy,
            balanced_accuracy,
            majority,
            roc_area,
            log_loss,
            ..
        }) => vec![
            ("accuracy", percent(Some(*accuracy))),
            ("balanced accuracy", percent(Some(*balanced_accuracy))),
            ("majority class", percent(Some(*majority))),
            ("ROC area", decimals(*roc_area)),
            ("log loss", decimals(Some(*log_loss))),
        ],
        Measured::Numbers(NumberMeasures { r2, mae, rmse, .. }) => vec![
            ("R²", decimals(*r2)),
            ("mean error", rounded(*mae, *mae, 4).to_string()),
            ("root mean squared error", rounded(*rmse, *rmse, 4).to_string()),
        ],
        _ => Vec::new(),
    }
}

/// The confusion matrix, if there is one, and the measures.
pub fn measures(measured: &Measured) -> String {
    let mut text = String::new();
    if let Measured::Classes(ClassMeasures { classes, confusion, .. }) = measured
        && classes.len() <= MOST_CLASSES_SHOWN
    {
        let names = || classes.iter().map(|class| printable(class));
        let heading = ["true \\ predicted".to_owned()].into_iter().chain(names()).collect();
        let row = |(name, counts): (String, &Vec<u64>)| {
            [name].into_iter().chain(counts.iter().map(u64::to_string)).collect()
        };
        text =
            aligned(&Vec::from_iter([heading].into_iter().chain(names().zip(confusion).map(row))))
                + "\n";
    }
    let rows =
        named_measures(measured).into_iter().map(|(name, value)| vec![name.to_owned(), value]);
    text + &aligned(&Vec::from_iter(rows))
}

/// A line for each fold, and then the measures on all of them together.
pub fn folds(validated: &CrossValidated) -> String {
    let chief = |measured| named_measures(measured).swap_remove(0);
    let heading = ["fold", chief(&validated.test).0, "form", "conditions"].map(String::from).into();
    let rows = validated.folds.iter().map(|fold| {
        let conditions = fold.model.conditions().unwrap_or_default().to_string();
        vec![
            fold.number.to_string(),
            chief(&fold.test).1,
            fold.model.form().to_string(),
            conditions,
        ]
    });
    aligned(&Vec::from_iter([heading].into_iter().chain(rows))) + "\n" + &measures(&validated.test)
}

/// The steps by which a row gets its prediction, and the values that they read.
pub fn explanation(target: &str, explained: &Explained) -> String {
    let Explained { row, prediction, probabilities, reasons, values, .. } = explained;
    let chance = probabilities.iter().find(|(class, _)| class == prediction);
    let chance = chance.map(|(_, it)| format!(", with a probability of {}", percent(Some(*it))));
    let mut text =
        printable(&format!("Row {row}: {target} is {prediction}{}.", chance.unwrap_or_default()))
            + "\n\n";
    let points = Vec::from_iter(
        reasons.iter().map(|it| it.points.map(|it| format!("{it:+}  ")).unwrap_or_default()),
    );
    let width = points.iter().map(String::len).max().unwrap_or(0);
    text.extend(
        reasons
            .iter()
            .zip(points)
            .map(|(step, points)| format!("  {points:>width$}{}\n", step.text)),
    );
    text += if values.is_empty() { "" } else { "\nIts values:\n" };
    let value = |(name, value): &(String, Option<String>)| match value {
        Some(value) => printable(&format!("  {name} = {value}")) + "\n",
        None => printable(&format!("  {name} is missing")) + "\n",
    };
    text + &String::from_iter(values.iter().map(value))
}
