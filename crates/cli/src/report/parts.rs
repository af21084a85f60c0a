//! Pieces that both pages use.

use maud::{Markup, PreEscaped, html};
use ulearn_analysis::{Figures, Verdict};
use ulearn_resolver::Outcome;
use ulearn_syntax::Clause;

use crate::chart::{Axis, Chart, Line};
use crate::figures::outcome_name;
use crate::scores::{accuracy_marks, named_measures, percent};

/// The most examples that one list names.
const MOST_LISTED: usize = 300;

/// The confusion matrix beside the measures.
pub fn scores(figures: &Figures, roc_area: Option<f64>) -> Markup {
    let (tally, marks) = (figures.tally, accuracy_marks(figures));
    html! {
        .columns {
            table.matrix {
                tr { td {} th { "proved" } th { "not proved" } }
                tr { th { "positive" } td.right { (tally.tp) } td.wrong[tally.fn_ > 0] { (tally.fn_) } }
                tr { th { "negative" } td.wrong[tally.fp > 0] { (tally.fp) } td.right { (tally.tn) } }
            }
            table {
                @for (name, share) in named_measures(figures.measures()) {
                    tr { th { (name) } td { (percent(share)) } }
                }
                @if let Some(area) = roc_area { tr { th { "ROC area" } td { (format!("{area:.3}")) } } }
            }
        }
        @if !marks.is_empty() { p { strong { "Accuracy " (percent(figures.measures().accuracy)) (marks) "." } } }
    }
}

/// A chart with a logarithmic y axis. `Chart` escapes its own labels.
pub fn figure(title: &str, x: &str, y: &str, mut lines: Vec<Line>) -> Markup {
    lines.retain(|line| !line.points.is_empty());
    let x = Axis { label: x.to_owned(), logarithmic: false };
    let y = Axis { label: y.to_owned(), logarithmic: true };
    let chart = Chart { title: title.to_owned(), x, y, lines, marks: Vec::new() };
    html! { @if !chart.lines.is_empty() { figure { (PreEscaped(chart.to_string())) } } }
}

pub fn code(clause: &Clause) -> Markup {
    html! { pre { (clause.pretty().to_string()) } }
}

/// A bar filled to `part` of `whole`, with its label.
pub fn bar(class: &str, part: u64, whole: u64, unit: &str) -> Markup {
    let width = format!("width:{:.1}%", 100.0 * part as f64 / whole.max(1) as f64);
    html! { .bar { .track { div class=(class) style=(width) {} } span { (part) " of " (whole) " " (unit) } } }
}

/// A list that opens on a click, or nothing if there is nothing to list.
pub fn examples<'a>(heading: &str, verdicts: impl IntoIterator<Item = &'a Verdict>) -> Markup {
    let verdicts: Vec<&Verdict> = verdicts.into_iter().collect();
    html! {
        @if !verdicts.is_empty() {
            details {
                summary { (heading) " (" (verdicts.len()) ")" }
                ul.atoms {
                    @for Verdict { example, outcome, .. } in verdicts.iter().take(MOST_LISTED) {
                        li {
                            (example.atom)
                            @if matches!(outcome, Outcome::Exhausted | Outcome::Error) {
                                " " em { (outcome_name(*outcome)) }
                            }
                        }
                    }
                }
                @if verdicts.len() > MOST_LISTED {
                    p.note { "These are the first " (MOST_LISTED) ". " code { "ulearn predict" } " labels them all." }
                }
            }
        }
    }
}

/// The two lists of examples that a theory gets wrong.
pub fn mistakes(verdicts: &[Verdict]) -> Markup {
    let wrong = |positive: bool| {
        verdicts.iter().filter(move |it| {
            it.example.positive == positive && (it.outcome == Outcome::Proved) != positive
        })
    };
    html! {
        (examples("Positives not proved", wrong(true)))
        (examples("Negatives proved", wrong(false)))
    }
}
