//! Pieces that several pages use.

use maud::{Markup, PreEscaped, html};
use ulearn::{Clause, Judgement, Outcome, Score};

use crate::chart::{Axis, Chart, Line};
use crate::text::scores::{accuracy_marks, confusion, named_measures, percent};

/// The most examples that one list names.
const MOST_LISTED: usize = 300;

/// The confusion matrix beside the measures.
pub fn scores(score: &Score, roc_area: Option<f64>) -> Markup {
    let ([tp, fn_, tn, fp], marks) = (confusion(score), accuracy_marks(score));
    html! {
        .columns {
            table.matrix {
                tr { td {} th { "proved" } th { "not proved" } }
                tr { th { "positive" } td.right { (tp) } td.wrong[fn_ > 0] { (fn_) } }
                tr { th { "negative" } td.wrong[fp > 0] { (fp) } td.right { (tn) } }
            }
            table {
                @for (name, share) in named_measures(score) {
                    tr { th { (name) } td { (percent(share)) } }
                }
                @if let Some(area) = roc_area { tr { th { "ROC area" } td { (format!("{area:.3}")) } } }
            }
        }
        @if !marks.is_empty() { p { strong { "Accuracy " (percent(score.accuracy())) (marks) "." } } }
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
pub fn examples<'a>(heading: &str, judgements: impl IntoIterator<Item = &'a Judgement>) -> Markup {
    let judgements: Vec<&Judgement> = judgements.into_iter().collect();
    html! {
        @if !judgements.is_empty() {
            details {
                summary { (heading) " (" (judgements.len()) ")" }
                ul.atoms {
                    @for Judgement { atom, outcome, .. } in judgements.iter().take(MOST_LISTED) {
                        li {
                            (atom)
                            @if matches!(outcome, Outcome::Exhausted | Outcome::Error) {
                                " " em { (outcome) }
                            }
                        }
                    }
                }
                @if judgements.len() > MOST_LISTED {
                    p.note { "These are the first " (MOST_LISTED) ". " code { "ulearn predict" } " labels them all." }
                }
            }
        }
    }
}

/// The two lists of examples that a theory gets wrong.
pub fn mistakes(judgements: &[Judgement]) -> Markup {
    let wrong = |positive: bool| {
        judgements.iter().filter(move |it| {
            it.positive == positive && (it.outcome == Outcome::Proved) != positive
        })
    };
    html! {
        (examples("Positives not proved", wrong(true)))
        (examples("Negatives proved", wrong(false)))
    }
}
