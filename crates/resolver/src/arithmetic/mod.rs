//! Evaluating arithmetic, as SWI-Prolog does with its default flags.

mod floats;
mod integers;
mod number;
mod quick;
mod random;

use std::cmp::Ordering;

use smallvec::{SmallVec, smallvec};

pub(crate) use number::Number;
pub(crate) use quick::{QuickOp, as_float, quick_compare};

use crate::cost::MAX_INTEGER_WORDS;
use crate::machine::{Engine, Halt, View};
use crate::store::{Cell, Kind, Tag};
use crate::system::Functor;

enum Task {
    Evaluate(Cell),
    Apply(Functor),
}

impl Engine<'_> {
    /// The number in a dereferenced cell, if it holds one.
    pub fn number(&self, cell: Cell) -> Option<Number> {
        match cell.tag() {
            Tag::Int => Some(Number::Int(cell.as_int())),
            Tag::Symbol | Tag::Float => Number::from_term(&self.atomic_term(cell)),
            _ => None,
        }
    }

    pub fn number_cell(&mut self, number: Number) -> Cell {
        self.atomic(&number.into_term())
    }

    /// The value of an expression, at one unit of work for each argument in it.
    pub fn evaluate(&mut self, expression: Cell) -> Result<Number, Halt> {
        let mut tasks: SmallVec<[Task; 16]> = smallvec![Task::Evaluate(expression)];
        let mut values: SmallVec<[Number; 8]> = SmallVec::new();
        while let Some(task) = tasks.pop() {
            let value = match task {
                Task::Apply(functor) => {
                    let first = values.len() - functor.arity as usize;
                    let value = self.apply(functor, &values[first..])?;
                    values.truncate(first);
                    value
                }
                Task::Evaluate(term) => match self.heap.deref(term) {
                    term if term.tag() == Tag::List && self.heap.arg(term, 1) == Cell::NIL => {
                        self.work(1)?;
                        let item = self.heap.arg(term, 0);
                        match item.kind() {
                            Kind::Atom => self.character(item)?,
                            _ => {
                                tasks.push(Task::Evaluate(item));
                                continue;
                            }
                        }
                    }
                    term => match self.heap.view(term) {
                        View::Var => return Err(self.instantiation_error()),
                        View::Callable(name, args) => {
                            let functor = Functor::new(name, args.len());
                            if args.len() > 2 || term.tag() == Tag::List {
                                return Err(self.not_evaluable(functor));
                            }
                            tasks.push(Task::Apply(functor));
                            tasks.extend(args.iter().rev().map(|&arg| Task::Evaluate(arg)));
                            self.work(functor.arity as usize)?;
                            if tasks.spilled() {
                                self.ensure_room(
                                    size_of_val(&tasks[..]) + size_of_val(&values[..]),
                                )?;
                            }
                            continue;
                        }
                        View::Other => match self.number(term) {
                            Some(number) => number,
                            None => self.character(term)?,
                        },
                    },
                },
            };
            self.allot_integer(value.words() - 1)?;
            values.push(value);
        }
        Ok(values.pop().expect("an expression has a value"))
    }

    /// Pays for the words of an integer beyond its first.
    fn allot_integer(&mut self, words: usize) -> Result<(), Halt> {
        self.work(words)?;
        if words < MAX_INTEGER_WORDS { Ok(()) } else { Err(Halt::Memory) }
    }

    /// The code of the one character in a string, or in the atom of a list such as `[a]`.
    fn character(&mut self, text: Cell) -> Result<Number, Halt> {
        let content = self.text(text)?;
        let mut chars = content.chars();
        match (chars.next(), chars.next()) {
            (Some(only), None) => Ok(Number::Int(only as i64)),
            _ => Err(self.expected("character", text)),
        }
    }

    fn not_evaluable(&mut self, functor: Functor) -> Halt {
        let indicator = self.indicator(functor);
        self.expected("evaluable", indicator)
    }

    fn apply(&mut self, functor: Functor, args: &[Number]) -> Result<Number, Halt> {
        let name = self.name(functor.name);
        let name = if name.as_str() == "ceil" { "ceiling" } else { name.as_str() };
        let exact = match (name, args) {
            ("random", [limit]) => Some(self.random_below(limit)?),
            ("random_float", []) => Some(self.random_float()),
            ("+" | "eval", [x]) => Some(x.clone()),
            ("min", [x, y]) => Some(x.extreme(y, Ordering::Less).clone()),
            ("max", [x, y]) => Some(x.extreme(y, Ordering::Greater).clone()),
            _ => self.apply_to_integers(name, args)?,
        };
        match exact {
            Some(value) => Ok(value),
            None => self.apply_to_floats(name, args)?.ok_or_else(|| self.not_evaluable(functor)),
        }
    }
}
