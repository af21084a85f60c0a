//! Why one row gets its prediction.

use serde::Serialize;

use super::words::{MOST_COLUMNS, quoted};
use super::{Conditions, Line, TableModel, printable};
use crate::{Structure, Sum, Verdict, rounded};

/// One step in why a row got its prediction.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The step, in words.
    pub text: String,
    /// The points that it gave.
    pub points: Option<f64>,
    /// The positions of the columns that it read.
    #[serde(skip)]
    pub columns: Vec<usize>,
}

impl TableModel {
    /// Why the row for which `holds` answers gets the label that it does.
    pub fn reasons(&self, holds: impl Fn(&Conditions) -> bool) -> Vec<Step> {
        let reason = |text: String, points, read: &Conditions| Step {
            text,
            points,
            columns: read.0.iter().map(|condition| condition.column).collect(),
        };
        let nothing = Conditions::default();
        let decided = |when: &str, verdict: &Verdict| {
            let Line { then, rows, right, .. } = self.verdict_line(0, String::new(), verdict);
            let rows = ulearn_task::counted(rows.unwrap_or(0), "training row");
            let right = right.map(|share| format!(", {:.0}% right", 100.0 * share));
            reason(
                format!("{when} gives {then} ({rows}{})", right.unwrap_or_default()),
                None,
                &nothing,
            )
        };
        let mut reasons = Vec::new();
        match &self.structure {
            Structure::Rules(rules) => {
                let rule = rules.deciding(&holds);
                for (at, (guard, _)) in
                    rules.rules.iter().enumerate().take(rule.map_or(usize::MAX, |it| it + 1))
                {
                    let number = at + 1;
                    let failing = guard.condition.0.iter().map(|one| Conditions(vec![one.clone()]));
                    let mut exceptions = guard.unless.iter().flat_map(|&it| &rules.exceptions[it]);
                    reasons.push(
                        if let Some(failed) = failing.into_iter().find(|one| !holds(one)) {
                            let text = format!("rule {number} needs {}", self.phrase(&failed));
                            reason(text, None, &failed)
                        } else if let Some(exception) =
                            exceptions.find(|it| rules.applies(it, &holds))
                        {
                            let phrase = self.phrase(&exception.condition);
                            reason(
                                format!("rule {number} has an exception: {phrase}"),
                                None,
                                &exception.condition,
                            )
                        } else {
                            let text =
                                format!("rule {number} applies: {}", self.guard_phrase(guard));
                            reason(text, None, &guard.condition)
                        },
                    );
                }
                let which =
                    if rule.is_some() { "that rule" } else { "no rule applies, and the default" };
                reasons.push(decided(which, rules.verdict(rule)));
            }
            Structure::Tree(tree) => {
                let leaf = tree.leaf(|conditions| {
                    let answer = if holds(conditions) { "yes" } else { "no" };
                    reasons.push(reason(
                        format!("{}? {answer}", self.phrase(conditions)),
                        None,
                        conditions,
                    ));
                    holds(conditions)
                });
                reasons.push(decided("that leaf", leaf));
            }
            Structure::Scorecard(card) => {
                let scores = card.scores(|item| item.worth(&holds));
                let score = self.score_shown(card, &scores);
                reasons.push(reason("to start with".to_owned(), Some(card.base[score]), &nothing));
                let items =
                    card.terms.iter().filter(|(of, it)| *of == score && it.worth(&holds) != 0.0);
                reasons.extend(items.map(|(_, item)| {
                    reason(self.phrase(&item.condition), Some(item.points), &item.condition)
                }));
                reasons.push(reason(
                    self.total_phrase(score),
                    Some(rounded(scores[score], scores[score], 12)),
                    &nothing,
                ));
            }
            Structure::Boosted(sum) => {
                let scores = sum.scores(|tree| *tree.leaf(&holds));
                let score = self.score_shown(sum, &scores);
                // A tree's points are shared evenly among the tests on the way to its leaf.
                let mut shares = vec![0.0; self.schema.columns.len()];
                for (_, tree) in sum.terms.iter().filter(|(of, _)| *of == score) {
                    let mut tested = Vec::new();
                    let points = *tree.leaf(|conditions| {
                        tested.extend(conditions.0.iter().map(|condition| condition.column));
                        holds(conditions)
                    });
                    tested
                        .iter()
                        .for_each(|&column| shares[column] += points / tested.len() as f64);
                }
                let mut columns = self.used_columns();
                columns.sort_by(|&left, &right| {
                    f64::total_cmp(&shares[right].abs(), &shares[left].abs())
                });
                reasons.extend(columns.into_iter().take(MOST_COLUMNS).map(|column| Step {
                    text: format!(
                        "the trees' tests of {}",
                        printable(&self.schema.columns[column].name)
                    ),
                    points: Some(rounded(shares[column], shares[column], 3)),
                    columns: vec![column],
                }));
                reasons.push(reason(
                    self.total_phrase(score),
                    Some(rounded(scores[score], scores[score], 12)),
                    &nothing,
                ));
            }
        }
        reasons
    }

    /// The score that an explanation follows: the only one that changes, or else the winner's.
    fn score_shown<T>(&self, sum: &Sum<T>, scores: &[f64]) -> usize {
        match self.is_one_sided(sum) {
            true => scores.len() - 1,
            false => crate::first_greatest(scores.iter().copied()),
        }
    }

    fn total_phrase(&self, score: usize) -> String {
        self.classes
            .get(score)
            .map_or("in all".to_owned(), |it| format!("in all for {}", quoted(it)))
    }
}
