//! Telling which modes compare a value with a constant.

use std::ops::ControlFlow;

use ulearn_resolver::{Machine, Outcome, Program};
use ulearn_syntax::{Cancel, Term, Var};
use ulearn_task::{Mode, Role};

use crate::{Extreme, Scale};

/// The steps allowed for finding out whether a predicate compares two numbers.
const PROBE_BUDGET: u64 = 1_000;

/// Beyond any threshold that a predicate is likely to list.
const FAR: i64 = 1_000_000_000_000;

/// Makes terms of one kind, in the order of the numbers that it is given.
type Sample = fn(i64) -> Term;

/// How a mode with one input and one constant compares them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// Which values pass.
    pub extreme: Extreme,
    /// How values are ordered.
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
