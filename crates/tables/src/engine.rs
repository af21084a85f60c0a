//! Running a model on a table's columns.

use ulearn_model::{Check, Comparison, Condition, Conditions, Forecast, Labels, Structure};

use crate::Table;
use crate::values::{NO_CATEGORY, Values};

/// A check, bound to the values that it reads.
#[derive(Clone, Copy)]
enum Probe<'t> {
    Compare(&'t [f64], Comparison, f64),
    Equal(&'t [u32], u32),
    Never,
}

/// Probes, each with whether it must fail.
type Probes<'t> = smallvec::SmallVec<[(Probe<'t>, bool); 1]>;

#[inline]
fn all_hold(probes: &Probes, row: usize) -> bool {
    probes.iter().all(|&(probe, negated)| {
        negated
            != match probe {
                Probe::Compare(numbers, how, threshold) => how.holds(numbers[row], threshold),
                Probe::Equal(codes, code) => codes[row] == code,
                Probe::Never => false,
            }
    })
}

/// The column engine: evaluates conditions on a table's values, with no proofs.
#[derive(Clone, Copy)]
pub struct Engine<'t>(pub &'t Table);

impl<'t> Engine<'t> {
    fn probes(self, conditions: &Conditions) -> Probes<'t> {
        let probe = |Condition { column, check, negated }: &Condition| match (
            &self.0.columns[*column],
            check,
        ) {
            (Some(Values::Numbers(numbers)), Check::Compare(how, threshold)) => {
                (Probe::Compare(numbers, *how, *threshold), *negated)
            }
            (Some(Values::Numbers(numbers)), Check::Present) => {
                (Probe::Compare(numbers, Comparison::AtLeast, f64::NEG_INFINITY), *negated)
            }
            (Some(Values::Categories { codes, .. }), Check::Present) => {
                (Probe::Equal(codes, NO_CATEGORY), !negated)
            }
            (Some(Values::Categories { names, codes }), Check::Is(name)) => {
                let code = names.binary_search(name);
                (code.map_or(Probe::Never, |code| Probe::Equal(codes, code as u32)), *negated)
            }
            _ => (Probe::Never, *negated),
        };
        conditions.0.iter().map(probe).collect()
    }

    /// Whether the conditions hold, as a function of the row.
    pub fn test(self, conditions: &Conditions) -> impl Fn(usize) -> bool + use<'t> {
        let probes = self.probes(conditions);
        move |row| all_hold(&probes, row)
    }

    /// What a model says of each of these rows.
    pub fn forecasts(self, model: &Structure<Conditions>, rows: &[usize]) -> Vec<Forecast> {
        model.map(|conditions| self.probes(conditions)).forecasts(rows, all_hold)
    }

    /// The columns of categories that have none of the values that a model tests for, as when
    /// they are spelt otherwise than in its training table.
    pub fn strangers(self, model: &Structure<Conditions>) -> Vec<usize> {
        const TELLING_ROWS: usize = 100;
        let mut found = std::collections::BTreeMap::new();
        for Condition { column, check, .. } in model.conditions().into_iter().flat_map(|it| &it.0) {
            if let (Some(Values::Categories { names, .. }), Check::Is(name)) =
                (&self.0.columns[*column], check)
            {
                *found.entry(*column).or_insert(false) |= names.binary_search(name).is_ok();
            }
        }
        found.retain(|_, is_found| !*is_found && self.0.rows >= TELLING_ROWS);
        found.into_keys().collect()
    }

    /// A code that a model tests for and its column, if that has it without its leading zeros.
    pub fn shortened_code(self, model: &Structure<Conditions>) -> Option<(usize, String)> {
        model.conditions().into_iter().flat_map(|it| &it.0).find_map(|condition| {
            let (Some(Values::Categories { names, .. }), Check::Is(code)) =
                (&self.0.columns[condition.column], &condition.check)
            else {
                return None;
            };
            let short = code.trim_start_matches('0');
            let is_there =
                short != code && names.binary_search_by(|it| it.as_str().cmp(short)).is_ok();
            is_there.then(|| (condition.column, code.clone()))
        })
    }

    /// The model after [`Structure::recount`] on these rows.
    pub fn recounted(
        self,
        model: &Structure<Conditions>,
        labels: &Labels,
        rows: &[usize],
        weights: &[f64],
    ) -> Structure<Conditions> {
        if matches!(model, Structure::Scorecard(_) | Structure::Boosted(_)) {
            return model.clone();
        }
        let mut bound = model.map(|conditions| (conditions, self.probes(conditions)));
        bound.recount(labels, rows, weights, |(_, probes), row| all_hold(probes, row));
        bound.map(|(conditions, _)| (*conditions).clone())
    }
}
