//! From a set of clauses to a program that runs well: its order, and the choice among equals.

use ulearn_syntax::Clause;

use super::lane::Collector;
use super::pool::Found;
use super::{Heads, Pass, Sample, Tester};
use crate::bits;
use crate::bodies::{Draft, Literal, VarSet};
use crate::prover::{MOST_ORDERS, Ration, Score, Verdict, orders};
use crate::search::{Search, oddness};

/// How many examples of each sort the steps of a clause are counted on.
const TIMED: usize = 32;
/// How many rivals to one clause are considered.
const RIVALS: usize = 32;

fn timed(search: &Search) -> Vec<usize> {
    let lists = [&search.data.positives, &search.data.negatives];
    lists.into_iter().flat_map(|examples| examples.iter().copied().take(TIMED)).collect()
}

/// The clause in the order that takes fewest steps, of those that put tests early, with its steps.
fn arrange(search: &mut Search, clause: &Found, examples: &[usize]) -> (Clause, u64) {
    let language = search.language;
    let head = &language.forms[clause.form].head;
    let draft = Draft::with_body(&language.vocabulary, head, &clause.body);
    let mut tried: Vec<Vec<Literal>> = Vec::new();
    let mut best = (language.clause(clause.form, &clause.body), u64::MAX);
    for first in &clause.body {
        let cost = |l: &Literal, bound: VarSet| {
            (l != first, l.vars() & !bound != 0, l.vars() & bound == 0)
        };
        let body = draft.ordered_by(cost);
        if !tried.contains(&body) {
            let clause = language.clause(clause.form, &body);
            let steps = search.prover.steps_on(std::slice::from_ref(&clause), examples, best.1);
            if steps < best.1 && search.vetter.admits(std::slice::from_ref(&clause)) {
                best = (clause, steps);
            }
            tried.push(body);
        }
    }
    best
}

/// Offers the program, which logically makes this many avoidable mistakes, as the best so far. If
/// it could end the search, the resolver checks it first.
pub(super) fn propose(search: &mut Search, program: &[Found], mistakes: usize) {
    let mistakes = mistakes + search.unavoidable;
    let mut program: Vec<&Found> = program.iter().collect();
    program.sort_by_key(|clause| (usize::MAX - bits::count(&clause.positives), clause.length));
    if !search.noisy && mistakes > search.unavoidable {
        let clauses = program.iter().map(|c| search.language.clause(c.form, &c.body)).collect();
        search.propose(clauses, Score { mistakes, ..Score::default() });
        return;
    }
    let examples = timed(search);
    let clauses: Vec<Clause> = program.iter().map(|c| arrange(search, c, &examples).0).collect();
    // A clause that runs out or raises an error hides those after it, so another order may do better.
    for order in orders(clauses.len()).take(MOST_ORDERS) {
        let clauses: Vec<Clause> = order.iter().map(|&at| clauses[at].clone()).collect();
        let allowed = if order.is_sorted() { usize::MAX } else { mistakes };
        match search.prover.trial(&clauses, allowed, Ration::WHOLE) {
            Verdict::Passed(score) => {
                search.propose(clauses, score);
                if score.mistakes <= mistakes {
                    return;
                }
            }
            Verdict::Undecided => return,
            Verdict::Failed => {}
        }
    }
}

/// Collects clauses of one length that cover all the positives.
struct Rivals {
    length: usize,
    positives: usize,
    bodies: Vec<Vec<Literal>>,
}

impl Collector for Rivals {
    fn longest_useful(&mut self, positives: &[u64]) -> usize {
        let wanted = bits::count(positives) == self.positives && self.bodies.len() < RIVALS;
        if wanted { self.length } else { 0 }
    }

    fn wants(&mut self, length: usize, positives: &[u64], _: &[u64]) -> bool {
        length == self.longest_useful(positives)
    }

    fn keep(&mut self, clause: Found) {
        self.bodies.push(clause.body);
    }
}

/// Replaces each clause of a program that makes no mistakes by the rival of the same length that
/// does its share of the work most plainly, and then in the fewest steps.
pub(super) fn polish(
    search: &mut Search,
    heads: &mut Heads,
    mut program: Vec<Found>,
    positives: &[usize],
    sample: &Sample,
) {
    let (examples, mut changed) = (timed(search), false);
    let cover = |search: &mut Search, clause: &Found| {
        let tester = Tester::new(search, clause);
        let covers = |&at: &usize| tester.covers(search, positives[at]);
        (0..positives.len()).filter(covers).collect::<Vec<usize>>()
    };
    // How many clauses cover each positive.
    let mut holders = vec![0usize; positives.len()];
    for clause in &program {
        if search.effort.is_over() {
            return;
        }
        cover(search, clause).into_iter().for_each(|held| holders[held] += 1);
    }
    for clause in &mut program {
        if search.effort.is_over() {
            break;
        }
        cover(search, clause).into_iter().for_each(|held| holders[held] -= 1);
        let alone = positives.iter().zip(&holders).filter(|(_, others)| **others == 0);
        let share: Vec<usize> = alone.map(|(&example, _)| example).collect();
        let (form, length) = (clause.form, clause.length);
        let first = share.iter().copied().take(TIMED).collect();
        let sample = Sample { positives: first, negatives: sample.negatives.clone() };
        let mut rivals = Rivals { length, positives: sample.positives.len(), bodies: Vec::new() };
        heads.pass(search, (form, &sample, Pass::single(length)), &mut rivals);
        rivals.bodies.retain(|body| *body != clause.body);
        let mut fewest = None;
        for body in rivals.bodies {
            if search.effort.cancel.is_requested() {
                return;
            }
            let rival = Found { body, ..clause.clone() };
            let tester = Tester::new(search, &rival);
            if !share.iter().all(|&example| tester.covers(search, example)) {
                continue;
            }
            let mut rank = |clause: &Found| {
                let (clause, steps) = arrange(search, clause, &examples);
                (steps == u64::MAX, oddness(&clause), steps)
            };
            let fewest = fewest.get_or_insert_with(|| rank(clause));
            let steps = rank(&rival);
            let mut negatives = 0..search.data.negatives.len();
            if steps < *fewest
                && !negatives.any(|n| tester.covers(search, search.data.negatives[n]))
            {
                (*clause, *fewest, changed) = (rival, steps, true);
            }
        }
        cover(search, clause).into_iter().for_each(|held| holders[held] += 1);
    }
    if changed {
        propose(search, &program, 0);
    }
}
