//! How a theory did on examples, in words and as JSON.

use serde_json::{Map, Value, json};
use ulearn_analysis::Figures;
use ulearn_coverage::Counts;
use ulearn_model::{Faults, Measures, Theory};
use ulearn_resolver::Bound;
use ulearn_task::{SettingValue, Settings};

use crate::context::Context;
use crate::figures::counted;

/// The counts and the measures that follow from them.
pub fn figures_json(figures: &Figures) -> Value {
    let (tally, measures) = (figures.tally, figures.measures());
    let rows = figures.rows.as_ref().map(|rows| {
        json!({
            "total": rows.total(),
            "right": rows.right(),
            "unclassified": rows.unclassified,
            "ambiguous": rows.ambiguous,
        })
    });
    json!({
        "tp": tally.tp,
        "fn": tally.fn_,
        "tn": tally.tn,
        "fp": tally.fp,
        "exhausted": tally.exhausted,
        "errors": tally.errors,
        "max_steps": tally.max_steps,
        "accuracy": measures.accuracy,
        "balanced_accuracy": measures.balanced_accuracy,
        "precision": measures.precision,
        "recall": measures.recall,
        "f1": measures.f1,
        "majority": measures.majority,
        "rows": rows,
        "leak": leak_json(figures),
    })
}

pub fn leak_json(figures: &Figures) -> Value {
    figures.leak().map(|_| json!({ "given": figures.given, "overlap": figures.overlap })).into()
}

/// What must be read with the accuracy, in brackets after a space, if anything must.
pub fn accuracy_marks(figures: &Figures) -> String {
    let rows = figures.rows.as_ref().map(|rows| {
        let others = [(rows.unclassified, "no class"), (rows.ambiguous, "several")];
        let others = others.iter().filter(|other| other.0 > 0);
        let others: String = others.map(|(count, what)| format!(", {count} with {what}")).collect();
        format!("by rows: {} of {} right{others}", rows.right(), rows.total())
    });
    rows.into_iter().chain(figures.leak()).map(|mark| format!(" ({mark})")).collect()
}

pub fn bound_json(bound: Bound) -> Value {
    json!({ "coefficient": bound.coefficient, "degree": bound.degree })
}

/// The clauses, as strings.
pub fn theory_json(theory: &Theory) -> Value {
    theory.clauses.iter().map(ToString::to_string).collect()
}

/// Each clause with the examples that it covers, or with nulls if its predicate has no examples.
pub fn covers_json(theory: &Theory, covers: &[Option<Counts>]) -> Value {
    let cover = |(clause, counts): (&ulearn_syntax::Clause, &Option<Counts>)| {
        json!({
            "clause": clause.to_string(),
            "positives": counts.map(|counts| counts.positives),
            "negatives": counts.map(|counts| counts.negatives),
        })
    };
    theory.clauses.iter().zip(covers).map(cover).collect()
}

pub fn settings_json(settings: &Settings) -> Value {
    let entry = |(name, value): (&str, SettingValue)| {
        let value = match value {
            SettingValue::Unset => Value::Null,
            SettingValue::Flag(flag) => flag.into(),
            SettingValue::Count(count) => count.into(),
            SettingValue::Number(number) => number.into(),
            SettingValue::Text(text) => text.into(),
        };
        (name.to_owned(), value)
    };
    settings.iter().map(entry).collect::<Map<_, _>>().into()
}

/// `91.5%`. Only a share of exactly 1 reads as 100%.
pub fn percent(share: Option<f64>) -> String {
    match share {
        None => "-".to_owned(),
        Some(share) if (0.999..1.0).contains(&share) => {
            format!("{}%", (share * 1e5).floor() / 1e3)
        }
        Some(share) => format!("{:.1}%", 100.0 * share),
    }
}

/// `covers 3 positives and 1 negative`.
pub fn cover_words(counts: Counts) -> String {
    let positives = counted(counts.positives as u64, "positive");
    format!("covers {positives} and {}", counted(counts.negatives as u64, "negative"))
}

/// The totals in one sentence.
pub fn figures_words(figures: &Figures) -> String {
    let tally = figures.tally;
    let positives = counted(tally.tp + tally.fn_, "positive");
    let negatives = counted(tally.tn + tally.fp, "negative");
    let accuracy = percent(figures.measures().accuracy) + &accuracy_marks(figures);
    let mut text = format!(
        "covers {} of {positives} and {} of {negatives}; accuracy {accuracy}",
        tally.tp, tally.fp
    );
    for (count, what) in [(tally.exhausted, "ran out of steps"), (tally.errors, "raised an error")]
    {
        if count > 0 {
            text += &format!("; {} {what}", counted(count, "proof"));
        }
    }
    text
}

/// The measures, accuracy first.
pub fn named_measures(measures: Measures) -> [(&'static str, Option<f64>); 6] {
    [
        ("accuracy", measures.accuracy),
        ("balanced accuracy", measures.balanced_accuracy),
        ("precision", measures.precision),
        ("recall", measures.recall),
        ("F1", measures.f1),
        ("majority class", measures.majority),
    ]
}

/// A measure on each line. `spread` goes beside the accuracy.
pub fn measures_table(figures: &Figures, spread: &str) -> String {
    let lines = named_measures(figures.measures())
        .map(|(name, share)| format!("{name:<18}{:>7}\n", percent(share)));
    lines.concat().replacen('\n', &format!("{}{spread}\n", accuracy_marks(figures)), 1)
}

/// The line that follows [`measures_table`] for a scorecard.
pub fn roc_line(area: Option<f64>, note: &str) -> String {
    area.map(|area| format!("{:<18}{area:>7.3}{note}\n", "ROC area")).unwrap_or_default()
}

/// Warns of the proofs that ran out of steps or raised an error, which count as not proved.
pub fn warn_of_faults(faults: &Faults, context: &Context) {
    faults.warnings().for_each(|warning| context.warn(&warning));
}
