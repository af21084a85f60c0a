//! The costs that the setting `favour` stands for. They come from the background and the bias,
//! never from the examples, so every fold of a cross-validation has the same.

use hashbrown::HashMap;
use indexmap::IndexMap;
use ulearn_resolver::Program;
use ulearn_syntax::{Predicate, Term};

use crate::{Bias, Favour, Mode, Role};

/// The cost of each predicate that a body may call.
pub(super) fn costs(favour: Favour, program: &Program, bias: &Bias) -> Vec<(Predicate, u32)> {
    let (determinate, cheap) = match favour {
        Favour::None => return Vec::new(),
        Favour::Determinate => (true, false),
        Favour::Cheap => (false, true),
        Favour::Both => (true, true),
    };
    let heads = bias.popper.iter().flat_map(|popper| &popper.heads);
    let targets = heads.map(|head| head.predicate.clone()).chain(bias.targets());
    let mut recursive = targets.map(|target| (target, true)).collect();
    let cost = |(predicate, calls): (Predicate, Vec<Call>)| {
        let branches = determinate && calls.iter().any(|call| call.branches(program, &predicate));
        let work = if cheap { work(program, &predicate, &mut recursive) } else { 0 };
        (predicate, 1 + u32::from(branches) + work)
    };
    calls(program, bias).into_iter().map(cost).collect()
}

/// One way in which a body may call a predicate.
struct Call {
    /// Whether each argument may be unbound.
    outputs: Vec<bool>,
    /// Whether a recall of 1 says that there is one answer.
    one_answer: bool,
}

impl Call {
    fn of_mode(mode: &Mode) -> Call {
        let negated = mode.callee() != mode.predicate();
        let is_output = |argument: &Term| {
            !negated && argument.vars().any(|var| mode.places[var.index()].role == Role::Output)
        };
        let outputs = mode.template.args().iter().map(is_output).collect();
        Call { outputs, one_answer: mode.recall.limit() == 1 }
    }

    /// Where no directions are declared, the last of several arguments is taken for the output.
    fn directed(predicate: &Predicate, directions: Option<&[Role]>) -> Call {
        let is_output = |at: usize| match directions {
            Some(directions) => directions.get(at) == Some(&Role::Output),
            None => at > 0 && at + 1 == predicate.arity,
        };
        Call { outputs: (0..predicate.arity).map(is_output).collect(), one_answer: false }
    }

    /// Whether the call may have several answers. Facts show it; for rules the recall is trusted.
    fn branches(&self, program: &Program, predicate: &Predicate) -> bool {
        let bound = self.outputs.iter().take(64).enumerate().filter(|(_, output)| !**output);
        let mask = bound.fold(0, |mask, (at, _)| mask | 1 << at);
        self.outputs.contains(&true)
            && program.facts(predicate).map_or(!self.one_answer, |t| !t.index(mask).is_unique())
    }
}

/// The calls that the bias allows. Without a bias, any predicate of the background may be called.
fn calls(program: &Program, bias: &Bias) -> IndexMap<Predicate, Vec<Call>> {
    let mut calls: IndexMap<Predicate, Vec<Call>> = IndexMap::new();
    let mut add = |call, predicate| calls.entry(predicate).or_default().push(call);
    bias.bodies.iter().for_each(|mode| add(Call::of_mode(mode), mode.callee()));
    for body in bias.popper.iter().flat_map(|popper| &popper.bodies) {
        add(Call::directed(&body.predicate, body.directions.as_deref()), body.predicate.clone());
    }
    if !bias.has_modes() && bias.popper.is_none() {
        program.predicates().for_each(|p| add(Call::directed(&p, None), p));
    }
    calls
}

/// 0 for a look-up or a built-in, 1 for rules, and 2 for rules that may lead to recursion.
fn work(program: &Program, predicate: &Predicate, recursive: &mut HashMap<Predicate, bool>) -> u32 {
    let called = |predicate: &Predicate| {
        let rules = program.facts(predicate).is_none().then(|| program.clauses(predicate));
        let goals: Vec<Term> = rules.into_iter().flatten().flat_map(|rule| rule.body).collect();
        (!goals.is_empty()).then(|| program.reach(&Term::conjunction(goals)).predicates)
    };
    let mut recurses = |predicate: &Predicate| {
        let calls_itself = || called(predicate).is_some_and(|all| all.contains(predicate));
        *recursive.entry(predicate.clone()).or_insert_with(calls_itself)
    };
    match called(predicate) {
        _ if recurses(predicate) => 2,
        Some(beneath) => 1 + u32::from(beneath.iter().any(recurses)),
        None => 0,
    }
}
