//! Random instances of the targets. With no negatives to go by, the share of them that a clause
//! covers measures how general it is.

use std::ops::ControlFlow;

use indexmap::{IndexMap, IndexSet};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_learner::Problem;
use ulearn_resolver::{Machine, Outcome};
use ulearn_syntax::{Cancel, Term, Var};
use ulearn_task::{Example, Mode};

/// A type's own predicate is used only if it lists all its members within this many steps.
const TYPE_BUDGET: u64 = 100_000;
/// Nor may they have more symbols than this: a recursive type gives a larger one at every step.
const TYPE_SYMBOLS: u64 = 500_000;

/// What is known of one type.
#[derive(Default)]
struct Domain {
    /// Its members that are not lists.
    members: IndexSet<Term>,
    /// The items of the lists of this type.
    items: IndexSet<Term>,
}

fn declared_members(problem: &Problem, kind: &Term, cancel: &Cancel) -> Vec<Term> {
    let Term::Atom(name) = kind else { return Vec::new() };
    let (goal, mut members) = (Term::compound(name.clone(), [Term::var(0)]), Vec::new());
    let mut symbols = 0;
    let proof =
        Machine::new(cancel.clone()).solve(problem.background, &goal, TYPE_BUDGET, |answer| {
            let Some(member) = answer.term(Var(0)) else { return ControlFlow::Break(()) };
            symbols += member.size();
            members.extend(Some(member).filter(|it| it.is_ground() && it.list_items().is_none()));
            if symbols > TYPE_SYMBOLS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    if proof.outcome == Outcome::Failed { members } else { Vec::new() }
}

/// `gsamplesize` random atoms of each target, labelled negative. A place is filled by a member of
/// its type, from the positives or from the type's own predicate. Where a random positive has a
/// list, the instance has one as long, of random items.
pub(super) fn random_instances(
    problem: &Problem,
    examples: &[Example],
    cancel: &Cancel,
) -> Vec<Example> {
    let mut positives: Vec<&Term> =
        examples.iter().filter(|e| e.positive).map(|e| &e.atom).collect();
    // So that the order of the examples has no effect.
    positives.sort();
    let mut models: IndexMap<_, Vec<(&Mode, Vec<&Term>)>> = IndexMap::new();
    let mut domains: IndexMap<&Term, Domain> = IndexMap::new();
    for atom in positives {
        let fitting =
            problem.bias.heads.iter().filter_map(|mode| Some((mode, mode.fillers(atom)?)));
        let Some((mode, fillers)) =
            fitting.max_by_key(|(_, fillers)| fillers.iter().map(|term| term.size()).sum::<u64>())
        else {
            continue;
        };
        for (place, &filler) in mode.places.iter().zip(&fillers) {
            let domain = domains.entry(&place.kind).or_default();
            match filler.list_items() {
                Some(items) => domain.items.extend(items.into_iter().cloned()),
                None => domain.members.extend([filler.clone()]),
            }
        }
        models.entry(mode.predicate()).or_default().push((mode, fillers));
    }
    for (kind, domain) in &mut domains {
        domain.members.extend(declared_members(problem, kind, cancel));
    }

    let mut random = Xoshiro256PlusPlus::seed_from_u64(problem.settings.seed);
    let pick = |from: &IndexSet<Term>, random: &mut Xoshiro256PlusPlus| {
        from[random.random_range(0..from.len() as u64) as usize].clone()
    };
    let mut instances = Vec::new();
    for models in models.values() {
        for _ in (0..problem.settings.gsamplesize).take_while(|_| !cancel.is_requested()) {
            let (mode, fillers) =
                models.choose(&mut random).expect("a target is listed for its positives");
            let atom = mode.template.substitute(|place| {
                let domain = &domains[&mode.places[place.index()].kind];
                match fillers[place.index()].list_items() {
                    Some(items) => Term::list(
                        items.iter().map(|_| pick(&domain.items, &mut random)).collect::<Vec<_>>(),
                    ),
                    None => pick(&domain.members, &mut random),
                }
            });
            instances.push(Example { atom, positive: false });
        }
    }
    instances
}
