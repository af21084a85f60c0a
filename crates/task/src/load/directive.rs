//! Directives: those of Prolog itself, Aleph's framing, and goals that are simply run.

use std::sync::Arc;

use ulearn_resolver::Outcome;
use ulearn_syntax::{Predicate, Read, Term};

use super::include::file_name;
use super::inputs::resolve;
use super::reading::{Kind, Reading};
use crate::dialect::show;
use crate::page::Page;
use crate::suggest::nearest;
use crate::{Diagnostic, Location};

/// The steps that each directive may take.
const DIRECTIVE_BUDGET: u64 = 100_000_000;

/// An `if` directive whose `endif` is still to come.
pub(super) struct Branch {
    pub place: Location,
    /// Whether the clauses now being read count.
    live: bool,
    /// Whether no later alternative can count.
    settled: bool,
}

/// What the loader does for a directive, rather than running it.
#[derive(Clone, Copy)]
enum Action {
    Mode {
        head: bool,
        body: bool,
    },
    Determination,
    Cost,
    Hook,
    Set,
    Strategy,
    Operator,
    Flag,
    Module,
    Declare,
    Dynamic,
    Table,
    /// Read a file. If `once`, a file that is still being read is passed over, as Prolog does.
    Include {
        once: bool,
    },
    ReadAll,
    Section(Option<Kind>),
    Ignore,
    Unsupported(&'static str),
}

/// Each directive's name, its least and greatest arity, and its action.
const ACTIONS: &[(&str, usize, usize, Action)] = {
    use Action::*;
    &[
        ("modeh", 1, 2, Mode { head: true, body: false }),
        ("modeb", 1, 2, Mode { head: false, body: true }),
        ("mode", 2, 2, Mode { head: true, body: true }),
        ("determination", 2, 2, Determination),
        ("predicate_cost", 2, 2, Cost),
        ("lazy_evaluate", 1, 1, Hook),
        ("positive_only", 1, 1, Hook),
        ("commutative", 1, 1, Hook),
        ("commutatives", 1, 1, Hook),
        ("symmetric", 1, 1, Hook),
        ("set", 1, 2, Set),
        ("aleph_set", 2, 2, Set),
        ("noset", 1, 1, Set),
        ("unset", 1, 1, Set),
        ("nosplit", 0, 0, Ignore),
        ("noreductive", 0, 0, Ignore),
        ("induce", 0, 1, Strategy),
        ("induce_cover", 0, 1, Strategy),
        ("induce_max", 0, 1, Strategy),
        ("op", 3, 3, Operator),
        ("set_prolog_flag", 2, 2, Flag),
        ("module", 2, 2, Module),
        ("dynamic", 1, 1, Dynamic),
        ("table", 1, 1, Table),
        ("include", 1, 1, Include { once: false }),
        ("consult", 1, 1, Include { once: false }),
        ("reconsult", 1, 1, Include { once: false }),
        ("[|]", 2, 2, Include { once: false }),
        ("ensure_loaded", 1, 1, Include { once: true }),
        ("use_module", 1, 2, Include { once: true }),
        ("load_files", 1, 2, Include { once: true }),
        ("read_all", 1, 1, ReadAll),
        ("begin_bg", 0, 0, Section(Some(Kind::Background))),
        ("begin_in_pos", 0, 0, Section(Some(Kind::Listed { positive: true }))),
        ("begin_in_neg", 0, 0, Section(Some(Kind::Listed { positive: false }))),
        ("end_bg", 0, 0, Section(None)),
        ("end_in_pos", 0, 0, Section(None)),
        ("end_in_neg", 0, 0, Section(None)),
        ("aleph", 0, 0, Ignore),
        ("aleph_read_all", 0, 0, Ignore),
        ("discontiguous", 1, 1, Declare),
        ("multifile", 1, 1, Declare),
        ("meta_predicate", 1, 1, Ignore),
        ("mode", 1, 1, Ignore),
        ("style_check", 1, 1, Ignore),
        ("no_style_check", 1, 1, Ignore),
        ("use_rendering", 1, 2, Ignore),
        ("redefine_system_predicate", 1, 1, Ignore),
        ("encoding", 1, 1, Ignore),
        ("set_random", 1, 1, Ignore),
        ("initialization", 1, 2, Ignore),
        ("generalise", 1, 1, Ignore),
        ("write_rules", 0, 1, Ignore),
        ("halt", 0, 1, Ignore),
        ("abducible", 1, 1, Unsupported("abduction")),
        ("model", 1, 1, Unsupported("tree learning")),
        ("induce_tree", 0, 1, Unsupported("tree learning")),
        ("induce_theory", 0, 1, Unsupported("search over whole theories")),
        ("induce_features", 0, 1, Unsupported("feature construction")),
        ("induce_constraints", 0, 1, Unsupported("constraint learning")),
        ("induce_modes", 0, 1, Unsupported("mode learning")),
        ("induce_incremental", 0, 1, Unsupported("interactive learning")),
    ]
};

fn action(goal: &Term) -> Option<Action> {
    let (name, args) = goal.parts()?;
    let row = ACTIONS.iter().find(|row| row.0 == name && (row.1..=row.2).contains(&args.len()));
    row.map(|row| row.3)
}

/// Whether the loader itself acts on this directive.
pub(crate) fn is_declaration(goal: &Term) -> bool {
    action(goal).is_some()
}

/// The items of a list or a conjunction, or the term itself.
pub(super) fn items(term: &Term) -> Vec<&Term> {
    term.list_items().unwrap_or_else(|| term.conjuncts())
}

/// Reads `name/arity` or `name//arity`, with or without a module.
pub(super) fn indicator(term: &Term) -> Result<Predicate, Diagnostic> {
    let unqualified = |term| match Term::parts(term) {
        Some((":", [_, inner])) => inner,
        _ => term,
    };
    if let Some((slash @ ("/" | "//"), [name, Term::Int(arity @ 0..=0xffff)])) =
        unqualified(term).parts()
        && let Term::Atom(name) = unqualified(name)
    {
        let hidden = if slash == "//" { 2 } else { 0 };
        return Ok(Predicate::new(name.clone(), *arity as usize + hidden));
    }
    Err(Diagnostic::error(format!("expected a name and an arity, not `{}`", show(term)))
        .help("write a predicate as in `parent/2`".to_owned()))
}

impl Reading {
    pub(super) fn is_skipping(&self) -> bool {
        self.open.last().and_then(|open| open.branches.last()).is_some_and(|branch| !branch.live)
    }

    /// Acts on `if`, `elif`, `else` or `endif`. Gives nothing for any other goal.
    pub(super) fn conditional(
        &mut self,
        goal: &Term,
        read: &Read,
        page: &mut Page,
    ) -> Option<Result<(), Diagnostic>> {
        let (name, args) = goal.parts()?;
        if !matches!((name, args), ("if" | "elif", [_]) | ("else" | "endif", [])) {
            return None;
        }
        self.reform();
        let place = page.locate(read.span);
        let branch = match name {
            "if" => Some(Branch { place: place.clone(), live: false, settled: self.is_skipping() }),
            _ => self.current().branches.pop(),
        };
        let Some(mut branch) = branch else {
            return Some(Err(Diagnostic::error(format!("this `{name}` has no `if`")).at(place)));
        };
        if name != "endif" {
            branch.live = !branch.settled && args.iter().all(|test| self.holds(test));
            branch.settled |= branch.live;
            self.current().branches.push(branch);
        }
        Some(Ok(()))
    }

    fn holds(&mut self, goal: &Term) -> bool {
        self.builder.run_directive(goal, DIRECTIVE_BUDGET, &self.cancel).outcome == Outcome::Proved
    }

    pub(super) fn directive(
        &mut self,
        goal: &Term,
        read: &Read,
        page: &mut Page,
    ) -> Result<(), Diagnostic> {
        let asked = page.text(read.span).ends_with('?');
        self.progol |= asked;
        let place = page.locate(read.span);
        let mut goals = goal.conjuncts();
        if !goals.iter().any(|goal| is_declaration(goal)) {
            let mentions = |goal: &&Term| matches!(goal.parts(), Some(("hypothesis", [_, _, _])));
            let of_target = |goal: &&Term| self.declared.is_target(goal);
            if !asked && goals.iter().any(mentions)
                || !asked && self.progol && goals.iter().any(of_target)
            {
                return self.constraint(goal, read, page);
            }
            goals = vec![goal];
        }
        let done = goals.into_iter().try_for_each(|goal| match action(goal) {
            Some(action) => self.act(action, goal, &place),
            None => self.run(goal, asked, &place),
        });
        self.reform();
        done.map_err(|error| if error.place.is_some() { error } else { error.at(place) })
    }

    fn act(&mut self, action: Action, goal: &Term, place: &Location) -> Result<(), Diagnostic> {
        let (name, args) = goal.parts().expect("only callable goals have actions");
        match action {
            Action::Mode { head, body } => self.mode(head, body, args, place)?,
            Action::Determination => self.declared.determination(args, place)?,
            Action::Cost => self.cost(args, place)?,
            Action::Hook => self.declared.hook(name, &args[0])?,
            Action::Set => self.set_directive(name, args, place)?,
            Action::Strategy => self.set("strategy", name, Some(place))?,
            Action::Operator => {
                Arc::make_mut(&mut self.syntax).define(args)?;
                self.builder.set_operators(&self.syntax.operators);
            }
            Action::Flag => Arc::make_mut(&mut self.syntax).set_flag(&args[0], &args[1])?,
            Action::Module => {
                for export in items(&args[1]) {
                    if let Some(("op", definition @ [_, _, _])) = export.parts() {
                        Arc::make_mut(&mut self.syntax).define(definition)?;
                    }
                }
            }
            Action::Declare | Action::Dynamic => {
                for item in items(&args[0]) {
                    let predicate = indicator(item)?;
                    if matches!(action, Action::Dynamic) {
                        self.builder.dynamic(&predicate);
                    }
                    self.landmarks.declared.insert(predicate);
                }
            }
            Action::Table => {
                for item in items(&args[0]) {
                    let help = "only plain tabling is supported, as in `:- table path/2.`";
                    let predicate = indicator(item).map_err(|error| error.help(help.to_owned()))?;
                    self.builder.table(&predicate);
                    self.landmarks.declared.insert(predicate);
                }
            }
            Action::Include { once } => {
                for file in items(if name == "[|]" { goal } else { &args[0] }) {
                    self.include(file, once, place)?;
                }
            }
            Action::ReadAll => {
                let stem = format!("{}.b", file_name(&args[0])?);
                let background = resolve(self.folder_here(), &stem)?;
                self.stem(&background)?;
            }
            Action::Section(kind) => {
                self.current().section = kind.map(|kind| (kind, place.clone()))
            }
            Action::Ignore => {}
            Action::Unsupported(feature) => self.declared.lacks(feature, name, Some(place)),
        }
        Ok(())
    }

    fn run(&mut self, goal: &Term, asked: bool, place: &Location) -> Result<(), Diagnostic> {
        if !asked && self.kind() == Kind::Mixed {
            // These may be Progol's negatives, read before their head mode. Looking up facts has
            // no effect, and doing it between additions would rebuild an index each time.
            let is_another_lookup = goal.predicate().is_some_and(|predicate| {
                let only_facts = self.builder.has_clauses(&predicate)
                    && !self.landmarks.rules.contains_key(&predicate);
                !self.denied.insert(predicate) && only_facts
            });
            if is_another_lookup || self.declared.is_target(goal) {
                return Ok(());
            }
        }
        let proof = self.builder.run_directive(goal, DIRECTIVE_BUDGET, &self.cancel);
        let warning = match (proof.outcome, proof.fault) {
            (Outcome::Proved, _) => return Ok(()),
            (Outcome::Exhausted, _) => {
                let message = format!("this directive did not end within {DIRECTIVE_BUDGET} steps");
                return Err(Diagnostic::error(message));
            }
            (Outcome::Error, Some(fault)) => {
                let name = goal.name().filter(|_| fault.predicate == goal.predicate());
                let help = name.and_then(|name| advice(name.as_str(), goal.args().len()));
                Diagnostic::warning(format!("this directive had no effect: {fault}")).help(help)
            }
            _ => Diagnostic::warning("this directive failed"),
        };
        self.declared.fails(|| warning.at(place.clone()));
        Ok(())
    }
}

/// What was probably meant by a directive that is unknown.
fn advice(name: &str, arity: usize) -> Option<String> {
    match ACTIONS.iter().find(|row| row.0 == name) {
        Some(row) => Some(format!("`{name}` takes {} arguments, not {arity}", row.2)),
        None => {
            let near = nearest(name, ACTIONS.iter().map(|row| row.0))?;
            Some(format!("did you mean `{near}`?"))
        }
    }
}
