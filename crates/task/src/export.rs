//! Background and theory as one plain Prolog file, which gives the same answers in SWI-Prolog.

use std::io::{self, Write};

use indexmap::IndexSet;
use ulearn_resolver::Program;
use ulearn_syntax::{Clause, Predicate, Term};

use crate::goals::map_leaves;
use crate::theory::EXPORT_MARK;
use crate::{Task, Theory};

/// Standard predicates that SWI-Prolog protects and that ulearn may lack, by name.
const PROTECTED: &[&str] = &[
    "abolish",
    "at_end_of_stream",
    "char_conversion",
    "close",
    "current_input",
    "current_op",
    "current_output",
    "current_prolog_flag",
    "flush_output",
    "get_byte",
    "get_char",
    "get_code",
    "halt",
    "initialization",
    "nl",
    "op",
    "open",
    "peek_byte",
    "peek_char",
    "peek_code",
    "put_byte",
    "put_char",
    "put_code",
    "read",
    "read_term",
    "set_input",
    "set_output",
    "stream_property",
    "write",
    "write_term",
    "writeq",
];

fn directive(name: &str, argument: Term) -> String {
    format!(":- {}.", Term::compound(name, [argument]))
}

impl Task {
    /// Writes the background, with the theory's definitions in place of its own.
    pub fn export(&self, theory: &Theory, out: &mut dyn Write) -> io::Result<()> {
        let learned = theory.predicates();
        let has_clauses = |predicate: &Predicate| self.program.clause_count(predicate) > 0;
        let mut predicates: IndexSet<Predicate> = self.program.predicates().collect();
        predicates.retain(|predicate| !learned.contains(predicate));
        let built_in = Program::default();
        let empty =
            self.named.iter().filter(|p| !self.program.is_builtin(p) && !learned.contains(*p));
        predicates.extend(empty.cloned());

        let is_system = |predicate: &&Predicate| {
            built_in.is_defined(predicate) || PROTECTED.contains(&predicate.name.as_str())
        };
        let redefined: IndexSet<&Predicate> =
            predicates.iter().chain(&learned).filter(is_system).collect();
        // SWI-Prolog compiles some built-ins in line, whoever defines them, but never under call/1.
        let guarded = |clause: Clause| {
            let guard = |goal: &Term| {
                let predicate = goal.predicate().filter(is_inlined)?;
                redefined.contains(&predicate).then(|| Term::compound("call", [goal.clone()]))
            };
            Clause {
                body: clause.body.iter().map(|goal| map_leaves(goal, guard)).collect(),
                ..clause
            }
        };

        write!(out, "{}", theory.heading(EXPORT_MARK))?;
        writeln!(
            out,
            ":- encoding(utf8).\n:- style_check(-singleton).\n:- style_check(-no_effect)."
        )?;
        for predicate in &redefined {
            let head = predicate.open_goal();
            writeln!(out, "{}", directive("redefine_system_predicate", head))?;
        }
        for predicate in predicates.iter().chain(&learned) {
            if self.program.is_tabled(predicate) {
                writeln!(out, ":- table({predicate}).")?;
            }
            if self.program.is_dynamic(predicate)
                || !(learned.contains(predicate) || has_clauses(predicate))
            {
                writeln!(out, ":- dynamic({predicate}).")?;
            }
        }
        writeln!(out, "\n% Background")?;
        for predicate in predicates.iter().filter(|predicate| has_clauses(predicate)) {
            writeln!(out)?;
            for clause in self.program.clauses(predicate) {
                writeln!(out, "{}", guarded(clause).pretty())?;
            }
        }
        writeln!(out, "\n% Theory")?;
        let mut clauses: Vec<&Clause> = theory.clauses.iter().collect();
        clauses.sort_by_cached_key(|clause| learned.get_index_of(&clause.predicate()));
        for clause in clauses {
            writeln!(out, "\n{}", guarded(clause.clone()).pretty())?;
        }
        Ok(())
    }
}

/// Whether SWI-Prolog may turn a call into an instruction: type tests, unification, comparison
/// and arithmetic.
fn is_inlined(predicate: &Predicate) -> bool {
    matches!(
        (predicate.name.as_str(), predicate.arity),
        ("true" | "fail" | "false", 0)
            | ("var" | "nonvar" | "atom" | "atomic" | "number" | "integer" | "float", 1)
            | ("rational" | "string" | "compound" | "callable", 1)
            | ("=" | "==" | "\\==" | "is" | "<" | ">" | "=<" | ">=" | "=:=" | "=\\=", 2)
            | ("arg" | "functor", 3)
    )
}
