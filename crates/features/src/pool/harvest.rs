//! Bottom clauses, cut down to the literals that parts can be made of.

use hashbrown::HashMap;
use ulearn_coverage::saturation::{Bottom, BottomLiteral, Nature};
use ulearn_coverage::{Arg, Literal, Worker};
use ulearn_resolver::Value;
use ulearn_syntax::{Term, Var};
use ulearn_task::{Diagnostic, Mode};

/// A literal of a bottom clause whose cover depends on the background alone.
pub(crate) struct Link {
    pub literal: Literal,
    pub inputs: Vec<Var>,
    /// Whether its mode promises one answer at most.
    pub has_recall_one: bool,
}

/// One example's bottom clause under one head mode.
pub(crate) struct Saturated<'a> {
    pub mode: &'a Mode,
    pub head: Term,
    pub links: Vec<Link>,
    /// The first call that was exhausted or raised an error.
    pub fault: Option<Diagnostic>,
}

impl<'a> Saturated<'a> {
    pub fn new(worker: &mut Worker, mode: &'a Mode, mut bottom: Bottom) -> Self {
        fill_thresholds(worker, mode, &mut bottom);
        let usable = bottom.literals.into_iter().filter(|literal| {
            let is_complete = !literal.literal.args.contains(&Arg::Constant(Value::NONE));
            is_complete && !literal.nature.needs_resolver()
        });
        let links = usable.map(|literal| Link {
            inputs: literal.inputs.to_vec(),
            has_recall_one: literal.recall == 1,
            literal: literal.literal,
        });
        Saturated { mode, head: bottom.head, links: links.collect(), fault: bottom.fault }
    }
}

/// Gives each strict comparison the seed's own number as its threshold. Saturation leaves that open,
/// since the seed fails such a test, but it divides the other examples as well as any. The numbers
/// are found by making the bottom clause's calls again.
fn fill_thresholds(worker: &mut Worker, head: &Mode, bottom: &mut Bottom) {
    const OPEN: Arg = Arg::Constant(Value::NONE);
    let is_open = |literal: &BottomLiteral| {
        literal.comparison.is_some() && literal.literal.args.contains(&OPEN)
    };
    if !bottom.literals.iter().any(is_open) {
        return;
    }
    let coverage = worker.coverage();
    let [vars, terms] = [&bottom.head, &coverage.examples()[bottom.seed].atom]
        .map(|atom| head.fillers(atom).unwrap_or_default());
    let known =
        |(var, term): (&Term, &Term)| Some((var.vars().next()?, coverage.values().intern(term)?));
    let mut values: HashMap<Var, Value> = vars.into_iter().zip(terms).filter_map(known).collect();
    for literal in bottom.literals.iter_mut().filter(|literal| literal.nature == Nature::Pure) {
        let has_inputs = literal.inputs.iter().all(|input| values.contains_key(input));
        let free: Vec<Var> =
            literal.literal.vars().filter(|var| !values.contains_key(var)).collect();
        if has_inputs && is_open(literal) {
            let own = Arg::Constant(values[&literal.inputs[0]]);
            literal.literal.args.iter_mut().filter(|arg| **arg == OPEN).for_each(|arg| *arg = own);
        } else if has_inputs && !free.is_empty() {
            let place = |arg: &Arg| match *arg {
                Arg::Var(var) => values.get(&var).copied(),
                Arg::Constant(value) => Some(value),
            };
            let places: Vec<_> = literal.literal.args.iter().map(place).collect();
            let answers = worker.answers(
                literal.literal.relation,
                &places,
                literal.recall,
                coverage.budget(bottom.seed),
            );
            // A new variable stands for a term that no earlier one does.
            let is_new = |answer: &&[Value]| !values.values().any(|value| answer.contains(value));
            let mut each = answers.values.chunks(free.len());
            let answer = each.clone().find(is_new).or(each.next()).unwrap_or_default();
            values.extend(free.into_iter().zip(answer.iter().copied()));
        }
    }
}
