//! The column to predict, as labels.

use ulearn_model::{ColumnType, Labels, canonical, printable};
use ulearn_task::{Diagnostic, counted};

use crate::inference::{Prior, Typed, Typist};
use crate::sheet::unknown;
use crate::values::{NO_CATEGORY, Values};
use crate::{Cells, Kind, Schema, Sheet};

/// Whole numbers with so few different values are taken for classes.
const FEW_VALUES: usize = 10;
/// The most classes of any model.
pub const MOST_CLASSES: usize = 1000;
/// Larger numbers than this would overflow when they are squared and summed.
const LARGEST: f64 = 1e100;

/// The labels of a table's rows.
#[derive(Clone, Debug)]
pub struct Labelling {
    /// A label for every row. That of a row which is not among the examples means nothing.
    pub labels: Labels,
    /// The names of the classes, of which numbers have none. Of two, the second is the positive one.
    pub classes: Vec<String>,
    /// The rows that have a label, in rising order.
    pub examples: Vec<usize>,
}

impl Labelling {
    /// What sort of thing the labels are.
    pub fn kind(&self) -> Kind {
        if self.classes.is_empty() { Kind::Number } else { Kind::Classes }
    }

    /// The labels from which a model is to be learned, and the type of their column.
    pub(crate) fn for_training(
        sheet: &Sheet,
        typist: &Typist,
        column: usize,
        (schema, stated): (&Schema, Option<&ColumnType>),
    ) -> Result<(Labelling, ColumnType), Diagnostic> {
        let name = printable(&sheet.names[column]);
        let kind = schema.kind.or(schema.positive.as_ref().map(|_| Kind::Classes));
        let prior = match (kind, stated) {
            (Some(Kind::Classes), _) => &ColumnType::Category,
            (_, Some(stated)) => stated,
            _ => &ColumnType::Number(None),
        };
        let is_open = kind.is_none() && stated.is_none();
        let typed =
            typist.read(column, if is_open { Prior::Unknown } else { Prior::Stated(prior) })?;
        let (labelling, kind) = match (typed.values, typed.kind) {
            (_, ColumnType::Date(_)) => {
                let help = "predict a number of days, or a class, from a column of its own";
                return Err(Diagnostic::error(format!("the target `{name}` holds dates"))
                    .help(help.to_owned()));
            }
            (Values::Numbers(numbers), kind) if !(is_open && are_classes(&numbers)) => {
                (Labelling::of_numbers(sheet, column, numbers)?, kind)
            }
            (Values::Numbers(numbers), _) => {
                (Labelling::of_classes(&Cells::Numbers(numbers), Vec::new()), ColumnType::Category)
            }
            (Values::Categories { .. }, _) if kind == Some(Kind::Number) => {
                return Err(Diagnostic::error(format!(
                    "the target `{name}` cannot be both a number and a category"
                )));
            }
            _ => {
                let spelt = Labelling::of_classes(&sheet.columns[column], Vec::new());
                let numbered = Labelling::of_numbered_classes(typist, column, &[]);
                let same = numbered.filter(|it| it.classes.len() == spelt.classes.len());
                (same.unwrap_or(spelt), ColumnType::Category)
            }
        };

        let (examples, classes) = (&labelling.examples, labelling.classes.len());
        let Some(&first) = examples.first() else {
            return Err(Diagnostic::error(format!(
                "the target `{name}` has no value in any row of `{}`",
                sheet.file
            )));
        };
        if examples.iter().all(|&row| labelling.labels.get(row) == labelling.labels.get(first)) {
            let place = sheet.place(first, column);
            let message = format!(
                "the target `{name}` has only one value, `{}`, so there is nothing to learn",
                place.excerpt
            );
            return Err(Diagnostic::error(message).at(place));
        }
        if classes > MOST_CLASSES || classes > FEW_VALUES && classes == examples.len() {
            let message = format!(
                "the target `{name}` has {classes} different values in {}, which is too many for classes",
                counted(examples.len() as u64, "row")
            );
            let help =
                format!("a model has up to {MOST_CLASSES} classes, and needs several rows of each");
            return Err(Diagnostic::error(message).help(help));
        }
        Ok((labelling.with_positive(schema.positive.as_deref(), &name)?, kind))
    }

    /// The labels on which a model is to be tested. Classes that it does not know come after its own.
    pub(crate) fn for_testing(
        sheet: &Sheet,
        typist: &Typist,
        column: usize,
        (kind, classes): (&ColumnType, &[String]),
    ) -> Result<Labelling, Diagnostic> {
        match typist.read(column, Prior::Learned(kind))?.values {
            Values::Numbers(numbers) => Labelling::of_numbers(sheet, column, numbers),
            Values::Categories { .. } => {
                let spelt = Labelling::of_classes(&sheet.columns[column], classes.to_vec());
                let numbered = Labelling::of_numbered_classes(typist, column, classes);
                Ok(numbered.filter(|it| it.classes.len() < spelt.classes.len()).unwrap_or(spelt))
            }
        }
    }

    fn of_numbers(
        sheet: &Sheet,
        column: usize,
        mut numbers: Vec<f64>,
    ) -> Result<Labelling, Diagnostic> {
        if let Some(row) = numbers.iter().position(|number| number.abs() > LARGEST) {
            let place = sheet.place(row, column);
            return Err(Diagnostic::error(format!(
                "the label `{}` is too large to predict",
                place.excerpt
            ))
            .at(place));
        }
        let examples = (0..numbers.len()).filter(|&row| !numbers[row].is_nan()).collect();
        numbers.iter_mut().filter(|number| number.is_nan()).for_each(|number| *number = 0.0);
        Ok(Labelling { labels: Labels::Numbers(numbers), classes: Vec::new(), examples })
    }

    /// Classes by the values of their numbers, so that `1.00` is `1`, if the column holds numbers.
    fn of_numbered_classes(typist: &Typist, column: usize, known: &[String]) -> Option<Labelling> {
        match typist.read(column, Prior::Unknown).ok()? {
            Typed { kind: ColumnType::Number(_), values: Values::Numbers(numbers), .. } => {
                Some(Labelling::of_classes(&Cells::Numbers(numbers), known.to_vec()))
            }
            _ => None,
        }
    }

    /// The classes that are not `known` follow in order: numbers by their size, and then words.
    fn of_classes(cells: &Cells, known: Vec<String>) -> Labelling {
        let mut values = Values::categories(cells);
        values.respell(&known);
        let Values::Categories { names, codes } = values else { unreachable!() };
        let mut sorted: Vec<&String> = names.iter().collect();
        let size = |name: &str| name.parse().unwrap_or(f64::INFINITY);
        sorted.sort_by(|left, right| f64::total_cmp(&size(left), &size(right)));
        let classes: indexmap::IndexSet<String> =
            known.into_iter().chain(sorted.into_iter().cloned()).collect();
        let class_of = Vec::from_iter(names.iter().filter_map(|name| classes.get_index_of(name)));
        let of = codes.iter().map(|&code| class_of.get(code as usize).map_or(0, |&it| it as u32));
        Labelling {
            labels: Labels::Classes { of: of.collect(), count: classes.len() },
            classes: classes.into_iter().collect(),
            examples: (0..codes.len()).filter(|&row| codes[row] != NO_CATEGORY).collect(),
        }
    }

    /// Puts the positive of two classes second. Unless it is stated, it is the rarer.
    fn with_positive(
        mut self,
        stated: Option<&str>,
        target: &str,
    ) -> Result<Labelling, Diagnostic> {
        let counts = self.labels.counts(self.examples.iter().copied());
        let is_first = match (stated, &counts[..]) {
            (None, [first, second]) => first < second,
            (None, _) => false,
            (Some(stated), [_, _]) => {
                let position = self.classes.iter().position(|class| *class == canonical(stated));
                let message = format!("the positive class `{stated}` is no value of `{target}`");
                position.ok_or_else(|| {
                    unknown(message, stated, self.classes.iter().map(String::as_str))
                })? == 0
            }
            (Some(_), _) => {
                return Err(Diagnostic::error(format!(
                    "`positive` needs two classes, which `{target}` does not have"
                )));
            }
        };
        if let (true, Labels::Classes { of, .. }) = (is_first, &mut self.labels) {
            of.iter_mut().for_each(|class| *class ^= 1);
            self.classes.reverse();
        }
        Ok(self)
    }

    /// The labels of these rows, which must all be examples, as those of a table of them alone.
    pub fn select(&self, rows: &[usize]) -> Labelling {
        let examples = (0..rows.len()).collect();
        Labelling { labels: self.labels.select(rows), classes: self.classes.clone(), examples }
    }
}

/// Whether the numbers are two values, or a few whole ones that each come up more than once on the whole.
pub fn are_classes(numbers: &[f64]) -> bool {
    let (mut values, mut present) = (Vec::new(), 0);
    for &number in numbers.iter().filter(|number| !number.is_nan()) {
        present += 1;
        values.extend(Some(number).filter(|it| !values.contains(it)));
        if values.len() > FEW_VALUES {
            return false;
        }
    }
    values.len() <= 2 || 2 * values.len() <= present && values.iter().all(|it| it.fract() == 0.0)
}
