//! Settings given in files or as overrides, in any dialect. They take effect once all is read, when
//! the dialect is known and the last of each name has replaced the others.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use ulearn_resolver::{Machine, Program};
use ulearn_syntax::{Cancel, Predicate, Term, Var};

use super::builtins::{items, refusal};
use super::declare::Declared;
use super::include::file_name;
use super::inputs::resolve;
use super::reading::Reading;
use crate::dialect::show;
use crate::settings::foreign;
use crate::{Diagnostic, Location, Recall, Refine, Setting, SettingValue};

/// The value given to one setting.
#[derive(Clone)]
pub(super) struct Stated {
    value: Term,
    /// Nothing for an override.
    pub place: Option<Location>,
    /// Where the names of files start from.
    folder: PathBuf,
}

/// Whose meanings `noise` and `minacc` have in files.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Aleph,
    Progol,
    Gilps,
}

/// What Aleph's `setting/2` gives, unless they are set, for settings that are not ours.
const FOREIGN_DEFAULTS: [(&str, i64); 3] = [("depth", 10), ("verbosity", 1), ("print", 4)];

fn evaluated(expression: &Term) -> Option<Term> {
    let goal = Term::compound("is", [Term::var(0), expression.shifted(1)]);
    let mut value = None;
    Machine::new(Cancel::default()).solve(&Program::default(), &goal, 10_000, |answer| {
        value = answer.term(Var(0));
        ControlFlow::Break(())
    });
    value
}

/// A value as it would be typed after `--set`.
fn value_text(value: &Term) -> String {
    match (value, value.parts()) {
        (Term::Atom(name), _) => name.as_str().to_owned(),
        (Term::Str(text), _) => text.to_string(),
        (Term::Float(number), _) => number.to_string(),
        (_, Some(("+", [Term::Atom(name)]))) => name.as_str().to_owned(),
        (Term::Compound(_), _) if let Some(number) = evaluated(value) => value_text(&number),
        _ => show(value),
    }
}

fn value_term(value: SettingValue) -> Term {
    match value {
        SettingValue::Unset => Term::atom("inf"),
        SettingValue::Count(count) => i64::try_from(count).map_or(Term::atom("inf"), Term::Int),
        SettingValue::Number(number) => Term::Float(number),
        SettingValue::Flag(_) | SettingValue::Text(_) => Term::atom(&value.to_string()),
    }
}

impl Stated {
    pub fn overriding(value: &str) -> Stated {
        let value = ulearn_syntax::read_number(value)
            .filter(|it| it.to_string() == value)
            .unwrap_or(Term::atom(value));
        Stated { value, place: None, folder: PathBuf::new() }
    }

    /// The files that it names. As in Aleph, a name is first tried just as it is.
    pub fn files(&self) -> Result<Vec<PathBuf>, Diagnostic> {
        let path = |name: &Term| {
            let name = if let Term::Int(_) = name { show(name) } else { file_name(name)? };
            let exact = self.folder.join(&name);
            let found = (!exact.is_file()).then(|| resolve(&self.folder, Path::new(&name)).ok());
            Ok(found.flatten().unwrap_or(exact))
        };
        let paths: Result<_, Diagnostic> = items(&self.value).into_iter().map(path).collect();
        paths.map_err(|error| error.at(self.place.clone()))
    }
}

impl Reading {
    /// Acts on `set/1,2`, `aleph_set/2`, `noset/1` or `unset/1`.
    pub(super) fn set_goal(
        &mut self,
        goal: &str,
        args: &[Term],
        place: &Location,
    ) -> Result<(), Diagnostic> {
        let Term::Atom(name) = &args[0] else {
            return Err(Diagnostic::error("the name of a setting begins with a small letter"));
        };
        match (goal, args.get(1)) {
            (_, Some(value)) => self.state(name.as_str(), value.clone(), place),
            ("set", None) => self.state(name.as_str(), Term::atom("true"), place),
            _ => drop(self.declared.stated.shift_remove(name.as_str())),
        }
        Ok(())
    }

    pub(super) fn state(&mut self, name: &str, value: Term, place: &Location) {
        let stated =
            Stated { value, place: Some(place.clone()), folder: self.folder_here().into() };
        self.declared.stated.shift_remove(name);
        self.declared.stated.insert(name.to_owned(), stated);
    }

    /// The value that counts for a setting, if any was given.
    pub(super) fn stated(&self, name: &str) -> Option<&Stated> {
        self.overrides.get(name).or_else(|| self.declared.stated.get(name))
    }

    /// The canonical paths of the files that are named for testing.
    pub(super) fn test_files(&self) -> Vec<PathBuf> {
        let stated = ["test_pos", "test_neg"].into_iter().filter_map(|name| self.stated(name));
        stated.flat_map(Stated::files).flatten().flat_map(|path| path.canonicalize()).collect()
    }

    /// What counts, in order: the files' settings that no override replaces, then the overrides.
    fn in_force(&self) -> Vec<(String, Stated)> {
        let stands = |name: &str| {
            let meaning = foreign::own_name(name).unwrap_or(name);
            !self.overrides.keys().any(|it| foreign::own_name(it).unwrap_or(it) == meaning)
        };
        let files = self.declared.stated.iter().filter(|(name, _)| stands(name));
        files.chain(&self.overrides).map(|(name, it)| (name.clone(), it.clone())).collect()
    }

    /// Applies the dialect's defaults and what was stated to `declared`, and gives what went wrong.
    fn apply_settings(&self, declared: &mut Declared) -> Vec<Diagnostic> {
        let dialect = match (self.progol, self.gilps) {
            (true, _) => Dialect::Progol,
            (_, true) => Dialect::Gilps,
            _ => Dialect::Aleph,
        };
        if dialect == Dialect::Progol {
            (declared.settings.clauselength, declared.settings.i) = (5, 3);
        }
        let (in_force, mut found) = (self.in_force(), Vec::new());
        let is_read = ["setting", "aleph_setting"]
            .iter()
            .any(|name| self.landmarks.calls.contains_key(&Predicate::new(*name, 2)));
        for (name, Stated { value, place, .. }) in &in_force {
            let dialect = if place.is_some() { dialect } else { Dialect::Aleph };
            match declared.set(name, &value_text(value), place.as_ref(), dialect) {
                Ok(()) => {}
                Err(error) if place.is_none() || foreign::is_known(name) => {
                    found.push(error.at(place.clone()))
                }
                // It may be the task's own, but a near name is more likely a slip.
                Err(unknown) if is_read && unknown.help.is_none() => {}
                Err(unknown) => found.push(
                    Diagnostic::warning(format!("{}, so it is ignored", unknown.message))
                        .at(place.clone())
                        .help(unknown.help),
                ),
            }
        }
        if declared.settings.refine == Refine::User {
            // The task's own refinements need no bottom clause.
            declared.lacking.retain(|_, lack| !lack.names.contains("construct_bottom"));
        }
        if declared.settings.dependent.is_some() {
            // A condition may have as many literals as a body, so it always looks ahead.
            declared.lacking.retain(|_, lack| !lack.names.contains("lookahead"));
        }
        if declared.limits_a_share && !declared.bias.stated.contains_key("noise") {
            declared.settings.noise = usize::MAX;
        }
        found
    }

    pub(super) fn settle_settings(&mut self) {
        let mut declared = std::mem::take(&mut self.declared);
        self.declared.stated = declared.stated.clone();
        let found = self.apply_settings(&mut declared);
        self.declared = declared;
        found.into_iter().for_each(|diagnostic| self.diagnose(diagnostic));
    }

    /// The facts of `setting/2`, under this name, as things stand.
    pub(super) fn setting_facts(&self, accessor: &str) -> Vec<Term> {
        let mut declared =
            Declared { settings: self.declared.settings.clone(), ..Declared::default() };
        self.apply_settings(&mut declared);
        let is_limit = |name| matches!(name, "language" | "newvars" | "openlist");
        let own =
            declared.settings.iter().filter(|it| it.1 != SettingValue::Unset || is_limit(it.0));
        let own = own.map(|(name, value)| (name.to_owned(), value_term(value)));
        let defaults = FOREIGN_DEFAULTS.map(|(name, value)| (name.to_owned(), Term::Int(value)));
        let others = self.in_force().into_iter().filter(|it| Setting::named(&it.0).is_none());
        let others = others.map(|(name, stated)| (name, stated.value));
        let all: indexmap::IndexMap<String, Term> = own.chain(defaults).chain(others).collect();
        all.into_iter()
            .map(|(name, value)| Term::compound(accessor, [Term::atom(&name), value]))
            .collect()
    }
}

impl Declared {
    fn set(
        &mut self,
        name: &str,
        value: &str,
        place: Option<&Location>,
        dialect: Dialect,
    ) -> Result<(), Diagnostic> {
        let unfit = |takes: &str| {
            Diagnostic::error(format!("`{name}` cannot be `{value}`"))
                .help(format!("it takes {takes}"))
        };
        let number = value.parse::<f64>().ok();
        let is_share = number.is_some_and(|it| 0.0 < it && it < 1.0);
        let mut ours = foreign::own_name(name);
        match (name, dialect) {
            ("star_default_recall", _) => {
                let limit = value.parse::<NonZeroUsize>();
                let limit = limit.map_err(|_| unfit("a whole number from 1 up"))?;
                self.star_recall = Some(Recall::AtMost(limit));
            }
            ("noise", _) if number != Some(0.0) && (is_share || dialect != Dialect::Aleph) => {
                let whole = if dialect == Dialect::Progol { 100.0 } else { 1.0 };
                let share = number.filter(|it| (0.0..=whole).contains(it));
                let share = share.ok_or_else(|| {
                    unfit(&format!("a share of a clause's cover, from 0 to {whole}"))
                })?;
                // Rounded, so that a cover with exactly this share of negatives passes.
                let least = ((whole - share) / whole * 1e9).round() / 1e9;
                self.settings.minacc = self.settings.minacc.max(least);
                (ours, self.limits_a_share) = (Some("minacc"), true);
            }
            ("minacc", Dialect::Gilps) => {
                self.settings.set("minright", value).map_err(|_| unfit("a number from 0 to 1"))?;
                (ours, self.limits_a_share) = (Some("minright"), true);
            }
            ("minprec", Dialect::Gilps) => {
                let least = self.settings.minacc;
                self.settings.set_foreign(name, value)?;
                (self.settings.minacc, self.limits_a_share) =
                    (self.settings.minacc.max(least), true);
            }
            _ => {
                if let Some(feature) = self.settings.set_foreign(name, value)? {
                    if matches!((name, value), ("abduce", "true") | ("proof_strategy", "user")) {
                        return Err(refusal(&format!("{name}={value}"), feature));
                    }
                    let asked =
                        Setting::named(name).map_or(name.to_owned(), |_| format!("{name}={value}"));
                    self.lacks(feature, &asked, place);
                    ours = None;
                }
            }
        }
        self.bias.stated.extend(ours.map(|ours| (ours, place.cloned())));
        Ok(())
    }
}
