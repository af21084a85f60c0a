//! Bottom clauses for the learners that pool them instead of searching beneath each.

use hashbrown::HashMap;
use ulearn_coverage::{Arg, Coverage, Literal, Relation, Worker};
use ulearn_resolver::Value;
use ulearn_syntax::{Clause, Predicate, Term, Var};
use ulearn_task::{Diagnostic, EvalFn, Mode, Refine, Role};

use super::bottom::{Bottom, BottomLiteral};
use super::language::Nature;
use super::run::{Run, Shared};
use super::saturate::saturate;
use ulearn_learner::{Control, LearnError, Problem};

/// A literal of a bottom clause whose cover depends on the background alone.
pub struct Link {
    pub literal: Literal,
    pub inputs: Vec<Var>,
    /// Whether its mode promises one answer at most.
    pub has_recall_one: bool,
}

/// One example's bottom clause under one head mode.
pub struct Saturated<'a> {
    pub mode: &'a Mode,
    pub head: Term,
    pub links: Vec<Link>,
    /// The first call that was exhausted or raised an error.
    pub fault: Option<Diagnostic>,
}

/// Saturates examples in the language of one training set.
pub struct Harvester<'a> {
    run: Run<'a>,
}

impl<'a> Harvester<'a> {
    /// Lends `work` the harvester for these training examples.
    pub fn lend<T>(
        coverage: &Coverage,
        problem: &Problem,
        training: &[usize],
        control: &Control,
        work: impl FnOnce(&Harvester) -> Result<T, LearnError>,
    ) -> Result<T, LearnError> {
        let shared = Shared::new(coverage, false);
        work(&Harvester { run: Run::new(&shared, problem, training, control)? })
    }

    /// The predicates being learned.
    pub fn targets(&self) -> Vec<Predicate> {
        self.run.language.targets.iter().cloned().collect()
    }

    /// Their head modes.
    pub fn heads(&self) -> impl Iterator<Item = &Mode> {
        self.run.language.heads.iter().map(|head| head.typed.mode)
    }

    /// The relation `_0 = _1`.
    pub fn equality(&self) -> Relation {
        self.run.language.equality
    }

    /// What the task asks for that only a search over whole clauses can honour, if anything.
    pub fn obstacle(&self) -> Option<&'static str> {
        let (run, hooks) = (&self.run, &self.run.bias.hooks);
        let mut bodies = run.language.heads.iter().flat_map(|head| &head.bodies);
        let has_output = |mode: &Mode| mode.kinds(Role::Output).next().is_some();
        let steered = run.settings.refine == Refine::User || run.settings.evalfn == EvalFn::User;
        let is_lazy = !hooks.lazy.is_empty() || !hooks.positive_only.is_empty();
        [
            (run.is_recursive, "recursion"),
            (self.heads().any(has_output), "outputs in the head"),
            (run.clauses().next().is_some(), "background clauses for the target"),
            (hooks.prune || hooks.constraints || steered, "hooks on whole clauses"),
            (run.settings.evalfn == EvalFn::PosOnly, "the score `posonly`"),
            (is_lazy, "lazy evaluation"),
            (!run.open_negatives.is_empty(), "negatives with variables"),
            (bodies.any(|body| body.nature.needs_resolver()), "body modes with side effects"),
        ]
        .into_iter()
        .find_map(|(present, what)| present.then_some(what))
    }

    /// Whether the task's `prune/1` rules out the clause.
    pub fn is_pruned(
        &self,
        worker: &mut Worker,
        clause: impl Fn() -> Clause,
    ) -> Result<bool, Diagnostic> {
        Ok(self.run.bias.hooks.prune && self.run.is_pruned(worker.machine(), &clause())?)
    }

    /// The bottom clauses of `seed`, which may be of either label.
    pub fn saturate(
        &self,
        worker: &mut Worker,
        seed: usize,
    ) -> Result<Vec<Saturated<'a>>, Diagnostic> {
        let (run, mut all) = (&self.run, Vec::new());
        for head in &run.language.heads {
            let Some(mut bottom) = saturate(run, worker, run.coverage().program(), head, seed)?
            else {
                continue;
            };
            fill_thresholds(worker, head.typed.mode, &mut bottom);
            let usable = bottom.literals.into_iter().filter(|literal| {
                let is_complete = !literal.literal.args.contains(&Arg::Constant(Value::NONE));
                is_complete && !matches!(literal.nature, Nature::Recursive | Nature::Stateful)
            });
            let links = usable.map(|literal| Link {
                inputs: literal.inputs.to_vec(),
                has_recall_one: literal.recall == 1,
                literal: literal.literal,
            });
            let (mode, links) = (head.typed.mode, links.collect());
            all.push(Saturated { mode, head: bottom.head, links, fault: bottom.fault });
        }
        Ok(all)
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
