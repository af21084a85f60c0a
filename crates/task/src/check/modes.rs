//! Checks of the modes and determinations, against the background and one another.

use indexmap::{IndexMap, IndexSet};
use ulearn_syntax::{Clause, Predicate, Term};

use super::{CANDIDATES_COMPARED, Checker, define, did_you_mean, meant};
use crate::dialect::show;
use crate::suggest::{listing, nearest};
use crate::{Diagnostic, EvalFn, Mode, Refine, Role, Severity};

impl Checker<'_> {
    pub(super) fn modes(&mut self) {
        let bias = &self.task.bias;
        if !bias.has_modes() && bias.determinations.is_empty() {
            return;
        }
        if bias.heads.is_empty() {
            let example = self.task.examples.held().find_map(|example| example.atom.predicate());
            let scheme = example.map_or("target(+type)".to_owned(), |target| scheme_for(&target));
            let place = bias.bodies.first().and_then(|mode| mode.origin.clone());
            self.found.push(
                Diagnostic::warning("there is no head mode, so no clause can be formed")
                    .at(place)
                    .help(format!("declare what to learn, as in `:- modeh(1, {scheme}).`")),
            );
        } else if bias.bodies.is_empty() {
            self.found.push(
                Diagnostic::warning("there is no body mode, so no clause can have a body")
                    .at(bias.heads[0].origin.clone())
                    .help("declare what a body may call, as in `:- modeb(*, parent(+person, -person)).`".to_owned()),
            );
        }
        self.modes_without_clauses();
        self.unmarked_places();
        self.unlinked();
        self.determinations();
        self.types();
        self.hooks();
    }

    fn modes_without_clauses(&mut self) {
        let bias = &self.task.bias;
        let targets = bias.targets();
        let mut called: IndexMap<Predicate, &Mode> = IndexMap::new();
        for mode in bias.bodies.iter().filter(|mode| !targets.contains(&mode.callee())) {
            called.entry(mode.callee()).or_insert(mode);
        }
        let missing: Vec<_> = called.iter().filter(|(callee, _)| !self.exists(callee)).collect();
        // Data sets often keep modes for relations that happen to be empty. Those are only noted,
        // unless so many are missing that a file must be.
        let missing_count = missing.len();
        let widespread = 2 * missing_count > called.len();
        let (mut mistaken, mut absent) = (Vec::new(), Vec::new());
        for (callee, mode) in missing {
            let message = format!("this mode is for `{callee}`, which has no clauses");
            let unclaimed = self.defined.iter().filter(|defined| !called.contains_key(*defined));
            let (list, diagnostic) =
                match meant(callee, unclaimed.take(CANDIDATES_COMPARED / missing_count)) {
                    Some(near) => {
                        (&mut mistaken, Diagnostic::warning(message).help(did_you_mean(near)))
                    }
                    None => {
                        let grave = widespread || called.len() <= 10;
                        let kind = if grave { Diagnostic::warning } else { Diagnostic::note };
                        (&mut absent, kind(message).help(define(callee)))
                    }
                };
            list.push((callee.to_string(), diagnostic.at(mode.origin.clone())));
        }
        self.fold(mistaken, "nor have");
        self.fold(absent, "nor have");
    }

    /// Finds a type written without its sign, which makes it a constant that no fact has.
    fn unmarked_places(&mut self) {
        let task = self.task;
        let modes = task.bias.heads.iter().chain(&task.bias.bodies);
        let kinds: IndexSet<&Term> =
            modes.flat_map(|mode| &mode.places).map(|place| &place.kind).collect();
        let found = task.bias.bodies.iter().filter_map(|mode| {
            let never_holds = |(at, kind): &(usize, &Term)| {
                let fits = |clause: Clause| {
                    matches!(&clause.head.args()[*at], Term::Var(_))
                        || clause.head.args()[*at] == **kind
                };
                kinds.contains(kind)
                    && self.defined.contains(&mode.predicate())
                    && !task.background.clauses(&mode.predicate()).any(fits)
            };
            let kind = show(mode.template.args().iter().enumerate().find(never_holds)?.1);
            let message = format!(
                "`{kind}` has no sign in this mode, so it is a constant that never matches"
            );
            let help = format!(
                "write `+{kind}` for an input, `-{kind}` for an output or `#{kind}` for a constant"
            );
            Some((
                mode.to_string(),
                Diagnostic::warning(message).at(mode.origin.clone()).help(help),
            ))
        });
        let found = found.collect();
        self.fold(found, "the same goes for");
    }

    /// Finds a mode with no input that lists a whole table, whatever the example is.
    fn unlinked(&mut self) {
        let (bias, program) = (&self.task.bias, &self.task.background);
        let has_input = |mode: &Mode| mode.kinds(Role::Input).next().is_some();
        let (linked, loose): (Vec<&Mode>, Vec<&Mode>) =
            bias.bodies.iter().partition(|it| has_input(it));
        let given: IndexSet<&Term> =
            bias.heads.iter().flat_map(|it| it.kinds(Role::Input)).collect();
        let made: IndexSet<&Term> = linked.iter().flat_map(|it| it.kinds(Role::Output)).collect();
        let called: IndexSet<Predicate> = linked.iter().map(|mode| mode.predicate()).collect();
        let found = loose.into_iter().filter_map(|mode| {
            let place = |kinds: &IndexSet<&Term>| {
                mode.places.iter().position(|it| kinds.contains(&it.kind))
            };
            // A table of one column may be meant to offer constants.
            let at = place(&given).or_else(|| place(&made).filter(|_| mode.places.len() > 1))?;
            if called.contains(&mode.predicate()) || program.clause_count(&mode.predicate()) < 2 {
                return None;
            }
            let mut meant = mode.clone();
            meant.places[at].role = Role::Input;
            let message =
                format!("`{mode}` has no input, so it lists the same answers for every example");
            // A small table between the body's own types may be meant to be listed whole.
            let kind = if place(&given).is_some() { Diagnostic::warning } else { Diagnostic::note };
            let found = kind(message).at(mode.origin.clone());
            Some((mode.to_string(), found.help(format!("did you mean `{meant}`?"))))
        });
        let (grave, slight) = found.partition(|found| found.1.severity > Severity::Note);
        self.fold(grave, "the same goes for");
        self.fold(slight, "the same goes for");
    }

    fn determinations(&mut self) {
        let bias = &self.task.bias;
        if bias.determinations.is_empty() || bias.heads.is_empty() {
            return;
        }
        let targets = bias.targets();
        let moded: IndexSet<Predicate> = bias.bodies.iter().map(Mode::predicate).collect();
        let determined: IndexSet<&Predicate> =
            bias.determinations.iter().map(|d| &d.body).collect();
        let mut undetermined: IndexMap<Predicate, &Mode> = IndexMap::new();
        let negated = bias.bodies.iter().filter(|mode| mode.callee() != mode.predicate());
        let negated: IndexSet<Predicate> = negated.map(Mode::callee).collect();
        for mode in &bias.bodies {
            // Aleph wants a plain mode beside each negated one, and `mode/2` covers targets too.
            let predicate = mode.predicate();
            if !determined.contains(&predicate)
                && !negated.contains(&predicate)
                && !bias.heads.contains(mode)
            {
                undetermined.entry(predicate).or_insert(mode);
            }
        }

        let candidates = CANDIDATES_COMPARED / bias.determinations.len();
        let (mut headless, mut modeless) = (IndexMap::new(), IndexMap::new());
        for determination in &bias.determinations {
            let (target, body) = (&determination.target, &determination.body);
            let warn = |message| Diagnostic::warning(message).at(determination.origin.clone());
            if !targets.contains(target) {
                headless.entry(target.to_string()).or_insert_with(|| {
                    let help = meant(target, targets.iter().take(candidates)).map(did_you_mean);
                    warn(format!("this determination is for `{target}`, which has no head mode"))
                        .help(help.or_else(|| {
                            Some(format!("add `:- modeh(1, {}).`", scheme_for(target)))
                        }))
                });
            } else if !moded.contains(body) && !modeless.contains_key(&body.to_string()) {
                let near = meant(body, undetermined.keys().take(candidates)).cloned();
                let help = match &near {
                    Some(near) => did_you_mean(near),
                    None => format!("add a mode such as `:- modeb(*, {}).`", scheme_for(body)),
                };
                near.and_then(|near| undetermined.shift_remove(&near));
                let message =
                    format!("`{body}` has a determination but no body mode, so it is never used");
                modeless.insert(body.to_string(), warn(message).help(help));
            }
        }

        let target = &targets[0];
        let undetermined = undetermined.iter().map(|(predicate, mode)| {
            let message =
                format!("`{predicate}` has a body mode but no determination, so it is never used");
            let help = format!("add `:- determination({target}, {predicate}).`");
            (predicate.to_string(), Diagnostic::warning(message).at(mode.origin.clone()).help(help))
        });
        let undetermined = undetermined.collect();
        let bare = bias.heads.iter().filter(|head| {
            headless.is_empty() && !bias.determinations.iter().any(|d| d.target == head.predicate())
        });
        let bare = bare.map(|head| {
            let target = head.predicate();
            let message =
                format!("`{target}` has no determinations, so its clauses can have no body");
            let help = format!(
                "add `:- determination({target}, Name/Arity).` for each predicate that it may call"
            );
            (target.to_string(), Diagnostic::warning(message).at(head.origin.clone()).help(help))
        });
        let bare = bare.collect();
        self.fold(headless.into_iter().collect(), "nor have");
        self.fold(bare, "the same goes for");
        self.fold(modeless.into_iter().collect(), "the same goes for");
        self.fold(undetermined, "the same goes for");
    }

    /// Finds the inputs, and the head outputs, of types that no literal can bind.
    fn types(&mut self) {
        let bias = &self.task.bias;
        if bias.heads.is_empty() || bias.bodies.is_empty() {
            return;
        }
        let inputs = bias.heads.iter().flat_map(|head| head.kinds(Role::Input));
        let inputs = inputs.chain(&bias.called_types);
        let outputs = bias.bodies.iter().flat_map(|body| body.kinds(Role::Output));
        let produced: IndexSet<&Term> = inputs.clone().chain(outputs).collect();
        let mut reached: IndexSet<&Term> = inputs.collect();
        let mut waiting: Vec<&Mode> = bias.bodies.iter().collect();
        loop {
            let is_ready =
                |mode: &mut &Mode| mode.kinds(Role::Input).all(|kind| reached.contains(kind));
            let ready: Vec<&Mode> = waiting.extract_if(.., is_ready).collect();
            if ready.is_empty() {
                break;
            }
            reached.extend(ready.iter().flat_map(|mode| mode.kinds(Role::Output)));
        }

        let wanted = waiting
            .iter()
            .flat_map(|mode| mode.kinds(Role::Input).map(move |kind| (kind, *mode, false)));
        let promised = bias
            .heads
            .iter()
            .filter(|_| self.task.settings.dependent.is_none())
            .flat_map(|mode| mode.kinds(Role::Output).map(move |kind| (kind, mode, true)));
        let mut lacking: Vec<_> =
            wanted.chain(promised).filter(|(kind, ..)| !reached.contains(kind)).collect();
        // A type that is cut off only because another is needs no message of its own.
        if lacking.iter().any(|(kind, ..)| !produced.contains(kind)) {
            lacking.retain(|(kind, ..)| !produced.contains(kind));
        }
        let available: Vec<String> = reached.iter().map(|kind| show(kind)).collect();
        let mut found = IndexMap::new();
        let candidates = available.iter().take(CANDIDATES_COMPARED / lacking.len().max(1));
        for (kind, mode, in_head) in lacking {
            let kind = show(kind);
            let effect = if in_head {
                "no clause can bind this head's output"
            } else {
                "this mode is never used"
            };
            let help = match nearest(&kind, candidates.clone().map(String::as_str)) {
                Some(near) => format!("did you mean `{near}`?"),
                None if available.is_empty() => {
                    format!("mark an argument of the head as `+{kind}`")
                }
                None => format!(
                    "add a body mode with `-{kind}`, or use a type that is produced: {}",
                    listing(&available)
                ),
            };
            let message = format!("nothing produces the type `{kind}`, so {effect}");
            found
                .entry(kind)
                .or_insert(Diagnostic::warning(message).at(mode.origin.clone()).help(help));
        }
        self.fold(found.into_iter().collect(), "nor does anything produce");
    }

    fn hooks(&mut self) {
        let (settings, hooks) = (&self.task.settings, &self.task.bias.hooks);
        let needs = [
            (
                settings.evalfn == EvalFn::User && !hooks.cost,
                "evalfn",
                "cost(Clause, [P, N, L], Cost)",
            ),
            (
                settings.refine == Refine::User && !hooks.refine,
                "refine",
                "refine(Clause, Refinement)",
            ),
        ];
        for (_, setting, hook) in needs.into_iter().filter(|need| need.0) {
            let message = format!("`{setting}` is `user`, but the task does not define `{hook}`");
            self.found
                .push(Diagnostic::warning(message).help("define it in the background".to_owned()));
        }
    }
}

/// A scheme to start from, such as `parent(+type,+type)`.
pub(super) fn scheme_for(predicate: &Predicate) -> String {
    let input = Term::compound("+", [Term::atom("type")]);
    show(&Term::compound(predicate.name.clone(), vec![input; predicate.arity]))
}
