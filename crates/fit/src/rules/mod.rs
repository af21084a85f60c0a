//! Ordered rules. The search starts at a high price for a literal and lowers it in steps, which
//! settles the broad rules first and gives the model for every price on the way.

mod class;
mod layer;
mod numbers;

use rayon::prelude::*;
use ulearn_features::Conjunction;
use ulearn_model::{Guard, Label, Labels, Rules, Structure, Verdict};

use self::class::{ClassSearch, Layers};
use self::numbers::NumberSearch;
use crate::{Choice, Fit, Path, Training};

/// The prices on the way down halve, from at least the first of these to the second.
const PRICES: (f64, f64) = (8.0, 0.25);
/// The first price is higher where there are more than this many examples to each mistake of it.
const EXAMPLES_TO_A_MISTAKE: f64 = 250.0;

/// The falling prices for so many examples.
pub(crate) fn prices(examples: usize) -> impl Iterator<Item = f64> {
    let doublings = (examples as f64 / EXAMPLES_TO_A_MISTAKE / PRICES.0).log2().floor().max(0.0);
    let halving = std::iter::successors(Some(PRICES.0 * doublings.exp2()), |it| Some(it / 2.0));
    halving.take_while(|price| *price >= PRICES.1)
}

/// The training examples to which rules give a wrong class.
pub(crate) fn mistakes(fit: &Fit) -> u64 {
    let Structure::Rules(list) = fit else { return 0 };
    let wrong = |verdict: &Verdict| match verdict.label {
        Label::Class(class) => verdict.cover() - verdict.counts[class],
        Label::Number(_) => 0,
    };
    list.rules.iter().map(|(_, verdict)| verdict).chain([&list.otherwise]).map(wrong).sum()
}

/// At each of `prices`, the rules without exceptions, and then those with, if any are allowed.
pub(crate) fn path<'t>(
    training: &'t Training<'t>,
    negation: bool,
    exceptions: usize,
    prices: Vec<f64>,
) -> Path<'t> {
    let choice = |literalcost, exceptions| Choice::Rules { literalcost, exceptions };
    if let Labels::Numbers(numbers) = training.labels {
        let mut search = NumberSearch::new(training, numbers, negation);
        let step =
            move |price| vec![(choice(price, 0), Structure::Rules(search.lower_price(price)))];
        return Box::new(prices.into_iter().map(step));
    }

    // Each class is parted from those after it, and the last is the default. Rare classes come
    // first, but of two the positive does.
    let classes = training.classes();
    let mut order: Vec<usize> = (0..classes.len()).rev().collect();
    if classes.len() > 2 {
        order.sort_by_key(|&class| classes[class].count_ones(..));
    }
    let mut later = training.all.clone();
    let search = |&class: &usize| {
        later.difference_with(&classes[class]);
        ClassSearch::new(training, [classes[class].clone(), later.clone()], negation, exceptions)
    };
    let mut searches: Vec<ClassSearch> = order[..order.len() - 1].iter().map(search).collect();
    Box::new(prices.into_iter().map(move |price| {
        let found: Vec<[Layers; 2]> =
            searches.par_iter_mut().map(|it| it.lower_price(price)).collect();
        let kinds = [0, exceptions].into_iter().enumerate().take(1 + usize::from(exceptions > 0));
        let model = |(kind, exceptions): (usize, usize)| {
            let rules = in_order(training, &order, found.iter().map(|layers| &layers[kind]));
            (choice(price, exceptions), Structure::Rules(rules))
        };
        kinds.map(model).collect()
    }))
}

/// One list of the rules for each class of `order` but the last.
fn in_order<'l>(
    training: &Training,
    order: &[usize],
    found: impl Iterator<Item = &'l Layers>,
) -> Rules<Conjunction> {
    let verdict = |class: usize, decided: &fixedbitset::FixedBitSet| Verdict {
        label: Label::Class(class),
        counts: training.labels.counts(decided.ones()),
    };
    let (mut rules, mut exceptions, mut open) = (Vec::new(), Vec::new(), training.all.clone());
    for (&class, layers) in order.iter().zip(found).filter(|(_, layers)| !layers.is_empty()) {
        let first = exceptions.len();
        let guards = |depth: usize| {
            let unless = (depth + 1 < layers.len()).then_some(first + depth);
            layers[depth].iter().map(move |it| Guard { condition: training.tidied(it), unless })
        };
        exceptions.extend((1..layers.len()).map(|depth| guards(depth).collect::<Vec<_>>()));
        let excepted = layers[1..].iter().rfold(training.none(), |excepted, layer| {
            let mut holds = training.none();
            layer.iter().for_each(|rule| holds.union_with(&training.cover(rule)));
            holds.difference_with(&excepted);
            holds
        });
        for guard in guards(0) {
            let mut decided = &training.cover(&guard.condition) & &open;
            decided.difference_with(&excepted);
            open.difference_with(&decided);
            rules.push((guard, verdict(class, &decided)));
        }
    }
    Rules { rules, otherwise: verdict(order[order.len() - 1], &open), exceptions }
}

/// The same model, with the exceptions to its last rules as rules before them that give the default.
/// That reads more easily, and each then has a cover of its own once the model is counted again.
pub fn flattened(mut list: Rules<Conjunction>) -> Rules<Conjunction> {
    while let Some((Guard { unless, condition }, _)) = list.rules.last() {
        let Some(lifted) = *unless else {
            if !condition.tests.is_empty() {
                break;
            }
            list.otherwise = list.rules.pop().expect("it has just been seen").1;
            continue;
        };
        let first = list.rules.iter().position(|(guard, _)| guard.unless == Some(lifted));
        let first = first.expect("the last rule is one");
        list.rules[first..].iter_mut().for_each(|(guard, _)| guard.unless = None);
        let exceptions = list.exceptions.remove(lifted).into_iter();
        let rules: Vec<_> = exceptions.map(|guard| (guard, list.otherwise.clone())).collect();
        list.rules.splice(first..first, rules);
        let guards = list
            .rules
            .iter_mut()
            .map(|(guard, _)| guard)
            .chain(list.exceptions.iter_mut().flatten());
        guards
            .flat_map(|guard| &mut guard.unless)
            .filter(|it| **it > lifted)
            .for_each(|it| *it -= 1);
    }
    list
}
