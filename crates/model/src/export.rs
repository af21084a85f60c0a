//! Background and theory as one plain Prolog file, which gives the same answers in SWI-Prolog.

use std::io::{self, Write};

use indexmap::IndexSet;
use ulearn_resolver::Program;
use ulearn_syntax::{Clause, Operators, Predicate, Term};
use ulearn_task::{EXPORT_MARK, Task, map_leaves};

use crate::Theory;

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

/// The built-ins of arity 1 that SWI-Prolog lacks, each with a clause that does the same.
const PROGOL_TYPES: [(&str, &str); 5] = [
    ("any", "any(_)."),
    ("constant", "constant(X) :- atomic(X)."),
    ("int", "int(X) :- integer(X)."),
    ("nat", "nat(X) :- integer(X), X >= 0."),
    ("real", "real(X) :- number(X)."),
];

/// The goal that stores a term again, if the resolver keeps a flag, a record or a global
/// variable as this fact.
fn storing(fact: &Term) -> Option<Term> {
    let (name, [key, value]) = fact.parts()? else { return None };
    let (key, value) = (key.clone(), value.clone());
    Some(match name {
        "$flag" => Term::compound("flag", [key, Term::var(0), value]),
        "$record" => Term::compound("recordz", [key, value]),
        "$global" => Term::compound("nb_setval", [key, value]),
        _ => return None,
    })
}

/// The calls of `op/3` that turn the standard table into this one.
fn operator_changes(operators: &Operators) -> Vec<Term> {
    let listed = |operators: &Operators| -> IndexSet<_> {
        operators.iter().map(|(name, op)| (op.priority, op.kind.name(), name.clone())).collect()
    };
    let (old, new) = (listed(Operators::standard()), listed(operators));
    let removed = old.difference(&new).map(|(_, kind, name)| (0, *kind, name.clone()));
    let op = |(priority, kind, name): (u16, &str, _)| {
        Term::compound("op", [Term::Int(priority.into()), Term::atom(kind), Term::Atom(name)])
    };
    removed.chain(new.difference(&old).cloned()).map(op).collect()
}

fn directive(name: &str, argument: Term) -> String {
    format!(":- {}.", Term::compound(name, [argument]))
}

impl Theory {
    /// Writes the background, with its definitions in place of its own.
    pub fn export(&self, task: &Task, out: &mut dyn Write) -> io::Result<()> {
        let learned = self.predicates();
        let has_clauses = |predicate: &Predicate| task.background.clause_count(predicate) > 0;
        let mut predicates: IndexSet<Predicate> = task.background.predicates().collect();
        predicates.retain(|predicate| !learned.contains(predicate));
        let stores: Vec<Predicate> =
            predicates.extract_if(.., |it| storing(&it.open_goal()).is_some()).collect();
        let built_in = Program::default();
        let empty =
            task.named.iter().filter(|p| !task.background.is_builtin(p) && !learned.contains(*p));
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

        write!(out, "{}", self.heading(EXPORT_MARK, crate::theory::Format::Theory))?;
        writeln!(
            out,
            ":- encoding(utf8).\n:- style_check(-singleton).\n:- style_check(-no_effect)."
        )?;
        for predicate in &redefined {
            let head = predicate.open_goal();
            writeln!(out, "{}", directive("redefine_system_predicate", head))?;
        }
        for predicate in predicates.iter().chain(&learned) {
            if task.background.is_tabled(predicate) {
                writeln!(out, ":- table({predicate}).")?;
            }
            if task.background.is_dynamic(predicate)
                || !(learned.contains(predicate) || has_clauses(predicate))
            {
                writeln!(out, ":- dynamic({predicate}).")?;
            }
        }
        writeln!(out, "\n% Background")?;
        for predicate in predicates.iter().filter(|predicate| has_clauses(predicate)) {
            writeln!(out)?;
            for clause in task.background.clauses(predicate) {
                writeln!(out, "{}", guarded(clause).pretty())?;
            }
        }
        for (name, clause) in PROGOL_TYPES {
            let predicate = Predicate::new(name, 1);
            if task.background.is_builtin(&predicate) && self.mentions(task, &predicate) {
                writeln!(out, "\n{clause}")?;
            }
        }
        writeln!(out, "\n% Theory")?;
        let mut clauses: Vec<&Clause> = self.clauses.iter().collect();
        clauses.sort_by_cached_key(|clause| learned.get_index_of(&clause.predicate()));
        for clause in clauses {
            writeln!(out, "\n{}", guarded(clause.clone()).pretty())?;
        }
        let stored = stores.iter().flat_map(|store| task.background.clauses(store));
        for goal in stored.filter_map(|fact| storing(&fact.head)) {
            writeln!(out, "\n:- {goal}.")?;
        }
        // Last and as one directive, since all this is written with the standard operators.
        let changes = operator_changes(task.background.operators());
        // Every task has `#`, but only for its modes.
        if changes.iter().any(|change| change.args()[2] != Term::atom("#")) {
            writeln!(out, "\n:- {}.", Term::conjunction(changes))?;
        }
        Ok(())
    }

    /// Whether some rule names the predicate, as a goal or as a closure.
    fn mentions(&self, task: &Task, predicate: &Predicate) -> bool {
        let rules = task.background.predicates().filter(|it| task.background.facts(it).is_none());
        let names = |clause: &Clause| {
            let mut terms = clause.literals().flat_map(Term::subterms);
            terms.any(|term| term.name() == Some(&predicate.name) && term.args().len() <= 1)
        };
        self.clauses.iter().any(names)
            || rules.flat_map(|it| task.background.clauses(&it)).any(|clause| names(&clause))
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
