//! Declarations of bias: modes, determinations, costs and hooks.

use std::num::NonZeroUsize;

use hashbrown::HashSet;
use indexmap::{IndexMap, IndexSet};
use ulearn_syntax::{Predicate, Term};

use super::builtins::{indicator, items};
use super::names::USER;
use super::reading::Reading;
use super::set::Stated;
use crate::dialect::show;
use crate::{Bias, Determination, Diagnostic, Hooks, Location, Mode, Prior, Recall, Settings};

/// A feature that ulearn lacks, and what asked for it.
pub(super) struct Lack {
    pub names: IndexSet<String>,
    pub place: Option<Location>,
}

/// What the directives have said so far.
#[derive(Default)]
pub(super) struct Declared {
    pub bias: Bias,
    /// The modes given by `mode/2`. They are head modes too, for predicates that prove to be targets.
    pub either: Vec<Mode>,
    /// BoostSRL's modes, which are head modes for the targets and body modes for the others.
    pub undirected: Vec<Mode>,
    /// The last value that the files give to each setting, in the order of giving.
    pub stated: IndexMap<String, Stated>,
    pub settings: Settings,
    /// Whether negatives are limited as a share, and so by no count unless one is given too.
    pub limits_a_share: bool,
    /// The Prolog flags that were set.
    pub flags: IndexMap<Term, Term>,
    /// Whether the flag `unknown` lets calls of undefined predicates fail.
    pub unknown_fails: bool,
    /// The costs given by `predicate_cost/2`, in order.
    pub costs: Vec<(Predicate, u32)>,
    /// GILPS's meaning for a recall of `*`.
    pub star_recall: Option<Recall>,
    /// Whether `library(clpfd)` was asked for.
    pub clpfd: bool,
    pub lacking: IndexMap<&'static str, Lack>,
    /// Warnings about directives that failed.
    pub failures: Vec<Diagnostic>,
    /// How many failed after those.
    pub more_failures: u64,
    /// The declarations made so far, so that a repeated one counts once.
    pub made: HashSet<(&'static str, Vec<Term>)>,
}

impl Declared {
    pub fn is_target(&self, goal: &Term) -> bool {
        let predicate = goal.predicate();
        self.bias.heads.iter().any(|mode| mode.template.predicate() == predicate)
    }

    pub fn fails(&mut self, warning: impl FnOnce() -> Diagnostic) {
        const SHOWN: usize = 5;
        if self.failures.len() < SHOWN {
            self.failures.push(warning());
        } else {
            self.more_failures += 1;
        }
    }

    pub fn lacks(&mut self, feature: &'static str, name: &str, place: Option<&Location>) {
        let new = || Lack { names: IndexSet::new(), place: place.cloned() };
        self.lacking.entry(feature).or_insert_with(new).names.insert(name.to_owned());
    }

    pub fn determination(&mut self, args: &[Term], place: &Location) -> Result<(), Diagnostic> {
        let (target, body) = (indicator(&args[0])?, indicator(&args[1])?);
        if self.made.insert(("determination", args.to_vec())) {
            self.bias.determinations.push(Determination {
                target,
                body,
                origin: Some(place.clone()),
            });
        }
        Ok(())
    }

    pub fn hook(&mut self, name: &str, predicates: &Term) -> Result<(), Diagnostic> {
        let hooks = &mut self.bias.hooks;
        let named = match name {
            "lazy_evaluate" => &mut hooks.lazy,
            "positive_only" => &mut hooks.positive_only,
            "model" => &mut hooks.models,
            "symmetric" => &mut hooks.symmetric,
            _ => &mut hooks.commutative,
        };
        for item in items(predicates) {
            named.insert(indicator(item)?);
        }
        Ok(())
    }
}

fn recall(term: &Term) -> Option<Recall> {
    match term {
        Term::Atom(name) if matches!(name.as_str(), "*" | "inf") => Some(Recall::All),
        Term::Int(limit) => NonZeroUsize::new(usize::try_from(*limit).ok()?).map(Recall::AtMost),
        _ => None,
    }
}

impl Reading {
    /// Whether a fact is a declaration written without `:-`, rather than the user's own.
    pub(super) fn is_bare_declaration(&self, fact: &Term) -> bool {
        match fact.parts() {
            Some(("determination", args)) => args.iter().all(|arg| indicator(arg).is_ok()),
            Some(("predicate_cost", [named, _])) => {
                items(named).into_iter().all(|item| indicator(item).is_ok())
            }
            Some((_, [first, Term::Compound(_)])) => recall(first).is_some(),
            _ => false,
        }
    }

    pub(super) fn mode(
        &mut self,
        head: bool,
        body: bool,
        args: &[Term],
        place: &Location,
    ) -> Result<(), Diagnostic> {
        let (recall, scheme) = match args {
            [given, scheme, ..] => (recall(given).ok_or_else(|| bad_recall(given))?, scheme),
            _ => (Recall::All, &args[0]),
        };
        let module = self.module();
        let scheme =
            &self.modules.goal(&module, super::builtins::qualified(scheme).1, || place.clone());
        if head && module.as_str() != USER {
            self.modules.of_task = Some(module);
        }
        let mode = Mode::new(recall, scheme).ok_or_else(|| bad_scheme(scheme))?;
        let mode = Mode { origin: Some(place.clone()), ..mode };
        let declared = &mut self.declared;
        if head && matches!(scheme.parts(), Some(("false" | Hooks::CONSTRAINT, []))) {
            declared.lacks("constraint learning", &format!("modeh({scheme})"), Some(place));
        }
        match args.get(2).map(|kind| (kind, kind.parts())) {
            None | Some((_, Some(("normal", [])))) => {}
            Some((_, Some(("commutative", [])))) => {
                declared.bias.hooks.commutative.insert(mode.predicate());
            }
            Some((kind, _)) => {
                return Err(Diagnostic::error(format!("`{}` is not a kind of mode", show(kind)))
                    .help("the third argument is `commutative`, or is left out".to_owned()));
            }
        }
        if body && declared.made.insert(("body", args.to_vec())) {
            declared.bias.bodies.push(mode.clone());
        }
        if head && declared.made.insert(("head", vec![scheme.clone()])) {
            let target = mode.predicate();
            if body { &mut declared.either } else { &mut declared.bias.heads }.push(mode);
            if self.progol && !body && !self.progol_targets.contains(&target) {
                self.progol_targets = self.progol_targets.iter().cloned().chain([target]).collect();
            }
        }
        Ok(())
    }

    pub(super) fn undirected_mode(
        &mut self,
        scheme: &Term,
        place: &Location,
    ) -> Result<(), Diagnostic> {
        let mode = Mode::new(Recall::All, scheme).ok_or_else(|| bad_scheme(scheme))?;
        if self.declared.made.insert(("undirected", vec![scheme.clone()])) {
            self.declared.undirected.push(Mode { origin: Some(place.clone()), ..mode });
        }
        Ok(())
    }

    pub(super) fn cost(&mut self, args: &[Term], place: &Location) -> Result<(), Diagnostic> {
        let predicates: Result<Vec<_>, _> = items(&args[0]).into_iter().map(indicator).collect();
        let cost = if let Term::Int(cost) = args[1] { u32::try_from(cost).ok() } else { None };
        let cost = cost.filter(|cost| Prior::COSTS.contains(cost));
        for predicate in predicates? {
            self.declared.costs.push((predicate.clone(), cost.ok_or_else(|| bad_cost(&args[1]))?));
            self.landmarks.costs.insert(predicate, place.clone());
        }
        Ok(())
    }
}

fn bad_recall(given: &Term) -> Diagnostic {
    Diagnostic::error(format!("`{}` is not a recall", show(given))).help(
        "a mode begins with `*` or a positive number, as in `modeb(*, parent(+person, -person))`"
            .to_owned(),
    )
}

fn bad_cost(given: &Term) -> Diagnostic {
    let (least, most) = Prior::COSTS.into_inner();
    Diagnostic::error(format!("`{}` is not a cost", show(given))).help(format!(
        "give a whole number from {least} to {most}, as in `predicate_cost(parent/2, 3)`"
    ))
}

fn bad_scheme(scheme: &Term) -> Diagnostic {
    if scheme.is_ground() {
        return Diagnostic::error(format!("`{}` is not a literal", show(scheme)))
            .help("write it as in `parent(+person, -person)`".to_owned());
    }
    Diagnostic::error("this mode has a variable in it")
        .help("a type begins with a small letter, as in `+person`".to_owned())
}
