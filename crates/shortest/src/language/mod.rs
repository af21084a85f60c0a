//! The programs that a task allows, from a Popper bias, from modes, or from the task itself.

mod constants;
mod declared;
mod inferred;
mod left_out;
mod modes;
mod openings;
mod shapes;
mod translate;
mod variants;

use indexmap::IndexSet;
use ulearn_learner::Problem;
use ulearn_resolver::Program;
use ulearn_syntax::{Cancel, Clause, Predicate, Term};
use ulearn_task::{Diagnostic, Example};

pub use self::left_out::{left_out, with_predicates};
pub use self::modes::inferred_modes;
pub use self::translate::{popper_modes, with_constants};
use super::{Pruning, Rule};
use crate::bodies::{Head, Kind, Limits, Literal, MAX_ARITY, VarSet, Vocabulary};
pub(crate) use shapes::is_pure;

/// `max_vars`, unless a setting says otherwise, as in Popper.
pub const DEFAULT_MAX_VARS: usize = 6;
/// The same for `max_body`.
pub const DEFAULT_MAX_BODY: usize = 10;
/// The greatest value of `max_body`.
const LONGEST_BODY: usize = 60;

/// A literal with `Var(k)` in place `k`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Scheme {
    goal: Term,
    kinds: Vec<Kind>,
    /// The places that must be bound, if directions are known.
    inputs: Option<VarSet>,
    /// The constants, negations and variables of its own that it has beyond the literal declared.
    oddness: usize,
}

/// What a bias says, before it is checked against the background.
#[derive(Default)]
struct Declared {
    heads: Vec<Scheme>,
    bodies: Vec<Scheme>,
    unique: Vec<Kind>,
    notes: Vec<Diagnostic>,
    /// Whether literals that the bias allows had to be left out.
    curtailed: bool,
}

/// A literal that bodies may use.
#[derive(Clone, Debug)]
pub(super) struct Relation {
    /// The goal, with `Var(k)` in place `k`. Any later variables are its own.
    pub goal: Term,
    /// The learned predicate that it calls, if any.
    pub calls: Option<usize>,
    /// Whether its directions were declared or observed.
    pub directed: bool,
}

impl Relation {
    /// The goal that it runs, and whether that must fail.
    pub fn callee(&self) -> (&Term, bool) {
        negated(&self.goal).map_or((&self.goal, false), |goal| (goal, true))
    }
}

/// The goal inside a negation.
pub(crate) fn negated(goal: &Term) -> Option<&Term> {
    match goal.parts()? {
        ("\\+" | "not", [inner]) => Some(inner),
        _ => None,
    }
}

/// A head that clauses may have.
#[derive(Clone, Debug)]
pub(super) struct HeadForm {
    /// The head itself.
    pub atom: Term,
    /// The number of its predicate.
    pub predicate: usize,
    /// Its variables, and the relations that its bodies may use.
    pub head: Head,
}

/// A set of programs.
#[derive(Clone, Debug)]
pub(super) struct Language {
    pub vocabulary: Vocabulary,
    /// The background's relations, then those that call learned predicates.
    pub relations: Vec<Relation>,
    pub forms: Vec<HeadForm>,
    /// The targets, then any invented predicates.
    pub predicates: Vec<Predicate>,
    pub max_clauses: Option<usize>,
    pub recursion: bool,
    pub invention: bool,
    /// Whether an invented predicate may be negated.
    pub negation: bool,
    /// Whether recursion is being tried although nobody asked for it.
    pub recursion_unasked: bool,
    pub notes: Vec<Diagnostic>,
    /// Whether the bias allows programs that this language lacks.
    pub curtailed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Popper,
    Modes,
    Task,
}

impl Language {
    /// If it `is_forward`, a language that is read off the task keeps to the usual directions.
    pub fn new(
        problem: &Problem,
        examples: &[Example],
        pruning: Pruning,
        is_forward: bool,
        cancel: &Cancel,
    ) -> Language {
        let Problem { bias, settings, background: program, .. } = *problem;
        let max_vars = settings.max_vars.unwrap_or(DEFAULT_MAX_VARS);
        let (source, mut declared) = match &bias.popper {
            Some(popper) => (Source::Popper, declared::from_popper(popper)),
            None if bias.has_modes() => {
                (Source::Modes, declared::from_modes(problem, examples, max_vars, cancel))
            }
            None => (Source::Task, inferred::from_task(problem, examples, cancel).0),
        };
        if is_forward {
            declared.keep_forward();
        }
        let predicates: IndexSet<Predicate> =
            declared.heads.iter().map(Scheme::predicate).collect();
        let calls_target = |s: &Scheme| predicates.contains(&s.predicate());
        let is_declared = source != Source::Popper || declared.bodies.iter().any(calls_target);
        let recursion = settings.enable_recursion.unwrap_or(is_declared);
        if source != Source::Modes
            || settings.enable_recursion == Some(true) && !declared.bodies.iter().any(calls_target)
        {
            declared.bodies.retain(|body| !calls_target(body));
            declared.bodies.extend(declared.heads.iter().cloned());
        }
        declared.bodies.retain(|body| recursion || !calls_target(body));
        declared.drop_unusable(program, &predicates);

        let hooks = &bias.hooks;
        if hooks.cost || hooks.refine {
            let message = "the shortest learner does not call `cost/3` or `refine/2`";
            declared.notes.push(Diagnostic::warning(message));
        }

        // Without negatives, only the rules on variables keep the shortest clause from being trivial.
        let has_negatives = examples.iter().any(|example| !example.positive);
        let singletons =
            settings.allow_singletons.unwrap_or(source == Source::Popper || has_negatives);
        if singletons && bias.determinations.is_empty() && pruning.has(Rule::Duplicates) {
            declared.drop_copies(problem, &predicates);
        }
        declared.add_constants(problem, examples, max_vars, cancel);
        let negation = settings.negation == Some(true);
        if negation {
            declared.add_negations(&predicates);
        }

        let size = |s: &Scheme| program.facts(&s.predicate()).map_or(0, |table| table.len());
        // A literal may stand in for a later one, so the cheaper must come first.
        let cost = |s: &Scheme| bias.prior.literal_cost(&s.goal);
        declared
            .bodies
            .sort_by_cached_key(|body| (calls_target(body), cost(body), body.oddness, size(body)));
        let relations: Vec<Relation> = (declared.bodies.iter())
            .map(|body| Relation {
                goal: body.goal.clone(),
                calls: predicates.get_index_of(&body.predicate()),
                directed: body.inputs.is_some(),
            })
            .collect();

        let datalog = !settings.non_datalog.unwrap_or(source == Source::Modes && has_negatives);
        let widths = declared.heads.iter().chain(&declared.bodies).map(|s| s.kinds.len());
        let stated_body = (bias.stated.contains_key("clauselength"))
            .then(|| (settings.clauselength - 1).min(LONGEST_BODY));
        let limits = Limits {
            max_vars: match source {
                Source::Popper => max_vars,
                _ => settings.max_vars.unwrap_or(widths.fold(max_vars, usize::max)),
            },
            max_body: settings.max_body.or(stated_body).unwrap_or(DEFAULT_MAX_BODY),
            singletons,
            facts: source == Source::Modes,
            repeats: source != Source::Popper,
            unique: std::mem::take(&mut declared.unique),
        };
        let mut forms = Vec::new();
        for scheme in &declared.heads {
            let target = scheme.predicate();
            let modes = bias.bodies_for(&target);
            let allowed: IndexSet<Predicate> = modes.iter().map(|mode| mode.predicate()).collect();
            let usable = |&r: &usize| {
                let body = &declared.bodies[r];
                source != Source::Modes
                    || allowed.contains(&body.predicate())
                    || body.oddness > 0 && {
                        let inner = negated(&body.goal).unwrap_or(&body.goal).predicate();
                        inner.is_some_and(|it| {
                            allowed.contains(&it) || matches!(it.name.as_str(), "=" | ">=" | "=<")
                        })
                    }
                    || settings.enable_recursion == Some(true) && body.predicate() == target
            };
            let relations: Vec<usize> = (0..relations.len()).filter(usable).collect();
            let predicate = predicates.get_index_of(&target).unwrap_or(0);
            let merges = source == Source::Modes;
            forms.extend(scheme.forms(predicate, &relations, datalog, merges, &limits));
        }
        let shapes = shapes::shapes(&declared.bodies, &relations, problem);
        Language {
            vocabulary: Vocabulary { shapes, limits },
            relations,
            forms,
            predicates: predicates.into_iter().collect(),
            // Popper joins any number of clauses that do not call one another.
            max_clauses: settings.max_clauses.filter(|_| {
                source != Source::Popper
                    || recursion
                    || settings.enable_pi
                    || bias.stated.contains_key("max_clauses")
            }),
            recursion: settings.enable_recursion.unwrap_or(source == Source::Task),
            invention: settings.enable_pi,
            negation,
            recursion_unasked: source == Source::Task && settings.enable_recursion.is_none(),
            notes: declared.notes,
            curtailed: declared.curtailed,
        }
    }

    /// The number of relations that belong to the background.
    pub fn background(&self) -> usize {
        self.relations.partition_point(|relation| relation.calls.is_none())
    }

    /// Whether one clause may call another.
    pub fn has_calls(&self) -> bool {
        self.invention || self.background() < self.relations.len()
    }

    /// The clause with this head and body.
    pub fn clause(&self, form: usize, body: &[Literal]) -> Clause {
        let goal = |(literal, position): (&Literal, u32)| {
            let goal = &self.relations[literal.relation()].goal;
            goal.substitute(|place| match literal.args().get(place.index()) {
                Some(&var) => Term::var(var.into()),
                None => Term::var(position * VarSet::BITS + place.0),
            })
        };
        // A negation waits for what binds its variables, so that the clause also answers open goals.
        // Among calls, the order decides whether the program ends.
        let relation = |literal: &Literal| &self.relations[literal.relation()];
        let is_test = |literal: &Literal| negated(&relation(literal).goal).is_some();
        let is_plain = body.iter().all(|literal| relation(literal).calls.is_none());
        let mut ordered = Vec::from_iter(body.iter().zip(0..));
        ordered.sort_by_cached_key(|&(literal, position)| {
            let binder =
                |var: &u8| body.iter().position(|it| !is_test(it) && it.args().contains(var));
            let waits = is_plain && is_test(literal);
            let last = literal.args().iter().filter(|_| waits).filter_map(binder).max();
            (last.unwrap_or(0).max(position as usize), waits)
        });
        let head = self.forms[form].atom.clone();
        Clause { head, body: ordered.into_iter().map(goal).collect() }.renumbered()
    }
}

impl Declared {
    /// Leaves out the literals that cannot be evaluated apart from the theory.
    fn drop_unusable(&mut self, program: &Program, targets: &IndexSet<Predicate>) {
        let mut dropped: IndexSet<(Predicate, &str)> = IndexSet::new();
        let schemes: IndexSet<Scheme> = self.bodies.drain(..).collect();
        for body in schemes {
            let predicate = body.predicate();
            let reaches_target = || {
                let reach = program.reach(&body.goal);
                reach.predicates.iter().any(|reached| targets.contains(reached))
            };
            if !targets.contains(&predicate) && reaches_target() {
                dropped.insert((predicate, "it calls a predicate that is being learned"));
            } else {
                self.bodies.push(body);
            }
        }
        for (predicate, reason) in dropped {
            self.leave_out(&predicate, reason);
        }
    }

    /// Keeps one of each set of tables that differ in nothing but their names.
    fn drop_copies(&mut self, problem: &Problem, targets: &IndexSet<Predicate>) {
        let Problem { background: program, bias, .. } = *problem;
        let mut seen = hashbrown::HashSet::new();
        self.bodies.retain(|body| {
            let predicate = body.predicate();
            let table = program.facts(&predicate).filter(|_| body.goal == predicate.open_goal());
            table.filter(|_| !targets.contains(&predicate)).is_none_or(|table| {
                let rows: Vec<_> = (0..table.len() as u32).map(|row| table.row(row)).collect();
                seen.insert((body.kinds.clone(), body.inputs, bias.prior.cost(&predicate), rows))
            })
        });
    }

    fn leave_out(&mut self, predicate: &Predicate, reason: &str) {
        self.curtailed = true;
        self.notes
            .push(Diagnostic::warning(format!("`{predicate}` is not used, because {reason}")));
    }

    /// Whether a literal with this many variables is narrow enough, with a warning if it is not.
    fn has_room(&mut self, predicate: &Predicate, places: usize) -> bool {
        if places > MAX_ARITY {
            self.leave_out(predicate, &format!("it has more than {MAX_ARITY} variable places"));
        }
        places <= MAX_ARITY
    }
}

impl Scheme {
    /// The predicate with a variable in each argument.
    fn plain(predicate: &Predicate, kinds: Vec<Kind>, inputs: Option<VarSet>) -> Scheme {
        Scheme { goal: predicate.open_goal(), kinds, inputs, oddness: 0 }
    }

    fn is_negated(&self) -> bool {
        negated(&self.goal).is_some()
    }

    /// Whether it is `>=` or `=<` on two variables, of which the second is to be a threshold.
    fn is_comparison(&self) -> bool {
        self.oddness == 0
            && matches!(self.goal.parts(), Some((">=" | "=<", [Term::Var(_), Term::Var(_)])))
    }

    /// Whether it is such a comparison with its threshold. The opposite one is then there too.
    fn is_threshold(&self) -> bool {
        self.oddness > 0 && matches!(self.goal.parts(), Some((">=" | "=<", [_, _])))
    }

    fn predicate(&self) -> Predicate {
        self.goal.predicate().expect("a scheme is callable")
    }

    /// The heads of this scheme. If `merges`, places of one type may share a variable.
    fn forms(
        &self,
        predicate: usize,
        relations: &[usize],
        datalog: bool,
        merges: bool,
        limits: &Limits,
    ) -> Vec<HeadForm> {
        let mut namings: Vec<(Vec<usize>, Vec<Kind>)> = vec![Default::default()];
        for &kind in &self.kinds {
            let grow = |(names, kinds): (Vec<usize>, Vec<Kind>)| {
                let shared = (0..kinds.len()).filter(|&var| merges && kinds[var] == kind);
                let choices: Vec<usize> = [kinds.len()].into_iter().chain(shared).collect();
                choices.into_iter().map(move |var| {
                    let (mut names, mut kinds) = (names.clone(), kinds.clone());
                    names.push(var);
                    kinds.extend((var == kinds.len()).then_some(kind));
                    (names, kinds)
                })
            };
            namings = namings.into_iter().flat_map(grow).take(MOST_NAMINGS).collect();
        }
        let too_many = |kinds: &[Kind], kind| kinds.iter().filter(|&k| k == kind).count() > 1;
        namings.retain(|(_, kinds)| {
            kinds.len() <= limits.max_vars && !limits.unique.iter().any(|k| too_many(kinds, k))
        });
        let form = |(names, kinds): (Vec<usize>, Vec<Kind>)| {
            let (mut inputs, mut once, mut twice) = (0, 0, 0);
            for (place, var) in names.iter().enumerate() {
                inputs |= (self.inputs.unwrap_or(VarSet::MAX) >> place & 1) << var;
                twice |= once & 1 << var;
                once |= 1 << var;
            }
            let outputs = if merges { once & !inputs } else { 0 };
            let required = outputs | if datalog { once & !twice } else { 0 };
            let atom = self.goal.substitute(|place| Term::var(names[place.index()] as u32));
            HeadForm {
                atom,
                predicate,
                head: Head { kinds, inputs, required, relations: relations.into() },
            }
        };
        namings.into_iter().map(form).collect()
    }
}

/// The most ways of sharing variables that one head is given, which is all those of eight places.
const MOST_NAMINGS: usize = 4140;

/// Every way to take one item from each list, the last list varying fastest.
pub(super) fn product<T: Clone>(lists: &[Vec<T>]) -> impl Iterator<Item = Vec<T>> {
    let total = lists.iter().fold(1usize, |total, list| total.saturating_mul(list.len()));
    (0..total).map(|mut number| {
        let mut pick = |list: &Vec<T>| {
            let item = list[number % list.len()].clone();
            number /= list.len();
            item
        };
        let mut items: Vec<T> = lists.iter().rev().map(&mut pick).collect();
        items.reverse();
        items
    })
}
