//! Variables whose value the example alone decides.
//!
//! A head variable is one. So is the output of a fact table that has one row at most for inputs
//! of this kind. Literals that share only such variables are independent, which turns a search
//! over determinate background into nothing but intersections of bitsets.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};
use ulearn_resolver::Value;
use ulearn_syntax::{Predicate, Term};

use crate::call::Relation;
use crate::part::Operand;
use crate::plan::Key;
use crate::threshold::Numbers;
use crate::worker::Worker;

/// The way from an example's root to one of its subterms: a symbol and an argument at each level.
pub(crate) type Path = Vec<(Predicate, usize)>;

/// The head columns that something depends on, in rising order.
pub(crate) type Basis = SmallVec<[u32; 4]>;

/// An example's value in each group of a projection. [`Value::NONE`] stands for no value.
pub(crate) struct Column {
    basis: Basis,
    projection: u32,
    values: Box<[Value]>,
    /// The same for each example, once a threshold needs them.
    pub numbers: OnceLock<Box<[Numbers]>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum ColumnKey {
    Head(Path),
    /// Argument `output` of the one fact whose arguments in `mask` are `inputs`.
    Lookup {
        relation: Relation,
        mask: u64,
        inputs: SmallVec<[Operand; 2]>,
        output: usize,
    },
}

/// The examples, grouped so that those in a group agree on some head columns and on their budget.
pub(crate) struct Projection {
    pub group_of: Arc<[u32]>,
    /// One example of each group.
    pub firsts: Vec<u32>,
}

impl Projection {
    fn by<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Self {
        let (mut groups, mut firsts) = (HashMap::new(), Vec::new());
        let group = |(example, key)| {
            *groups.entry(key).or_insert_with(|| {
                firsts.push(example);
                firsts.len() as u32 - 1
            })
        };
        Projection { group_of: (0..).zip(keys).map(group).collect(), firsts }
    }
}

fn subterm<'t>(atom: &'t Term, path: &Path) -> Option<&'t Term> {
    path.iter().try_fold(atom, |term, (symbol, arg)| {
        let fits = term.args().len() == symbol.arity && term.name() == Some(&symbol.name);
        fits.then(|| &term.args()[*arg])
    })
}

impl<'a> Worker<'a> {
    /// Each example's group, and each group's value.
    #[inline]
    pub(crate) fn column(&self, column: u32) -> (&'a [u32], &'a [Value]) {
        let column = &self.cache.columns[column];
        (&self.cache.projections[column.projection].group_of, &column.values)
    }

    /// A column's value for every example in turn.
    pub(crate) fn column_values(&self, column: u32) -> impl Iterator<Item = Value> {
        let (groups, values) = self.column(column);
        groups.iter().map(|&group| values[group as usize])
    }

    /// The column of the subterm at `path`.
    pub(crate) fn head_column(&self, path: &Path) -> u32 {
        self.cache.columns.intern(&ColumnKey::Head(path.clone()), || {
            let coverage = self.coverage;
            let value = |atom| coverage.values.intern(subterm(atom, path)?);
            let values: Vec<Value> = (coverage.examples.iter())
                .map(|example| value(&example.atom).unwrap_or(Value::NONE))
                .collect();
            let grouped = Projection::by(values.iter().zip(&coverage.budgets));
            let values = grouped.firsts.iter().map(|&first| values[first as usize]).collect();
            self.cache.grow(16 * coverage.examples.len());
            let projection = self.cache.projections.push(grouped);
            Column { basis: smallvec![projection], projection, values, numbers: OnceLock::new() }
        })
    }

    /// The head columns behind these operands, each named by its projection.
    pub(crate) fn basis<'o>(&self, operands: impl Iterator<Item = &'o Operand>) -> Basis {
        let mut basis = Basis::new();
        for operand in operands {
            if let Operand::Column(column) = operand {
                basis.extend_from_slice(&self.cache.columns[*column].basis);
            }
        }
        basis.sort_unstable();
        basis.dedup();
        basis
    }

    pub(crate) fn projection(&self, basis: &Basis) -> u32 {
        if let [only] = basis[..] {
            return only;
        }
        let projections = &self.cache.projections;
        projections.intern(basis, || {
            self.cache.grow(8 * self.coverage.examples.len());
            let Some((&last, rest)) = basis.split_last() else {
                return Projection::by(self.coverage.budgets.iter());
            };
            let rest = &projections[self.projection(&rest.into())].group_of;
            Projection::by(rest.iter().zip(&*projections[last].group_of))
        })
    }

    /// The column of each free variable of a literal, or none unless it is functional.
    pub(crate) fn output_columns(&self, relation: Relation, operands: &[Operand]) -> Box<[u32]> {
        let Some(mask) = self.functional_mask(relation, operands) else { return Box::default() };
        let places =
            (0..).map_while(|slot| operands.iter().position(|o| *o == Operand::Slot(slot)));
        places.map(|place| self.lookup_column(relation, operands, mask, place)).collect()
    }

    /// The bound arguments that leave a fact literal one match at most, if any do. A single
    /// argument is preferred, so that literals which differ in their other tests share columns.
    /// This depends on the facts alone, never on which examples the engine holds.
    fn functional_mask(&self, relation: Relation, operands: &[Operand]) -> Option<u64> {
        let table = self.coverage.tables[self.coverage.relations[relation.0].facts?];
        let places = || (0..).zip(operands).map(|(place, operand)| (1u64 << place, operand));
        let columns = places().filter(|(_, operand)| matches!(operand, Operand::Column(_)));
        let bound = places().filter(|(_, operand)| !matches!(operand, Operand::Slot(_)));
        let all_bound = bound.map(|(bit, _)| bit).sum();
        columns.map(|(bit, _)| bit).chain([all_bound]).find(|&mask| table.index(mask).is_unique())
    }

    /// The column of argument `output`, for a literal that is functional in `mask`.
    fn lookup_column(
        &self,
        relation: Relation,
        operands: &[Operand],
        mask: u64,
        output: usize,
    ) -> u32 {
        let in_mask = (0..).zip(operands).filter(|(place, _)| mask >> place & 1 == 1);
        let inputs: SmallVec<_> = in_mask.map(|(_, operand)| *operand).collect();
        let key = ColumnKey::Lookup { relation, mask, inputs: inputs.clone(), output };
        self.cache.columns.intern(&key, || {
            let table =
                self.coverage.relations[relation.0].facts.expect("only facts are functional");
            let table = self.coverage.tables[table];
            let index = table.index(mask);
            let basis = self.basis(inputs.iter());
            let projection = self.projection(&basis);
            let lookup = |&example: &u32| {
                let value = |input: &Operand| match *input {
                    Operand::Constant(value) => value,
                    Operand::Column(column) => {
                        let (groups, values) = self.column(column);
                        values[groups[example as usize] as usize]
                    }
                    Operand::Slot(_) => unreachable!("a functional mask holds bound places only"),
                };
                let key: Key = inputs.iter().map(value).collect();
                Some(table.row(*index.rows(&key).first()?)[output])
            };
            let firsts = &self.cache.projections[projection].firsts;
            self.cache.grow(8 * firsts.len() + 200);
            let values = firsts.iter().map(|first| lookup(first).unwrap_or(Value::NONE)).collect();
            Column { basis, projection, values, numbers: OnceLock::new() }
        })
    }
}
