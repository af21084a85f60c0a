//! Literals that compare a value with a constant, and choosing that constant from all the examples.

use std::ops::ControlFlow;

use ulearn_coverage::{Arg, Counts, Extreme, Literal, Scale, Worker};
use ulearn_resolver::{Machine, Outcome, Program, Value};
use ulearn_syntax::{Cancel, Term, Var};
use ulearn_task::{Mode, Role};

use super::bottom::BottomLiteral;
use super::node::{Bar, Node};
use super::search::Search;

/// The steps allowed for finding out whether a predicate compares two numbers.
const PROBE_BUDGET: u64 = 1_000;

/// Beyond any threshold that a predicate is likely to list.
const FAR: i64 = 1_000_000_000_000;

/// Makes terms of one kind, in the order of the numbers that it is given.
type Sample = fn(i64) -> Term;

/// How a mode with one input and one constant compares them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Comparison {
    pub extreme: Extreme,
    pub scale: Scale,
    /// Whether a value fails a threshold that is equal to it.
    pub strict: bool,
}

impl Comparison {
    /// Tells from a few calls whether a mode behaves as `>=`, `=<`, `>` or `<` does, on atoms,
    /// floats or integers. A wrong guess does no harm: it only proposes constants, which are then
    /// tested. A predicate that offers constants of its own is left to do so.
    pub fn of(program: &Program, mode: &Mode) -> Option<Comparison> {
        let input = match mode.places.iter().map(|place| place.role).collect::<Vec<_>>()[..] {
            [Role::Input, Role::Constant] => 0,
            [Role::Constant, Role::Input] => 1,
            _ => return None,
        };
        if program.facts(&mode.predicate()).is_some() {
            return None;
        }
        let mut machine = Machine::new(Cancel::default());
        let goal = |x: &Term, threshold: &Term| {
            mode.template
                .substitute(|place| if place.index() == input { x } else { threshold }.clone())
        };
        let kinds: [(Sample, Scale); 3] = [
            (|number| Term::atom(&format!("{:014}", number + FAR)), Scale::Terms),
            (|number| Term::Float(number as f64), Scale::Numbers),
            (Term::Int, Scale::Numbers),
        ];
        let (value, comparison) = kinds.into_iter().find_map(|(value, scale)| {
            let pairs = [(2, 1), (5, -3), (700, 40), (1, 2), (-3, 5), (40, 700), (3, 3)];
            let holds = pairs.map(|(x, threshold)| {
                let goal = goal(&value(x), &value(threshold));
                machine.prove(program, &goal, PROBE_BUDGET).outcome == Outcome::Proved
            });
            let (extreme, equal) = match holds {
                [true, true, true, false, false, false, equal] => (Extreme::Greatest, equal),
                [false, false, false, true, true, true, equal] => (Extreme::Least, equal),
                _ => return None,
            };
            Some((value, Comparison { extreme, scale, strict: !equal }))
        })?;
        let offers_others =
            [-FAR, 3, FAR].map(value).iter().any(|x| {
                let proof =
                    machine.solve(program, &goal(x, &Term::var(0)), PROBE_BUDGET, |answer| {
                        match answer
                            .term(Var(0))
                            .is_some_and(|offer| offer.is_ground() && offer != *x)
                        {
                            true => ControlFlow::Break(()),
                            false => ControlFlow::Continue(()),
                        }
                    });
                proof.outcome == Outcome::Proved
            });
        (!offers_others).then_some(comparison)
    }
}

/// The best threshold of some kind so far.
type Best = Option<(f64, Value)>;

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
            if is_last && counts.negatives > judge.noise {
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
