//! Choosing the constant of a comparison from all the examples.

use ulearn_coverage::saturation::BottomLiteral;
use ulearn_coverage::{Arg, Comparison, Counts, Literal, Worker, number};
use ulearn_resolver::Value;
use ulearn_syntax::{Clause, Term, Var};

use super::node::{Bar, Node};
use super::search::Search;

/// The best threshold of some kind so far.
type Best = Option<(f64, Value)>;

/// A range must cover as many positives as its clause has literals, or one in this many of them all.
pub(super) const FEW: usize = 10;

/// Whether the body compares one variable with two numbers, in two ways.
pub(super) fn has_range(clause: &Clause) -> bool {
    let compared = |goal: &Term| match goal.args() {
        [Term::Var(var), limit] | [limit, Term::Var(var)] => number(limit).map(|_| *var),
        _ => None,
    };
    let tests =
        Vec::from_iter(clause.body.iter().filter_map(|goal| Some((compared(goal)?, goal.name()))));
    let is_own = |var: Var| clause.head.vars().all(|it| it != var);
    (1..tests.len()).any(|at| {
        is_own(tests[at].0)
            && tests[..at].iter().any(|it| it.0 == tests[at].0 && it.1 != tests[at].1)
    })
}

impl Search<'_> {
    /// The forms of `added` worth trying after `node`, all of which keep the seed: the threshold that
    /// gives the best acceptable clause and, if there is room to go on, the one that scores best and
    /// the tightest that loses no positive. One of each direction makes an interval.
    pub fn sweep(
        &self,
        worker: &mut Worker,
        node: &Node,
        added: &BottomLiteral,
        comparison: Comparison,
        bar: &Bar,
    ) -> Vec<Literal> {
        let (judge, seed) = (&self.judge, self.bottom.seed);
        let is_last = bar.length >= self.run.settings.clauselength;
        let (positives, negatives) = (node.cover.positives.lookup(), node.cover.negatives.lookup());
        let ranking =
            worker.ranking(&node.body, added.inputs[0], comparison.extreme, comparison.scale);
        let mut covered = ranking
            .iter()
            .filter(|ranked| positives(ranked.example) || negatives(ranked.example))
            .peekable();

        let (mut acceptable, mut highest, mut widest): (Best, Best, Option<Value>) =
            (None, None, None);
        let (mut counts, mut has_seed, mut positives_at_last_cut) =
            (Counts::default(), !positives(seed), 0);
        while let Some(ranked) = covered.next() {
            *if positives(ranked.example) {
                &mut counts.positives
            } else {
                &mut counts.negatives
            } += 1;
            has_seed |= ranked.example == seed;
            let next = covered.peek();
            let is_done = positives_at_last_cut == node.cover.positives.len();
            if is_done || is_last && counts.negatives > judge.noise {
                break;
            } else if !has_seed
                || counts.positives < bar.to_win.max(positives_at_last_cut + 1)
                || next.is_some_and(|next| next.level == ranked.level)
            {
                continue;
            }
            positives_at_last_cut = counts.positives;
            let Some(cut) =
                (if comparison.strict { next.map(|next| next.value) } else { Some(ranked.value) })
            else {
                break;
            };
            let score = judge.score(counts, bar.cost_with(added));
            let offer = |best: &mut Best| {
                *best = best.filter(|(best, _)| *best >= score).or(Some((score, cut)))
            };
            if judge.allows(counts) {
                offer(&mut acceptable);
            }
            if !is_last {
                offer(&mut highest);
                widest = Some(cut);
            }
        }

        let mut literals = Vec::new();
        for cut in [acceptable, highest].into_iter().flatten().map(|(_, cut)| cut).chain(widest) {
            let args = added
                .literal
                .args
                .iter()
                .map(|&arg| if let Arg::Var(_) = arg { arg } else { Arg::Constant(cut) });
            let literal = Literal { relation: added.literal.relation, args: args.collect() };
            if !literals.contains(&literal) {
                literals.push(literal);
            }
        }
        literals
    }
}
