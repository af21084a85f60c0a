//! The figures shown with a theory, all of them from the plain resolver.

use std::ops::ControlFlow;

use rayon::prelude::*;
use ulearn_resolver::{Machine, Outcome, Program, Query, Values};
use ulearn_syntax::{Cancel, Clause, Term};
use ulearn_task::{Dataset, Diagnostics, Example};

use crate::run::{EXAMPLES_PER_JOB, in_batches};
use crate::{Counts, Faults, Scored, Tally, Theory, score};

/// How a theory does on some examples.
#[derive(Clone, Debug, Default)]
pub struct Certificate {
    /// The totals for the whole theory.
    pub tally: Tally,
    /// For each clause, the examples that it proves with the rest of the theory at hand. Nothing
    /// for a clause of a predicate that has no examples.
    pub clauses: Vec<Option<Counts>>,
    /// The positives that are not proved, up to [`Certificate::MOST_LISTED`] of them.
    pub uncovered: Vec<Term>,
    /// What went wrong in the exhausted and erroneous proofs.
    pub faults: Faults,
    /// Whether [`crate::relies_on_bound`] holds of some example.
    pub relies_on_bound: bool,
    /// False if cancellation came first, in which case the figures leave out some examples.
    pub complete: bool,
}

impl Certificate {
    /// The most uncovered positives that are listed. All of them are counted.
    pub const MOST_LISTED: usize = 1000;
}

/// One example's proof.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// The example.
    pub example: Example,
    /// How its proof from the whole theory ended.
    pub outcome: Outcome,
    /// The steps that this took.
    pub steps: u64,
    /// The positions of all the clauses that prove it.
    pub clauses: Vec<usize>,
}

/// Proves every example from `theory` over `background`.
pub fn certify(
    background: &Program,
    theory: &Theory,
    examples: &dyn Dataset,
    cancel: &Cancel,
) -> Result<Certificate, Diagnostics> {
    let program = theory.over(background)?;
    let mut all = Certificate { clauses: vec![None; theory.clauses.len()], ..Default::default() };
    in_batches(examples, cancel, |examples| {
        let scored = score(&program, theory.bound, examples, cancel);
        let covers = clause_covers(&program, theory, examples, &scored, cancel);
        if cancel.is_requested() {
            return;
        }
        for ((clause, total), cover) in theory.clauses.iter().zip(&mut all.clauses).zip(covers) {
            let predicate = Some(clause.predicate());
            if total.is_some() || examples.iter().any(|it| it.atom.predicate() == predicate) {
                let positives = cover.iter().filter(|&&at| examples[at].positive).count();
                let total = total.get_or_insert_default();
                total.positives += positives;
                total.negatives += cover.len() - positives;
            }
        }
        let outcomes = examples.iter().zip(&scored.outcomes);
        let missed = outcomes.filter(|(it, outcome)| it.positive && **outcome != Outcome::Proved);
        let room = Certificate::MOST_LISTED - all.uncovered.len();
        all.uncovered.extend(missed.take(room).map(|(example, _)| example.atom.clone()));
        all.relies_on_bound |= scored.relies_on_bound;
        all.tally += scored.tally;
        all.faults.extend(scored.faults);
    })?;
    Ok(Certificate { complete: !cancel.is_requested(), ..all })
}

/// Certifies the result of a search that `cancel` may have stopped. Gives nothing if `grace` is
/// requested before every example is proved.
pub fn certify_in_time(
    background: &Program,
    theory: &Theory,
    examples: &dyn Dataset,
    cancel: &Cancel,
    grace: &Cancel,
) -> Result<Option<Certificate>, Diagnostics> {
    match certify(background, theory, examples, grace) {
        Ok(certificate) => Ok(certificate.complete.then_some(certificate)),
        // Reading examples from their files stops with the search.
        Err(_) if cancel.is_requested() => Ok(None),
        Err(error) => Err(error),
    }
}

/// What the theory makes of each example, in order. There is nothing after cancellation.
pub fn judgements(
    background: &Program,
    theory: &Theory,
    examples: Vec<Example>,
    cancel: &Cancel,
) -> Result<Vec<Judgement>, Diagnostics> {
    let program = theory.over(background)?;
    let scored = score(&program, theory.bound, &examples, cancel);
    let covers = clause_covers(&program, theory, &examples, &scored, cancel);
    let proofs = examples.into_iter().zip(scored.outcomes).zip(scored.steps);
    let judge =
        |((example, outcome), steps)| Judgement { example, outcome, steps, clauses: vec![] };
    let mut judgements: Vec<Judgement> = proofs.map(judge).collect();
    for (clause, cover) in covers.into_iter().enumerate() {
        cover.into_iter().for_each(|example| judgements[example].clauses.push(clause));
    }
    Ok(if cancel.is_requested() { Vec::new() } else { judgements })
}

/// For each clause, the positions of the examples that have a proof which starts with it.
fn clause_covers(
    program: &Program,
    theory: &Theory,
    examples: &[Example],
    scored: &Scored,
    cancel: &Cancel,
) -> Vec<Vec<usize>> {
    // No clause proves an example on which the whole theory fails.
    let candidates = (0..examples.len()).filter(|&at| scored.outcomes[at] != Outcome::Failed);
    let compile = |clause: &Clause| Query::new(program, &clause.applied_to(&Term::var(0)), 1);
    let queries = Vec::from_iter(theory.clauses.iter().map(compile));
    // Threads that shared their values would contend for one lock at every proof.
    let job = |machine: &mut Machine, some: &[usize]| {
        let (values, mut proved) = (Values::new(program), Vec::new());
        for &at in some.iter().take_while(|_| !cancel.is_requested()) {
            let atom = &examples[at].atom;
            let (ground, budget) = (values.intern(atom), theory.bound.budget(atom.size()));
            for (number, (clause, query)) in theory.clauses.iter().zip(&queries).enumerate() {
                let proof = match ground {
                    _ if !may_match(&clause.head, atom) => continue,
                    Some(atom) => machine
                        .run(program, &values, query, &[atom], budget, |_| ControlFlow::Break(())),
                    None => machine.prove(program, &clause.applied_to(atom), budget),
                };
                proved.extend((proof.outcome == Outcome::Proved).then_some((number, at)));
            }
        }
        proved
    };
    let (candidates, machine) = (Vec::from_iter(candidates), || Machine::new(cancel.clone()));
    let jobs = Vec::from_par_iter(candidates.par_chunks(EXAMPLES_PER_JOB).map_init(machine, job));
    let mut covers = vec![Vec::new(); theory.clauses.len()];
    jobs.into_iter().flatten().for_each(|(clause, example)| covers[clause].push(example));
    covers
}

/// False only if the two cannot unify, by their names or by constants among their arguments.
fn may_match(head: &Term, atom: &Term) -> bool {
    let is_constant = |term: &Term| term.args().is_empty() && !matches!(term, Term::Var(_));
    let differ =
        |(own, other): (&Term, &Term)| is_constant(own) && is_constant(other) && own != other;
    head.name() == atom.name() && !head.args().iter().zip(atom.args()).any(differ)
}
