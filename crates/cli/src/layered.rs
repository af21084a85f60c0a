//! The account of a layered theory's layers, in words and as JSON.

use serde_json::{Value, json};
use ulearn_learn::layered::{Ending, Layer, Layering};

/// Adds the keys `layers` and `layers_ended` to a result, if it is layered.
pub fn with_layers(mut object: Value, layering: Option<&Layering>) -> Value {
    let layer = |layer: &Layer| {
        json!({
            "seen": layer.seen,
            "trained_on": layer.trained_on,
            "error": layer.error(),
            "tested": layer.tested,
            "predicted": layer.predicted,
            "kept": layer.kept,
        })
    };
    if let Some(Layering { layers, ending }) = layering {
        object["layers"] = layers.iter().map(layer).collect();
        object["layers_ended"] = ending_names(*ending).0.into();
    }
    object
}

fn ending_names(ending: Ending) -> (&'static str, &'static str) {
    match ending {
        Ending::TargetError => ("target_error", "the target error was reached"),
        Ending::Layers => ("layers", "the limit on layers was reached"),
        Ending::Data => ("data", "the examples ran out"),
        Ending::Stopped => ("stopped", "learning was cut short"),
    }
}

/// A table of the layers, for the top of a theory file.
pub fn layers_table(Layering { layers, ending }: &Layering) -> String {
    let row = |[layer, cells @ .., remark]: [String; 7]| {
        format!("{layer:<5}{}  {remark}\n", cells.map(|cell| format!(" {cell:>11}")).concat())
    };
    let percent = |share: Option<f64>| share.map_or("-".into(), |it| format!("{:.4}%", 100.0 * it));
    let headings = ["layer", "seen", "trained on", "tested on", "error", "predicted", ""];
    let mut text = row(headings.map(String::from));
    for (number, layer) in (1u64..).zip(layers) {
        let counts = [number, layer.seen, layer.trained_on, layer.tested];
        let [number, seen, trained_on, tested] = counts.map(|count| count.to_string());
        let [error, predicted] = [layer.error(), layer.predicted].map(percent);
        let remark = if layer.kept { "" } else { "not kept" }.to_owned();
        text += &row([number, seen, trained_on, tested, error, predicted, remark]);
    }
    format!("{text}Layering ended because {}.", ending_names(*ending).1)
}
