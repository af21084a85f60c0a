//! The examples, with their arguments as values.

use hashbrown::HashSet;
use smallvec::SmallVec;
use ulearn_syntax::Term;
use ulearn_task::Example;

use super::language::{HeadForm, Language};
use crate::relational::{Database, Id};

/// The values of a head's variables.
pub(super) type Row = SmallVec<[Id; 8]>;

/// The examples of the predicates that can be learned, by their numbers in the task.
pub(super) struct Data<'a> {
    pub examples: &'a [Example],
    /// Each list is in a fixed scattered order, so that its start is a fair sample.
    pub positives: Vec<usize>,
    pub negatives: Vec<usize>,
    /// The positives that are negatives too.
    pub contradicted: Vec<usize>,
    /// The negatives that have a variable. They are in neither list.
    pub open: Vec<usize>,
    /// Each example's predicate, and where its arguments start in `args`.
    pub(super) places: Vec<(u32, u32)>,
    pub(super) args: Vec<Id>,
    /// For each head, the places that hold a ground term, with its value.
    pub(super) constants: Vec<SmallVec<[(usize, Id); 2]>>,
}

impl<'a> Data<'a> {
    /// Unless `noisy`, a positive that is also a negative is set aside.
    pub fn new(
        examples: &'a [Example],
        language: &Language,
        database: &mut Database,
        noisy: bool,
    ) -> Data<'a> {
        let (positives, negatives, contradicted) = Default::default();
        let (open, places, args, constants) = Default::default();
        let mut data =
            Data { examples, positives, negatives, contradicted, open, places, args, constants };
        for Example { atom, .. } in examples {
            let is_its = |p: &ulearn_syntax::Predicate| {
                p.arity == atom.args().len() && Some(&p.name) == atom.name()
            };
            let ids: Option<Row> = atom.args().iter().map(|arg| database.intern(arg)).collect();
            data.open.extend(ids.is_none().then_some(data.places.len()));
            let predicate = language.predicates.iter().position(is_its).filter(|_| ids.is_some());
            data.places.push((predicate.map_or(u32::MAX, |p| p as u32), data.args.len() as u32));
            data.args.extend(ids.into_iter().flatten());
        }
        for form in &language.forms {
            let places = form.atom.args().iter().enumerate();
            let ground = places.filter_map(|(place, arg)| Some((place, database.intern(arg)?)));
            data.constants.push(ground.collect());
        }
        let learnable = scattered(examples.len()).filter(|&at| data.is_learnable(at));
        let (mut positives, negatives): (Vec<_>, Vec<_>) =
            learnable.partition(|&at| examples[at].positive);
        let mut contradicted = Vec::new();
        if !noisy {
            let wanted: HashSet<_> = positives.iter().map(|&at| data.goal(at)).collect();
            let both: HashSet<_> = negatives
                .iter()
                .map(|&at| data.goal(at))
                .filter(|goal| wanted.contains(goal))
                .collect();
            contradicted.extend(positives.extract_if(.., |at| both.contains(&data.goal(*at))));
        }
        Data { positives, negatives, contradicted, ..data }
    }

    /// Whether the example's predicate is a target, and it is ground.
    pub fn is_learnable(&self, example: usize) -> bool {
        self.places[example].0 != u32::MAX
    }

    /// The example's predicate and arguments.
    #[inline]
    pub fn goal(&self, example: usize) -> (usize, &[Id]) {
        let (predicate, start) = self.places[example];
        let end = self.places.get(example + 1).map_or(self.args.len(), |next| next.1 as usize);
        (predicate as usize, &self.args[start as usize..end])
    }

    /// The values that the variables of the head with this number take in the example, if it matches.
    #[inline]
    pub fn row(
        &self,
        database: &mut Database,
        (number, form): (usize, &HeadForm),
        example: usize,
    ) -> Option<Row> {
        let (predicate, args) = self.goal(example);
        let mut constants = self.constants[number].iter();
        if predicate != form.predicate || !constants.all(|&(place, value)| args[place] == value) {
            return None;
        }
        let mut row = Row::new();
        let fits = form.atom.args().iter().enumerate().all(|(place, pattern)| match pattern {
            Term::Var(var) => bind(&mut row, var.index(), args[place]),
            Term::Compound(_) => {
                matches(database, pattern, &self.examples[example].atom.args()[place], &mut row)
            }
            _ => true,
        });
        fits.then_some(row)
    }
}

/// A head's variables are numbered by first appearance, so a new one is always the next.
#[inline]
fn bind(row: &mut Row, var: usize, value: Id) -> bool {
    if var == row.len() {
        row.push(value);
    }
    row[var] == value
}

fn matches(database: &mut Database, pattern: &Term, term: &Term, row: &mut Row) -> bool {
    match pattern {
        Term::Var(var) => database.intern(term).is_some_and(|value| bind(row, var.index(), value)),
        _ if pattern.is_ground() => pattern == term,
        _ => {
            let mut pairs = pattern.args().iter().zip(term.args());
            pattern.predicate() == term.predicate()
                && pairs.all(|(pattern, term)| matches(database, pattern, term, row))
        }
    }
}

/// The numbers below `count`, in strides of about the golden section.
fn scattered(count: usize) -> impl Iterator<Item = usize> {
    let shares_no_factor = |&stride: &usize| {
        let (mut a, mut b) = (stride, count);
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a == 1
    };
    let stride = (count * 618 / 1000..=count).find(shares_no_factor).unwrap_or(1);
    (0..count).map(move |step| step * stride % count)
}
