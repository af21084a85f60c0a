//! A group's measurements as a Markdown table.

use std::collections::BTreeSet;

use crate::groups::{Comparison, Group, Row};
use crate::results::{Figures, Measurement, Results};

const ABSENT: &str = "–";

/// Something that a table shows for each system, beside time and memory.
#[derive(Clone, Copy)]
pub enum Column {
    Accuracy,
    BalancedAccuracy,
    Mistakes,
    /// Accuracy over any classes, or R² for numbers.
    Score,
    /// A figure as it was reported, with a heading for it.
    Count(&'static str, &'static str),
    /// Millions of this figure for each second.
    Rate(&'static str),
}

impl Column {
    fn heading(self) -> &'static str {
        match self {
            Column::Accuracy => "accuracy %",
            Column::BalancedAccuracy => "balanced %",
            Column::Mistakes => "errors",
            Column::Score => "score",
            Column::Count(_, heading) => heading,
            Column::Rate(_) => "million/s",
        }
    }

    fn cell(self, measured: &Measurement) -> Option<String> {
        let figures: &Figures = &measured.figures;
        let counts = || match ["tp", "fn", "tn", "fp"].map(|name| figures.get(name).copied()) {
            [Some(tp), Some(fn_), Some(tn), Some(fp)] => Some((tp, fn_, tn, fp)),
            _ => None,
        };
        let percent = |share: f64| format!("{:.1}", 100.0 * share);
        match self {
            Column::Accuracy => {
                counts().map(|(tp, fn_, tn, fp)| percent((tp + tn) / (tp + fn_ + tn + fp)))
            }
            Column::BalancedAccuracy => {
                counts().map(|(tp, fn_, tn, fp)| percent((tp / (tp + fn_) + tn / (tn + fp)) / 2.0))
            }
            Column::Mistakes => counts().map(|(_, fn_, _, fp)| (fn_ + fp).to_string()),
            Column::Score => figures.get("accuracy").or(figures.get("r2")).copied().map(percent),
            Column::Count(name, _) => figures.get(name).map(f64::to_string),
            Column::Rate(name) => figures.get(name).map(|it| rounded(it / measured.seconds / 1e6)),
        }
    }
}

/// Three significant digits, or all those before the point.
fn rounded(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize)
}

fn line(cells: impl IntoIterator<Item = String>) -> String {
    format!("| {} |\n", cells.into_iter().collect::<Vec<_>>().join(" | "))
}

/// The table and the lines under it, or nothing if nothing has been measured.
pub fn render(group: &Group, rows: &[Row], results: &Results) -> Option<String> {
    let measured = |row: &Row| {
        let systems = group.systems.iter().zip(&row.jobs);
        systems.map(|(system, jobs)| results.all(group.name, &row.task, system, jobs)).collect()
    };
    let parts: Vec<Vec<Vec<Measurement>>> = rows.iter().map(measured).collect();
    let total = |parts: &Vec<Measurement>| parts.iter().cloned().reduce(Measurement::then);
    let grid: Vec<Vec<_>> = parts.iter().map(|row| row.iter().map(total).collect()).collect();
    let hardware: BTreeSet<&str> =
        grid.iter().flatten().flatten().map(|it| &*it.hardware).collect();
    if hardware.is_empty() {
        return None;
    }

    let mut columns =
        vec![("task".to_owned(), rows.iter().map(|row| Some(row.task.clone())).collect())];
    for (index, system) in group.systems.iter().enumerate() {
        if matches!(group.comparison, Comparison::Tenfold) {
            let cells = parts.iter().map(|row| tenfold(&row[index]));
            columns.push((system.to_string(), cells.collect()));
            continue;
        }
        let mut add = |heading: &str, cell: &dyn Fn(&Measurement) -> Option<String>| {
            let cells: Vec<_> = grid.iter().map(|row| row[index].as_ref().and_then(cell)).collect();
            columns.push((format!("{system} {heading}"), cells));
        };
        add("s", &|it| Some(if it.timed_out { "timeout".to_owned() } else { rounded(it.seconds) }));
        add("MB", &|it| Some(format!("{:.0}", it.megabytes)));
        group.columns.iter().for_each(|column| add(column.heading(), &|it| column.cell(it)));
    }
    let mut summary = String::new();
    let shown = |ratios: &[Option<f64>]| ratios.iter().map(|it| it.map(rounded)).collect();
    match group.comparison {
        Comparison::None | Comparison::Tenfold => {}
        Comparison::SpeedUp => {
            let ratios: Vec<_> = grid.iter().map(|row| speed_up(&row[0], &row[1])).collect();
            columns.push(("speed-up".to_owned(), shown(&ratios)));
            summary = summarise(&ratios.into_iter().flatten().collect::<Vec<_>>());
        }
        Comparison::Growth => {
            let mut add = |heading: &str, of: fn(&Measurement) -> f64| {
                let growth = |[a, b]: &[Vec<Option<Measurement>>; 2]| {
                    Some(of(b[0].as_ref()?) / of(a[0].as_ref()?))
                };
                let ratios: Vec<_> =
                    [None].into_iter().chain(grid.array_windows().map(growth)).collect();
                columns.push((heading.to_owned(), shown(&ratios)));
            };
            add("time growth", |it| it.seconds);
            add("memory growth", |it| it.megabytes);
        }
    }
    columns.retain(|(_, cells)| cells.iter().any(Option::is_some));

    let mut table = line(columns.iter().map(|(heading, _)| heading.clone()));
    table += &format!("|---|{}\n", "--:|".repeat(columns.len() - 1));
    for row in 0..rows.len() {
        table +=
            &line(columns.iter().map(|(_, cells)| cells[row].clone().unwrap_or(ABSENT.into())));
    }
    Some(format!("{table}\n{summary}Measured on {}.\n", Vec::from_iter(hardware).join("; ")))
}

/// The seconds at the usual size, and then the growth in time and in memory.
fn tenfold(sizes: &[Measurement]) -> Option<String> {
    let [usual, large] = sizes else { return None };
    let (time, memory) = (large.seconds / usual.seconds, large.megabytes / usual.megabytes);
    Some(match (usual.timed_out, large.timed_out) {
        (true, _) => "timeout".to_owned(),
        (_, true) => format!("{:.3} (timeout)", usual.seconds),
        _ => format!("{:.3} ({time:.1}, {memory:.1})", usual.seconds),
    })
}

fn speed_up(ours: &Option<Measurement>, theirs: &Option<Measurement>) -> Option<f64> {
    let finished =
        |it: &Option<Measurement>| it.as_ref().filter(|it| !it.timed_out).map(|it| it.seconds);
    Some(finished(theirs)? / finished(ours)?)
}

fn summarise(ratios: &[f64]) -> String {
    let Some(least) = ratios.iter().copied().reduce(f64::min) else { return String::new() };
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let (mean, least, count) = (rounded(mean), rounded(least), ratios.len());
    format!(
        "Speed-up where both finished ({count} of the tasks): geometric mean {mean}, least {least}.\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::systems::swipl;

    #[test]
    fn parts_are_summed_and_a_timeout_has_no_ratio() {
        let folder = tempfile::tempdir().unwrap();
        let results = Results::new(folder.path().into());
        let job = swipl::prove("".as_ref(), "true");
        let save = |task, system, part, seconds, tp| {
            let counts = [("tp", tp), ("fn", 1.0), ("tn", 1.0), ("fp", 0.0)];
            let measured = Measurement {
                arguments: job.arguments(),
                build: String::new(),
                hardware: "a machine".into(),
                seconds,
                megabytes: 10.0 + part as f64,
                timed_out: seconds >= 60.0,
                figures: counts.map(|(name, count)| (name.to_owned(), count)).into(),
            };
            results.slot("g", task, system, part).save(&measured).unwrap();
        };
        for (task, theirs) in [("a", 0.5), ("b", 2.0), ("c", 60.0)] {
            save(task, "us", 0, 0.5, 2.0);
            save(task, "them", 0, theirs, 0.0);
            save(task, "them", 1, theirs, 0.0);
        }
        let rows = ["a", "b", "c", "d"]
            .map(|task| Row::new(task, [vec![job.clone()], vec![job.clone(); 2]]));
        let group = Group {
            name: "g",
            systems: &["us", "them"],
            columns: &[Column::Accuracy],
            comparison: Comparison::SpeedUp,
            rows: |_| Ok(Vec::new()),
        };
        let expected = "\
| task | us s | us MB | us accuracy % | them s | them MB | them accuracy % | speed-up |
|---|--:|--:|--:|--:|--:|--:|--:|
| a | 0.500 | 10 | 75.0 | 1.00 | 11 | 50.0 | 2.00 |
| b | 0.500 | 10 | 75.0 | 4.00 | 11 | 50.0 | 8.00 |
| c | 0.500 | 10 | 75.0 | timeout | 11 | 50.0 | – |
| d | – | – | – | – | – | – | – |

Speed-up where both finished (2 of the tasks): geometric mean 4.00, least 2.00.
Measured on a machine.
";
        assert_eq!(render(&group, &rows, &results).unwrap(), expected);
    }
}
