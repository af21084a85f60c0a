//! The pages for a model of classes or numbers: its rules, points or tree, and how well it does.

use maud::{Markup, html};
use ulearn::{ClassMeasures, CrossValidated, Fitted, Form, Line, Measured, Model, Result};

use super::parts::{bar, code};
use super::{About, MOST_SHOWN, page};
use crate::context::Context;
use crate::text::counted;
use crate::text::models::{MOST_CLASSES_SHOWN, named_measures};
use crate::text::scores::percent;

pub fn model_page(about: &About, fitted: &Fitted, context: &Context) -> Result<Markup> {
    let sections = html! {
        p { @for line in fitted.summary().lines() { (line) br; } }
        h2 { "Model" }
        (drawn(&fitted.model)?)
        @if let Some(estimate) = &fitted.estimate {
            h2 { "Held-out rows" }
            p.note { "The form and size were chosen on these rows, which flatters them a little. "
                code { "ulearn cv" } " gives a fair figure." }
            (measures(estimate))
        }
        h2 { "Training rows" }
        (measures(&fitted.train))
    };
    Ok(page("Model", about, context, sections))
}

pub fn folds_page(about: &About, validated: &CrossValidated, context: &Context) -> Result<Markup> {
    let chief = |measured| named_measures(measured).swap_remove(0);
    let folds = &validated.folds;
    let sections = html! {
        p { "Each row was predicted by a model that was learned without its fold, in "
            (counted(folds.len() as u64, "fold")) "." }
        h2 { "Held-out rows" }
        (measures(&validated.test))
        h2 { "Folds" }
        .scroll { table.wide {
            tr { th { "fold" } th { (chief(&validated.test).0) } th { "form" } th { "conditions" } }
            @for fold in folds {
                tr {
                    th { (fold.number) }
                    td { (chief(&fold.test).1) }
                    td { (fold.model.form()) }
                    td { (fold.model.conditions().unwrap_or_default()) }
                }
            }
        } }
        @for fold in folds.iter().take(MOST_SHOWN) {
            details { summary { "Model of fold " (fold.number) } .inner { (drawn(&fold.model)?) } }
        }
    };
    Ok(page("Cross-validation", about, context, sections))
}

/// The confusion matrix, if there is one, beside the measures.
fn measures(measured: &Measured) -> Markup {
    html! {
        .columns {
            @if let Measured::Classes(ClassMeasures { classes, confusion, .. }) = measured {
                @if classes.len() <= MOST_CLASSES_SHOWN { (matrix(classes, confusion)) }
            }
            table { @for (name, value) in named_measures(measured) { tr { th { (name) } td { (value) } } } }
        }
    }
}

fn matrix(classes: &[String], confusion: &[Vec<u64>]) -> Markup {
    html! {
        .scroll { table.matrix {
            tr { th { "true \\ predicted" } @for class in classes { th { (class) } } }
            @for (truth, counts) in confusion.iter().enumerate() {
                tr {
                    th { (classes[truth]) }
                    @for (said, &count) in counts.iter().enumerate() {
                        td.right[said == truth].wrong[said != truth && count > 0] { (count) }
                    }
                }
            }
        } }
    }
}

/// What fills a bar.
struct Scale {
    rows: u64,
    points: f64,
}

fn drawn(model: &Model) -> Result<Markup> {
    if model.table().is_none() {
        return Ok(html! { @for clause in model.clauses() { (code(&clause)) } });
    }
    let lines = model.lines()?;
    let scale = Scale {
        rows: lines.iter().filter_map(|line| line.rows).sum(),
        points: lines.iter().filter_map(|line| line.points).map(f64::abs).fold(0.0, f64::max),
    };
    Ok(html! {
        p { (model.legend()?) }
        .model.tree[model.form() == Form::Tree] { (nested(&lines, &scale)) }
    })
}

/// The lines as a list, in which each holds the deeper ones that follow it.
fn nested(lines: &[Line], scale: &Scale) -> Markup {
    let depth = lines.first().map_or(0, |line| line.depth);
    html! {
        ul {
            @for group in lines.chunk_by(|_, next| next.depth > depth) {
                li { (line(&group[0], scale)) @if group.len() > 1 { (nested(&group[1..], scale)) } }
            }
        }
    }
}

fn line(line: &Line, scale: &Scale) -> Markup {
    html! {
        .line {
            span { (line.when) @if !line.then.is_empty() { ": " strong { (line.then) } } }
            @if let Some(rows) = line.rows {
                @let right = line.right.map(|share| format!(", {} right", percent(Some(share))));
                (bar("right", rows, scale.rows, &format!("rows{}", right.unwrap_or_default())))
            }
            @if let Some(points) = line.points {
                @let half = 50.0 * points.abs() / scale.points.max(f64::MIN_POSITIVE);
                @let left = if points < 0.0 { 50.0 - half } else { 50.0 };
                .bar {
                    .track {
                        div class=(if points < 0.0 { "wrong" } else { "right" })
                            style=(format!("width:{half:.1}%;margin-left:{left:.1}%")) {}
                    }
                    span { (format!("{points:+}")) }
                }
            }
        }
    }
}
