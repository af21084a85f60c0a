//! `ulearn enumerate`.

use std::io::{self, Write};

use clap::Args;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};
use ulearn::{Error, Result};
use ulearn_enumerator::{Count, Enumeration, Set};
use ulearn_online::Vocabulary;
use ulearn_syntax::{Cancel, Clause};
use ulearn_task::{Diagnostic, Task};

use super::flags::LanguageFlags;
use crate::context::Context;
use crate::exit::Exit;
use crate::output::to_stdout;

/// The most programs that are listed without `--first`. So many take some 50 GB as text.
const MOST_LISTED: u64 = 1_000_000_000;

/// List, count or draw from E_i, the programs of length i
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn enumerate --predicates p/1 --functions 0/0,s/1 --length 4
  ulearn enumerate --predicates p/1 --functions 0/0,s/1 --length 40 --count
  ulearn enumerate examples/family --measure literals --length 3 --draw 5")]
pub struct Enumerate {
    /// The i of E_i: a length, or with --family polynomial the number of a block
    #[arg(long, value_name = "I")]
    length: usize,
    /// Print only how many programs there are
    #[arg(long, group = "part")]
    count: bool,
    /// Like --count, but by going through every program, as a check or a benchmark
    #[arg(long, group = "part")]
    walk: bool,
    /// List only the first N
    #[arg(long, value_name = "N", group = "part")]
    first: Option<usize>,
    /// Draw N programs uniformly, with replacement
    #[arg(long, value_name = "N", group = "part")]
    draw: Option<usize>,
    #[command(flatten)]
    language: LanguageFlags,
}

impl Enumerate {
    pub fn run(self, context: &Context) -> Result<Exit> {
        self.language
            .run(context, |task, words, control| self.list(task, &words, &control.cancel, context))
    }

    fn list(
        &self,
        task: &Task,
        vocabulary: &Vocabulary,
        cancel: &Cancel,
        context: &Context,
    ) -> Result<Exit> {
        let (language, family) = (vocabulary.language()?, self.language.family());
        let set = Enumeration { language, family }.set(self.length)?;
        let (i, count) = (self.length, set.count());
        let mut random = Xoshiro256PlusPlus::seed_from_u64(task.settings.seed);
        let programs: Box<dyn Iterator<Item = Vec<Clause>>> = match (self.first, self.draw) {
            (Some(first), _) => Box::new(set.iter().take(first)),
            (_, Some(draws)) => Box::new((0..draws).map_while(|_| set.draw(&mut random))),
            _ if !self.count && *count > Count::from(MOST_LISTED) => {
                let message =
                    format!("E_{i} has {count} programs, and at most {MOST_LISTED} are listed");
                let help = "use --count, --first N or --draw N".to_owned();
                return Err(Diagnostic::error(message).help(help).into());
            }
            _ => Box::new(set.iter()),
        };
        let walked = self.walk.then(|| walk(&set, cancel)).transpose()?;
        let (count, lists) = (walked.as_ref().unwrap_or(count), !self.count && !self.walk);
        let mut programs = programs.take_while(|_| !cancel.is_requested());
        if count.is_zero() && lists {
            context.inform(format_args!("E_{i} is empty"));
        }
        to_stdout(|out| match (context.json, lists) {
            (false, false) => writeln!(out, "{count}"),
            (false, true) => {
                programs.try_for_each(|clauses| writeln!(out, "{}", one_line(&clauses)))
            }
            (true, _) => {
                // A count may be too large for a `Value`, and a list too long to hold.
                let object = context.envelope(json!({ "i": i, "length": set.length() }));
                let object = serde_json::to_string(&object)?;
                write!(out, r#"{},"count":{count}"#, &object[..object.len() - 1])?;
                if lists {
                    write_json_list(out, programs)?;
                }
                writeln!(out, "}}")
            }
        })?;
        Ok(Exit::after_search(cancel.stop().into(), true))
    }
}

fn walk(set: &Set, cancel: &Cancel) -> Result<Count> {
    let (mut cursor, mut count) = (set.cursor(), 0u64);
    while std::hint::black_box(cursor.advance()).is_some() && !cancel.is_requested() {
        count += 1;
    }
    Error::if_stopped(cancel).map(|()| count.into())
}

fn write_json_list(
    out: &mut dyn Write,
    programs: impl Iterator<Item = Vec<Clause>>,
) -> io::Result<()> {
    write!(out, r#","programs":["#)?;
    for (number, clauses) in programs.enumerate() {
        let clauses = Value::from_iter(clauses.iter().map(Clause::to_string));
        write!(out, "{}{clauses}", if number == 0 { "" } else { "," })?;
    }
    write!(out, "]")
}

/// A program on one line, as Prolog reads it.
pub fn one_line(clauses: &[Clause]) -> String {
    Vec::from_iter(clauses.iter().map(Clause::to_string)).join(" ")
}
