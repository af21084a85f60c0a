//! A table as background: a column is a predicate from a row's number to its value, and a missing
//! value is a missing fact.

use hashbrown::HashSet;
use ulearn_model::{ColumnType, TableSchema, Target, category_term, number_term};
use ulearn_resolver::{Program, ProgramBuilder};
use ulearn_syntax::{Operators, Predicate, Term};

use crate::Table;
use crate::values::Values;

/// The predicates of two arguments that the standard reserves, and that no task here can call.
const RESERVED: [&str; 18] = [
    "close",
    "get_byte",
    "get_char",
    "get_code",
    "peek_byte",
    "peek_char",
    "peek_code",
    "put_byte",
    "put_code",
    "read",
    "read_term",
    "set_stream_position",
    "stream_property",
    "char_conversion",
    "current_char_conversion",
    "message_queue_create",
    "thread_create",
    "mutex_create",
];
/// Facts with these names would be read as examples or declarations.
const DECLARING: [&str; 5] = ["example", "term_expansion", "goal_expansion", "end_of_file", "[|]"];

/// Gives a predicate of its own to each column whose name already means something in Prolog.
pub(crate) fn name_predicates(schema: &mut TableSchema) {
    let empty = Program::default();
    let is_taken = |name: &str| {
        Target::is_helper(name)
            || RESERVED.contains(&name)
            || DECLARING.contains(&name)
            || !name.contains(char::is_alphanumeric)
            || Operators::standard().iter().any(|(operator, _)| operator.as_str() == name)
            || empty.is_defined(&Predicate::new(name, 2))
    };
    let mut names: HashSet<String> = schema.columns.iter().map(|it| it.name.clone()).collect();
    names.insert(schema.target.name.clone());
    for column in schema.columns.iter_mut().chain([&mut schema.target]) {
        if is_taken(&column.name) {
            let mut name = format!("column_{}", column.name);
            while !names.insert(name.clone()) {
                name.push('_');
            }
            column.predicate = Some(name);
        }
    }
}

impl Table {
    /// The term that stands for a row.
    pub fn row_term(row: usize) -> Term {
        Term::Int(row as i64 + 1)
    }

    /// The facts of the column at this position, for these rows.
    pub fn facts(&self, column: usize, rows: &[usize]) -> impl Iterator<Item = Term> {
        let name = ulearn_syntax::Atom::new(self.schema.columns[column].predicate());
        rows.iter().filter_map(move |&row| {
            let value = match self.columns[column].as_ref()? {
                Values::Numbers(numbers) => {
                    (!numbers[row].is_nan()).then(|| number_term(numbers[row]))?
                }
                Values::Categories { names, codes } => {
                    category_term(names.get(codes[row] as usize)?)
                }
            };
            Some(Term::compound(name.clone(), [Table::row_term(row), value]))
        })
    }

    /// The program that has the facts of these columns for these rows.
    pub fn background(&self, columns: &[usize], rows: &[usize]) -> Program {
        let mut builder = ProgramBuilder::new();
        for &column in columns {
            builder.define(&Predicate::new(self.schema.columns[column].predicate(), 2));
            for fact in self.facts(column, rows) {
                builder.add(&fact).expect("no column's predicate is a control construct");
            }
        }
        builder.finish()
    }

    /// The schemes of the head mode and of the body modes that say what a model may test.
    pub fn modes(&self) -> (Term, Vec<Term>) {
        let place = |sign: &str, name: &str| Term::compound(sign, [Term::atom(name)]);
        let lookup =
            |name: &str, sign: &str| Term::compound(name, [place("+", "row"), place(sign, name)]);
        let bodies = self.schema.columns.iter().flat_map(|column| {
            match (&column.kind, column.predicate()) {
                (ColumnType::Number(_) | ColumnType::Date(_), name) => {
                    let compare =
                        |sign: &str| Term::compound(sign, [place("+", name), place("#", name)]);
                    vec![lookup(name, "-"), compare(">="), compare("<")]
                }
                (_, name) => vec![lookup(name, "#")],
            }
        });
        (lookup(self.schema.target.predicate(), "#"), bodies.collect())
    }
}
