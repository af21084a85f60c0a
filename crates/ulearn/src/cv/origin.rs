//! What is known of examples besides their labels: their names, their groups and their times.

use std::hash::Hash;
use std::ops::ControlFlow;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use ulearn_model::{MISSING, canonical, printable, term_number};
use ulearn_resolver::Machine;
use ulearn_syntax::{Cancel, Predicate, Term};
use ulearn_tables::Sheet;
use ulearn_task::{Diagnostic, Example, Mode, Role, Task, listing};

use crate::{Error, Result};

/// The name of the groups that the background's facts make.
pub(super) const LINKED: &str = "linked";

/// Where examples come from. They are numbered as its rows or its atoms are.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Rows {
        /// The target's table.
        sheet: &'a Sheet,
        /// The names of its key's columns.
        key: &'a [String],
        /// Each row's time, or NaN, if the schema gives the table one.
        times: Option<&'a [f64]>,
    },
    Atoms(Atoms<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Atoms<'a> {
    pub task: &'a Task,
    pub examples: &'a [Example],
}

/// A number for each value, from 0 in order of appearance. Each missing one has its own.
pub(super) fn numbered<T: Hash + Eq>(values: impl Iterator<Item = Option<T>>) -> Vec<usize> {
    let mut seen = IndexSet::with_hasher(hashbrown::DefaultHashBuilder::default());
    values.enumerate().map(|(at, value)| seen.insert_full(value.ok_or(at)).0).collect()
}

/// The group of each row, by its cell in a column.
fn by_column(sheet: &Sheet, column: usize) -> Vec<usize> {
    let cell = |row: usize| Some(canonical(&sheet.columns[column].text(row)).to_string());
    numbered((0..sheet.rows()).map(|row| cell(row).filter(|it| !MISSING.contains(&it.as_str()))))
}

impl Origin<'_> {
    /// What the parts of an example's name are called.
    pub fn key(&self) -> Vec<String> {
        match self {
            Origin::Rows { key, .. } => key.to_vec(),
            Origin::Atoms(_) => vec!["example".to_owned()],
        }
    }

    /// An example's atom, or the cells of its key.
    pub fn name(&self, example: usize) -> Vec<String> {
        match self {
            Origin::Rows { sheet, key, .. } => {
                let cell = |name: &String| Some(sheet.columns[sheet.position(name)?].text(example));
                key.iter().map(|name| cell(name).unwrap_or_default().into_owned()).collect()
            }
            Origin::Atoms(atoms) => vec![atoms.examples[example].atom.to_string()],
        }
    }

    /// The group of each example.
    pub fn groups(&self, name: &str, cancel: &Cancel) -> Result<Vec<usize>> {
        match self {
            Origin::Rows { sheet, .. } => {
                let own = name.strip_prefix(&sheet.name).and_then(|it| it.strip_prefix('.'));
                let name = own.filter(|_| sheet.position(name).is_none()).unwrap_or(name);
                Ok(by_column(sheet, sheet.column(name)?))
            }
            Origin::Atoms(atoms) if name == LINKED && !atoms.defines(name) => Ok(atoms.linked()),
            Origin::Atoms(atoms) => Ok(numbered(atoms.values(name, cancel)?.into_iter().map(Some))),
        }
    }

    /// The time of each example: by `name` for atoms, and by the schema for rows.
    pub fn times(&self, name: Option<&str>, cancel: &Cancel) -> Result<Option<Vec<f64>>> {
        match (self, name) {
            (Origin::Rows { times, .. }, None) => Ok(times.map(<[f64]>::to_vec)),
            (Origin::Rows { sheet, .. }, Some(name)) => {
                let help = format!("put `time = {name:?}` under `[tables.{}]`", sheet.name);
                let error = Diagnostic::error("a table takes its time from its schema");
                Err(error.help(printable(&help)).into())
            }
            (Origin::Atoms(_), None) => Ok(None),
            (Origin::Atoms(atoms), Some(name)) => {
                let values = atoms.values(name, cancel)?;
                if let Some(numbers) = values.iter().map(term_number).collect() {
                    return Ok(Some(numbers));
                }
                // Such dates as '2024-05-31' and date(2024, 5, 31) are in order as terms.
                let mut order = values.clone();
                order.sort();
                Ok(Some(values.iter().map(|it| order.partition_point(|t| t < it) as f64).collect()))
            }
        }
    }
}

impl Atoms<'_> {
    fn defines(&self, name: &str) -> bool {
        self.task.background.is_defined(&Predicate::new(name, 2))
    }

    /// Each example's argument with this number or type, or else what the predicate `name/2` gives
    /// for one of its arguments or for the whole of it.
    fn values(&self, name: &str, cancel: &Cancel) -> Result<Vec<Term>> {
        let atoms = || self.examples.par_iter().map(|example| &example.atom);
        let is_typed = |mode: &Mode| mode.places.iter().any(|it| it.kind.to_string() == name);
        let (values, lack): (Vec<Option<Term>>, _) = if let Ok(number) = name.parse::<usize>() {
            let argument = |atom: &Term| atom.args().get(number.checked_sub(1)?).cloned();
            (atoms().map(argument).collect(), format!("has no argument {number}"))
        } else if self.task.bias.heads.iter().any(is_typed) {
            let lack = format!("does not have just one `{name}`, so give the argument's number");
            (atoms().map(|atom| self.of_type(atom, name)).collect(), lack)
        } else if self.defines(name) {
            let ask = |machine: &mut Machine, atom| self.answer(machine, atom, name);
            let values = atoms().map_init(|| Machine::new(cancel.clone()), ask).collect();
            (values, format!("gets no value from `{name}/2`"))
        } else {
            return Err(self.unknown(name).into());
        };
        Error::if_stopped(cancel)?;
        let given = |(value, example): (Option<Term>, &Example)| {
            let error = || Diagnostic::error(format!("the example `{}` {lack}", example.atom));
            value.ok_or_else(|| error().at(self.task.examples.locate(example)).into())
        };
        values.into_iter().zip(self.examples).map(given).collect()
    }

    fn unknown(&self, name: &str) -> Diagnostic {
        let places = self.task.bias.heads.iter().flat_map(|mode| &mode.places);
        let types = IndexSet::<String>::from_iter(places.map(|place| place.kind.to_string()));
        let types = Some(&types).filter(|it| !it.is_empty());
        let types = types.map(|it| format!(", its type ({})", listing(it))).unwrap_or_default();
        let help = format!(
            "give an argument's number{types}, or a predicate of two places that leads from an argument to its value"
        );
        Diagnostic::error(format!("`{}` is neither an argument nor a predicate", printable(name)))
            .help(help)
    }

    /// What fills each place of an atom, by the first head mode that it fits.
    fn places<'t>(&'t self, atom: &'t Term) -> impl Iterator<Item = (&'t Term, Role, &'t Term)> {
        let mut heads = self.task.bias.heads.iter();
        let fit = heads.find_map(|mode| Some(mode.fillers(atom)?.into_iter().zip(&mode.places)));
        fit.into_iter().flatten().map(|(term, place)| (term, place.role, &place.kind))
    }

    fn of_type(&self, atom: &Term, name: &str) -> Option<Term> {
        let mut typed = self.places(atom).filter(|place| place.2.to_string() == name);
        typed.next().filter(|_| typed.next().is_none()).map(|place| place.0.clone())
    }

    fn answer(&self, machine: &mut Machine, atom: &Term, name: &str) -> Option<Term> {
        let (value, budget) = (atom.var_limit(), self.task.settings.bound.budget(atom.size()));
        atom.args().iter().chain([atom]).find_map(|subject| {
            let (goal, mut found) =
                (Term::compound(name, [subject.clone(), Term::var(value)]), None);
            machine.solve(&self.task.background, &goal, budget, |answer| {
                found = answer.term(ulearn_syntax::Var(value));
                ControlFlow::Break(())
            });
            found.filter(Term::is_ground)
        })
    }

    /// The things that an example is about, each with its type.
    pub(super) fn entities<'t>(&'t self, atom: &'t Term) -> Vec<(&'t Term, &'t Term)> {
        let inputs = self.places(atom).filter(|place| place.1 == Role::Input);
        inputs.map(|(term, _, kind)| (kind, term)).collect()
    }

    /// Groups in which examples are together if a chain of facts joins the things they are about.
    /// The facts are those of the body modes, and they join things of the heads' input types.
    pub(super) fn linked(&self) -> Vec<usize> {
        let Task { bias, background, .. } = self.task;
        let inputs = bias.heads.iter().flat_map(|mode| &mode.places);
        let kinds: IndexSet<&Term> =
            inputs.filter(|place| place.role == Role::Input).map(|place| &place.kind).collect();
        let mut links = Links::default();
        let is_thing = |place: &&ulearn_task::Place| {
            place.role != Role::Constant && kinds.contains(&place.kind)
        };
        for mode in bias.bodies.iter().filter(|it| it.places.iter().filter(is_thing).count() > 1) {
            for fact in background.clauses(&mode.predicate()).filter(|it| it.body.is_empty()) {
                let filled = mode.fillers(&fact.head).into_iter().flatten().zip(&mode.places);
                let things = filled.filter(|(term, place)| is_thing(place) && term.is_ground());
                links.join(things.map(|(term, place)| (&place.kind, term)));
            }
        }
        let own = self.examples.iter().map(|it| links.join(self.entities(&it.atom).into_iter()));
        let own = Vec::from_iter(own);
        numbered(own.into_iter().map(|thing| thing.map(|it| links.root(it))))
    }
}

/// Disjoint sets of things: each one's parent, up to a root that is its own.
#[derive(Default)]
struct Links(IndexMap<(Term, Term), usize>);

impl Links {
    fn root(&mut self, mut thing: usize) -> usize {
        while self.0[thing] != thing {
            self.0[thing] = self.0[self.0[thing]];
            thing = self.0[thing];
        }
        thing
    }

    /// Puts the things in one set, and gives a member of it.
    fn join<'t>(&mut self, things: impl Iterator<Item = (&'t Term, &'t Term)>) -> Option<usize> {
        things.fold(None, |first, (kind, term)| {
            let new = self.0.len();
            let parent = *self.0.entry((kind.clone(), term.clone())).or_insert(new);
            let root = self.root(parent);
            self.0[root] = first.unwrap_or(root);
            Some(self.0[root])
        })
    }
}
