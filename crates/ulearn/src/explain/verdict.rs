//! Why the learner did not return a given clause.

use crate::recipe::Tolerant;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use ulearn_learner::unread::is_judged;
use ulearn_learner::{Control, LearnError, Learner, Problem};
use ulearn_model::Counts;
use ulearn_progol::Scoring;
use ulearn_resolver::{Machine, Outcome};
use ulearn_syntax::{Atom, Clause, Predicate, Term, Var};
use ulearn_task::{EvalFn, Example, Hooks, Mention};

use super::modes::{are_alike, layers};

/// One thing that stands in a clause's way.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// The setting at fault, or `modes`, `recall`, `prune`, `constraints`, `score` or `covered`.
    pub cause: &'static str,
    /// What is the matter.
    pub message: String,
    /// What to change.
    pub fix: String,
}

impl Reason {
    pub(super) fn new(
        cause: &'static str,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Reason { cause, message: message.into(), fix: fix.into() }
    }

    pub(super) fn setting(
        name: &'static str,
        message: impl Into<String>,
        value: impl std::fmt::Display,
    ) -> Self {
        Reason::new(name, message, Mention::set(name, value))
    }

    pub(super) fn uncovering(message: impl Into<String>) -> Self {
        let fix = format!("see where it fails, with {} and {}", Mention::Theory, Mention::Example);
        Reason::new("minpos", message, fix)
    }
}

/// What the learner makes of a clause.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether the learner returns it.
    pub learned: bool,
    /// The positives that it covers.
    pub positives: Vec<crate::Term>,
    /// The negatives that it covers.
    pub negatives: Vec<crate::Term>,
    /// Its score, unless that is the task's own `cost/3`.
    pub score: Option<f64>,
    /// What keeps it out of the theory.
    pub reasons: Vec<Reason>,
    /// Remarks on the theory that it was run beside.
    #[serde(skip)]
    pub warnings: Vec<crate::Diagnostic>,
}

impl Verdict {
    pub(super) fn new(covered: &[Example], score: Option<f64>, reasons: Vec<Reason>) -> Verdict {
        let [positives, negatives] =
            [true, false].map(|label| atoms(covered, label).map(crate::Term).collect());
        Verdict {
            learned: reasons.is_empty(),
            positives,
            negatives,
            score,
            reasons,
            warnings: Vec::new(),
        }
    }
}

fn atoms(examples: &[Example], label: bool) -> impl Iterator<Item = Term> {
    examples.iter().filter(move |it| it.positive == label).map(|it| it.atom.clone())
}

/// The clause under judgement, in its task.
pub(super) struct Case<'a> {
    pub problem: &'a Problem<'a>,
    pub control: &'a Control<'a>,
    pub clause: &'a Clause,
    counts: Counts,
}

/// Judges `clause`, whose variables have these names. It is run beside `others`, or if it is
/// recursive and there are none, beside the learned theory. The search is looked at from `seed`, or
/// else from the first positives that it covers.
pub(super) fn judge(
    problem: &Problem,
    (clause, names): (&Clause, &[Atom]),
    others: &[Clause],
    seed: Option<&Term>,
    control: &Control,
) -> Result<Verdict, LearnError> {
    let examples = problem.examples.to_vec()?;
    if problem.bias.heads.is_empty() || problem.bias.popper.is_some() {
        return super::shortest::judge(problem, (clause, names), others, &examples, control);
    }
    let is_recursive = clause.body.iter().any(|goal| goal.predicate() == clause.head.predicate());
    let learn = || Tolerant.learn(problem, control).map(|learned| learned.theory.clauses);
    let learned = (is_recursive && others.is_empty()).then(learn).transpose()?;
    let others = learned.as_deref().unwrap_or(others);
    let covered = cover(problem, clause, others, &examples, control)?;
    let bare = Clause { head: clause.head.clone(), body: Vec::new() };
    let matched = cover(problem, &bare, &[], &examples, control)?;
    let counts = count(&covered);
    let scoring = Scoring::new(problem.settings, count(&examples), count(&matched));
    let cost = problem.bias.prior.clause_cost(clause);
    let score = (problem.settings.evalfn != EvalFn::User).then(|| scoring.score(counts, cost));

    let case = Case { problem, control, clause, counts };
    let mut reasons = case.language(names);
    reasons.extend(scoring.objections(counts, cost).into_iter().map(|(setting, message)| {
        let accuracy = (100 * counts.positives / covered.len().max(1)) as f64 / 100.0;
        match setting {
            "noise" => Reason::setting(setting, message, counts.negatives),
            "minpos" if counts.positives > 0 => Reason::setting(setting, message, counts.positives),
            "minacc" => Reason::setting(setting, message, accuracy),
            "minpos" => Reason::uncovering(message),
            _ => Reason::new(setting, message, format!("change `{setting}`")),
        }
    }));
    reasons.extend(case.hooks()?);
    let may_be_tolerated = !is_judged(problem) && reasons.iter().all(|it| it.cause == "noise");
    if reasons.is_empty() || learned.is_some() || may_be_tolerated {
        let theory = learned.clone().map_or_else(learn, Ok)?;
        if theory.iter().any(|found| are_alike(found, clause)) {
            reasons.clear();
        } else if reasons.is_empty() {
            let seeds = seed.map_or_else(|| atoms(&covered, true).collect(), |it| vec![it.clone()]);
            let reason = case.search(&seeds, names, score)?;
            // A threshold comes from the examples, so a round one is in no bottom clause.
            let rivals = theory.iter().filter(|_| reason.cause == "recall");
            reasons.push(
                twin(problem, rivals, &theory, (&examples, &covered), control)?.unwrap_or(reason),
            );
        }
    }
    Ok(Verdict::new(&covered, score, reasons))
}

/// The reason to give if one of the `rivals`, which are in the learned theory, has this cover.
pub(super) fn twin<'a>(
    problem: &Problem,
    rivals: impl Iterator<Item = &'a Clause>,
    theory: &[Clause],
    (examples, covered): (&[Example], &[Example]),
    control: &Control,
) -> Result<Option<Reason>, LearnError> {
    for rival in rivals {
        if cover(problem, rival, theory, examples, control)? == covered {
            let message = format!("the learned clause has the same cover: {rival}");
            let fix = "add examples that tell the two apart, or edit the theory's file";
            return Ok(Some(Reason::new("same_cover", message, fix)));
        }
    }
    Ok(None)
}

pub(super) fn count(examples: &[Example]) -> Counts {
    let positives = examples.iter().filter(|example| example.positive).count();
    Counts { positives, negatives: examples.len() - positives }
}

/// The examples that `clause` proves as the first step, with `others` and the background beneath.
pub(super) fn cover(
    problem: &Problem,
    clause: &Clause,
    others: &[Clause],
    examples: &[Example],
    control: &Control,
) -> Result<Vec<Example>, LearnError> {
    let wrap = |atom: &Term| Term::compound("$explain", [atom.clone()]);
    let target = clause.predicate();
    let mut theory = others.to_vec();
    if !others.iter().any(|other| other.predicate() == target) {
        theory.extend(problem.background.clauses(&target));
    }
    if !others.iter().any(|other| are_alike(other, clause)) {
        theory.push(clause.clone());
    }
    theory.push(Clause { head: wrap(&clause.head), body: clause.body.clone() });
    let program = problem.background.with_theory(&theory)?;
    let wrapped: Vec<Example> =
        examples.iter().map(|e| Example { atom: wrap(&e.atom), ..*e }).collect();
    let outcomes =
        ulearn_model::score(&program, problem.settings.bound, &wrapped, &control.cancel).outcomes;
    let proved = examples.iter().zip(outcomes).filter(|(_, outcome)| *outcome == Outcome::Proved);
    Ok(proved.map(|(example, _)| example.clone()).collect())
}

impl Case<'_> {
    /// What puts the clause outside the language, whatever it covers.
    fn language(&self, names: &[Atom]) -> Vec<Reason> {
        let (settings, clause) = (self.problem.settings, self.clause);
        let (layers, mut reasons) = match layers(self.problem.bias, clause, names) {
            Ok(layers) => (layers, Vec::new()),
            Err(reasons) => (0, reasons),
        };
        let in_head: IndexSet<Var> = clause.head.vars().collect();
        let new: IndexSet<Var> =
            clause.body.iter().flat_map(Term::vars).filter(|v| !in_head.contains(v)).collect();
        let mut uses: IndexMap<Option<Predicate>, usize> = IndexMap::new();
        clause.literals().for_each(|literal| *uses.entry(literal.predicate()).or_default() += 1);
        let most_uses = uses.into_values().max().unwrap_or(0);
        let limits = [
            (
                "clauselength",
                Some(settings.clauselength),
                clause.length(),
                "too long",
                "literals, head included",
            ),
            ("i", Some(settings.i), layers, "too deep", "layers of literals"),
            (
                "newvars",
                settings.newvars,
                new.len(),
                "too loose",
                "variables that are not in its head",
            ),
            (
                "language",
                settings.language,
                most_uses,
                "too repetitive",
                "literals of one predicate",
            ),
        ];
        for (name, limit, needed, fault, unit) in limits {
            if let Some(limit) = limit.filter(|limit| needed > *limit) {
                let message =
                    format!("it is {fault}: it has {needed} {unit}, and `{name}` is {limit}");
                reasons.push(Reason::setting(name, message, needed));
            }
        }
        reasons
    }

    fn hooks(&self) -> Result<Vec<Reason>, LearnError> {
        let (clause, hooks) = (self.clause, &self.problem.bias.hooks);
        let mut machine = Machine::new(self.control.cancel.clone());
        let mut reasons = Vec::new();
        let budget = self.problem.settings.bound.budget(clause.size());
        if hooks.prune {
            let prefixes = (0..=clause.body.len())
                .map(|n| Clause { head: clause.head.clone(), body: clause.body[..n].to_vec() });
            let pruned = prefixes.into_iter().find(|prefix| {
                let goal = Term::compound("prune", [prefix.to_term()]);
                machine.prove(self.problem.background, &goal, budget).outcome == Outcome::Proved
            });
            reasons.extend(pruned.map(|pruned| {
                Reason::new(
                    "prune",
                    format!("`prune/1` rules out this, and all that extends it: {pruned}"),
                    "loosen `prune/1`",
                )
            }));
        }
        if hooks.constraints {
            let label = [self.counts.positives, self.counts.negatives, clause.length()];
            let label = Term::list(label.map(|count| Term::Int(count as i64)));
            let parts = [clause.head.clone(), Term::conjunction(clause.body.clone()), label];
            let hypothesis = Clause { head: Term::compound("hypothesis", parts), body: Vec::new() };
            let program = self.problem.background.with_theory(&[clause.clone(), hypothesis])?;
            if machine.prove(&program, &Term::atom(Hooks::CONSTRAINT), budget).outcome
                == Outcome::Proved
            {
                reasons.push(Reason::new(
                    "constraints",
                    "it violates a constraint",
                    "loosen the constraints",
                ));
            }
        }
        Ok(reasons)
    }
}
