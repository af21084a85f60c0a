//! The account of a layered theory's layers.

use ulearn::{Layering, LayersEnd};

/// A table of the layers, for the top of a theory file.
pub fn layers_table(Layering { layers, end, .. }: &Layering) -> String {
    let row = |[layer, cells @ .., remark]: [String; 7]| {
        format!("{layer:<5}{}  {remark}\n", cells.map(|cell| format!(" {cell:>11}")).concat())
    };
    let percent = |share: Option<f64>| share.map_or("-".into(), |it| format!("{:.4}%", 100.0 * it));
    let headings = ["layer", "seen", "trained on", "tested on", "error", "predicted", ""];
    let mut text = row(headings.map(String::from));
    for (number, layer) in (1u64..).zip(layers) {
        let counts = [number, layer.seen(), layer.trained_on(), layer.tested()];
        let [number, seen, trained_on, tested] = counts.map(|count| count.to_string());
        let [error, predicted] = [layer.error(), layer.predicted()].map(percent);
        let remark = if layer.is_kept() { "" } else { "not kept" }.to_owned();
        text += &row([number, seen, trained_on, tested, error, predicted, remark]);
    }
    let cause = match end {
        LayersEnd::TargetError => "the target error was reached",
        LayersEnd::Layers => "the limit on layers was reached",
        LayersEnd::Data => "the examples ran out",
        _ => "learning was cut short",
    };
    format!("{text}Layering ended because {cause}.")
}
