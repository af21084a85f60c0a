//! The built-ins of the load phase: Prolog's declarations, and those of Aleph, Progol and GILPS.

use std::ops::ControlFlow;
use std::sync::Arc;

use indexmap::IndexMap;
use ulearn_resolver::{Machine, Program};
use ulearn_syntax::{Atom, Clause, Predicate, Term, Var};

use super::include::{Load, file_name};
use super::reading::{Kind, Reading, Stop};
use crate::dialect::{encoding_named, show};
use crate::suggest::nearest;
use crate::{Diagnostic, Location};

/// What the loader does for a goal.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    Mode {
        head: bool,
        body: bool,
    },
    Determination,
    Cost,
    Hook,
    Set,
    Strategy,
    Tree,
    Operator,
    Flag,
    Encoding,
    Module,
    Export,
    Declare,
    Dynamic,
    Table,
    Read(Load),
    ReadAll,
    Section(Option<Kind>),
    Initialization,
    Halt,
    Ignore,
    /// It asks for this, without which the task would mean something else.
    Refuse(&'static str),
}

impl Action {
    /// Whether the goals after it may depend on its having been carried out.
    pub fn changes_program(self) -> bool {
        matches!(self, Action::Read(_) | Action::ReadAll | Action::Operator | Action::Flag)
    }
}

/// Each built-in's name, its least and greatest arity, and its action.
const ACTIONS: &[(&str, usize, usize, Action)] = {
    use Action::*;
    &[
        ("modeh", 1, 2, Mode { head: true, body: false }),
        ("modeb", 1, 3, Mode { head: false, body: true }),
        ("mode", 2, 2, Mode { head: true, body: true }),
        ("determination", 2, 2, Determination),
        ("predicate_cost", 2, 2, Cost),
        ("lazy_evaluate", 1, 1, Hook),
        ("positive_only", 1, 1, Hook),
        ("commutative", 1, 1, Hook),
        ("commutatives", 1, 1, Hook),
        ("symmetric", 1, 1, Hook),
        ("model", 1, 1, Hook),
        ("set", 1, 2, Set),
        ("aleph_set", 2, 2, Set),
        ("noset", 1, 1, Set),
        ("unset", 1, 1, Set),
        ("nosplit", 0, 0, Ignore),
        ("noreductive", 0, 0, Ignore),
        ("induce", 0, 1, Strategy),
        ("induce_cover", 0, 1, Strategy),
        ("induce_max", 0, 1, Strategy),
        ("induce_tree", 0, 1, Tree),
        ("op", 3, 3, Operator),
        ("set_prolog_flag", 2, 2, Flag),
        ("create_prolog_flag", 3, 3, Flag),
        ("encoding", 1, 1, Encoding),
        ("module", 2, 3, Module),
        ("export", 1, 1, Export),
        ("dynamic", 1, 2, Dynamic),
        ("thread_local", 1, 1, Dynamic),
        ("table", 1, 1, Table),
        ("include", 1, 1, Read(Load::Include)),
        ("consult", 1, 1, Read(Load::Consult)),
        ("reconsult", 1, 1, Read(Load::Consult)),
        ("[|]", 2, 2, Read(Load::Consult)),
        ("ensure_loaded", 1, 1, Read(Load::Ensure)),
        ("use_module", 1, 2, Read(Load::Ensure)),
        ("autoload", 1, 2, Read(Load::Ensure)),
        ("reexport", 1, 2, Read(Load::Ensure)),
        ("load_files", 1, 2, Read(Load::Ensure)),
        ("read_problem", 1, 1, Read(Load::Consult)),
        ("read_all", 1, 3, ReadAll),
        ("begin_bg", 0, 0, Section(Some(Kind::Background))),
        ("begin_in_pos", 0, 0, Section(Some(Kind::Listed { positive: true }))),
        ("begin_in_neg", 0, 0, Section(Some(Kind::Listed { positive: false }))),
        ("end_bg", 0, 0, Section(None)),
        ("end_in_pos", 0, 0, Section(None)),
        ("end_in_neg", 0, 0, Section(None)),
        ("initialization", 1, 2, Initialization),
        ("halt", 0, 1, Halt),
        ("aleph", 0, 0, Ignore),
        ("aleph_read_all", 0, 0, Ignore),
        ("discontiguous", 1, 1, Declare),
        ("multifile", 1, 1, Declare),
        ("meta_predicate", 1, 1, Ignore),
        ("module_transparent", 1, 1, Ignore),
        ("public", 1, 1, Ignore),
        ("volatile", 1, 1, Ignore),
        ("mode", 1, 1, Ignore),
        ("style_check", 1, 1, Ignore),
        ("no_style_check", 1, 1, Ignore),
        ("use_rendering", 1, 2, Ignore),
        ("redefine_system_predicate", 1, 1, Ignore),
        ("generalise", 1, 1, Ignore),
        ("build_theory", 0, 0, Ignore),
        ("write_rules", 0, 1, Ignore),
        // It counts only with the setting `abduce`, which is refused.
        ("abducible", 1, 1, Ignore),
        ("induce_theory", 0, 1, Refuse("search over whole theories")),
        ("induce_features", 0, 1, Refuse("feature construction")),
        ("induce_constraints", 0, 1, Refuse("constraint learning")),
        ("induce_modes", 0, 1, Refuse("mode learning")),
        ("induce_incremental", 0, 1, Refuse("interactive learning")),
        ("see", 1, 1, Refuse("reading a file as a stream")),
        ("read_file_to_terms", 3, 3, Refuse("reading a file as a stream")),
        ("csv_read_file", 2, 3, Refuse("reading a file as a stream")),
        ("use_foreign_library", 1, 2, Refuse("foreign code")),
        ("load_foreign_library", 1, 2, Refuse("foreign code")),
    ]
};

/// Flags that change what a program means, each with the one value that holds here.
const FIXED_FLAGS: &[(&str, &str)] = &[
    ("occurs_check", "false"),
    ("iso", "false"),
    ("prefer_rationals", "false"),
    ("back_quotes", "codes"),
    ("character_escapes", "true"),
    ("var_prefix", "false"),
    ("allow_variable_name_as_functor", "false"),
    ("float_overflow", "error"),
    ("float_zero_div", "error"),
    ("float_undefined", "error"),
    ("float_rounding", "to_nearest"),
];

pub(super) fn all() -> impl Iterator<Item = (Predicate, Action)> {
    ACTIONS.iter().flat_map(|&(name, least, most, action)| {
        (least..=most).map(move |arity| (Predicate::new(name, arity), action))
    })
}

pub(super) fn action(goal: &Term) -> Option<Action> {
    let (name, args) = goal.parts()?;
    let row = ACTIONS.iter().find(|row| row.0 == name && (row.1..=row.2).contains(&args.len()));
    row.map(|row| row.3)
}

/// Whether the goal is a declaration, and so no negative example if it follows `:-`.
pub(crate) fn is_declaration(goal: &Term) -> bool {
    action(goal).is_some_and(|action| !matches!(action, Action::Refuse(_)))
}

/// What was probably meant by a directive that is unknown.
pub(super) fn advice(name: &str, arity: usize) -> Option<String> {
    match ACTIONS.iter().find(|row| row.0 == name) {
        Some(row) => Some(format!("`{name}` takes {} arguments, not {arity}", row.2)),
        None => {
            let near = nearest(name, ACTIONS.iter().map(|row| row.0))?;
            Some(format!("did you mean `{near}`?"))
        }
    }
}

pub(super) fn refusal(name: &str, feature: &str) -> Diagnostic {
    Diagnostic::error(format!("`{name}` needs {feature}, which ulearn lacks"))
        .help("remove it, if the task can do without".to_owned())
}

/// The items of a list or a conjunction, or the term itself.
pub(super) fn items(term: &Term) -> Vec<&Term> {
    term.list_items().unwrap_or_else(|| term.conjuncts())
}

/// The innermost module before a term, if there is one, and the rest.
pub(super) fn qualified(mut term: &Term) -> (Option<&Atom>, &Term) {
    let mut module = None;
    while let Some((":", [Term::Atom(outer), inner])) = term.parts() {
        (module, term) = (Some(outer), inner);
    }
    (module, term)
}

/// Reads `name/arity` or `name//arity`, with or without a module.
pub(super) fn indicator(term: &Term) -> Result<Predicate, Diagnostic> {
    if let Some((slash @ ("/" | "//"), [name, Term::Int(arity @ 0..=0xffff)])) =
        qualified(term).1.parts()
        && let Term::Atom(name) = qualified(name).1
    {
        let hidden = if slash == "//" { 2 } else { 0 };
        return Ok(Predicate::new(name.clone(), *arity as usize + hidden));
    }
    Err(Diagnostic::error(format!("expected a name and an arity, not `{}`", show(term)))
        .help("write a predicate as in `parent/2`".to_owned()))
}

/// The indicators in the argument of `dynamic/1` and its kin. The options after `as` bear only on
/// speed and threads, but for `dynamic` itself, which is given with each.
fn declared(term: &Term) -> Vec<(&Term, bool)> {
    let (mut pending, mut found) = (vec![(term, false)], Vec::new());
    while let Some((term, dynamic)) = pending.pop() {
        match term.parts() {
            Some(("," | "[|]", [first, rest])) => {
                pending.extend([(rest, dynamic), (first, dynamic)])
            }
            Some(("[]", [])) => {}
            Some(("as", [inner, options])) => {
                pending.push((inner, items(options).contains(&&Term::atom("dynamic"))))
            }
            _ => found.push((term, dynamic)),
        }
    }
    found
}

impl Reading {
    /// Carries out a call of a built-in.
    pub(super) fn act(&mut self, goal: &Term, place: &Location) -> Result<(), Diagnostic> {
        let (Some(action), Some((name, args))) = (action(goal), goal.parts()) else {
            return Ok(());
        };
        match action {
            Action::Mode { head, body } => self.mode(head, body, args, place)?,
            Action::Determination => self.declared.determination(args, place)?,
            Action::Cost => self.cost(args, place)?,
            Action::Hook => self.declared.hook(name, &args[0])?,
            Action::Set => self.set_goal(name, args, place)?,
            // Plain `induce` only says to learn, and so chooses nothing.
            Action::Strategy if name == "induce" => {
                self.declared.stated.shift_remove("strategy");
            }
            Action::Strategy => self.state("strategy", Term::atom(name), place),
            Action::Tree if self.stated("tree_type").is_some() => {}
            Action::Tree => self.state("tree_type", Term::atom("classification"), place),
            Action::Operator => self.define_operator(args)?,
            Action::Flag => self.set_flag(&args[0], &args[1])?,
            Action::Encoding => {
                let encoding = encoding_named(&args[0])?.unwrap_or(self.encoding);
                if let Some(open) = self.open.last_mut() {
                    open.encodings += 1;
                    if open.source.would_change(encoding) {
                        self.stop = Some(Stop::Recode(encoding));
                    }
                }
            }
            Action::Module => self.begin_module(&args[0], &args[1])?,
            Action::Export => self.modules.export(self.module(), items(&args[0])),
            Action::Declare | Action::Dynamic | Action::Table => {
                for (item, dynamic) in declared(&args[0]) {
                    self.declare_property(name, action, item, dynamic)?;
                }
            }
            Action::Read(load) => self.read_files(load, goal)?,
            Action::ReadAll => {
                let names = |term| items(term).into_iter().map(file_name).collect();
                let stems: Vec<Vec<String>> = args.iter().map(names).collect::<Result<_, _>>()?;
                self.read_all(&stems)?;
            }
            Action::Section(kind) => {
                self.current().section = kind.map(|kind| (kind, place.clone()))
            }
            Action::Initialization if args.get(1) == Some(&Term::atom("now")) => {
                self.execute(&args[0], place)?
            }
            Action::Initialization => {
                self.unit().initialization.push((args[0].clone(), place.clone()))
            }
            Action::Halt => self.stop = Some(Stop::Halt(Some(place.clone()))),
            Action::Ignore => {}
            Action::Refuse(feature) => {
                return Err(refusal(if name == "see" { "see` or `open" } else { name }, feature));
            }
        }
        Ok(())
    }

    fn declare_property(
        &mut self,
        name: &str,
        action: Action,
        item: &Term,
        dynamic: bool,
    ) -> Result<(), Diagnostic> {
        let written = indicator(item).map_err(|error| match action {
            Action::Table => {
                error.help("only plain tabling is supported, as in `:- table path/2.`".to_owned())
            }
            _ => error,
        })?;
        let module = qualified(item).0.or_else(|| qualified(item.args().first()?).0);
        let module = module.cloned().unwrap_or_else(|| self.module());
        let predicate = self.modules.resolved(&module, &written);
        if action == Action::Dynamic || dynamic {
            self.builder.dynamic(&predicate);
            self.modules.define(&predicate, module, None);
        }
        if action == Action::Table {
            self.builder.table(&predicate);
        }
        if name == "multifile" {
            self.modules.multifile.insert(predicate.clone());
        }
        self.landmarks.declared.insert(predicate);
        Ok(())
    }

    fn set_flag(&mut self, flag: &Term, value: &Term) -> Result<(), Diagnostic> {
        let word = |term: &Term| show(qualified(term).1);
        match (word(flag).as_str(), word(value)) {
            ("double_quotes", _) => Arc::make_mut(&mut self.syntax).set_double_quotes(value)?,
            ("encoding", _) => self.encoding = encoding_named(value)?.unwrap_or(self.encoding),
            ("unknown", value) => self.declared.unknown_fails = value != "error",
            (flag, value) if FIXED_FLAGS.iter().any(|it| it.0 == flag && it.1 != value) => {
                return Err(Diagnostic::error(format!(
                    "the flag `{flag}` cannot be `{value}` here"
                ))
                .help("remove this, if the task means the same without it".to_owned()));
            }
            _ => {}
        }
        self.declared.flags.insert(qualified(flag).1.clone(), value.clone());
        let facts = self.flag_facts();
        self.builder.lend(&facts[0].predicate(), facts);
        Ok(())
    }

    /// The clauses of `current_prolog_flag/2`: the library's, but for the flags that the task set.
    pub(super) fn flag_facts(&self) -> Vec<Clause> {
        let (goal, mut flags) =
            (Predicate::new("current_prolog_flag", 2).open_goal(), IndexMap::new());
        Machine::new(self.cancel.clone()).solve(&Program::default(), &goal, 1000, |answer| {
            flags.extend(answer.term(Var(0)).zip(answer.term(Var(1))));
            ControlFlow::Continue(())
        });
        flags.extend(self.declared.flags.clone());
        let head = |(flag, value)| Term::compound("current_prolog_flag", [flag, value]);
        flags.into_iter().map(|flag| Clause { head: head(flag), body: Vec::new() }).collect()
    }
}
