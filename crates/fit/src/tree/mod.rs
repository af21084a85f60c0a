//! Decision trees, whose forks set apart the class shares or the means of their two sides.

pub(crate) mod boosted;
mod growth;

use ulearn_features::Sums;
use ulearn_model::{Labels, Structure};

use self::growth::{Growth, Measure, Restraint};
use crate::training::mean_and_spread;
use crate::{Choice, Path, Training};

/// A leaf of a tree for numbers has at least this many examples, or a fifth of all if that is fewer.
const LEAST_FOR_A_MEAN: f32 = 5.0;

/// The head that a tree's conditions start from.
fn head(training: &Training) -> usize {
    training.candidates.bare(|head| head.is_general).next().map_or(0, |bare| bare.head)
}

/// The tree with at most each of `sizes` leaves. They must rise.
pub(crate) fn path<'t>(training: &'t Training<'t>, sizes: Vec<usize>) -> Path<'t> {
    let (candidates, mut sums) = (training.candidates, Sums::default());
    let (least, (mean, spread)) = match training.labels {
        Labels::Classes { .. } => {
            (0.5 * training.weights.iter().fold(1.0, |a, &b| b.min(a)) as f32, (0.0, 1.0))
        }
        Labels::Numbers(numbers) => (
            LEAST_FOR_A_MEAN.min(training.examples.len() as f32 / 5.0),
            mean_and_spread(numbers, training.examples),
        ),
    };
    let weigh = move |members: &[u32]| match training.labels {
        Labels::Numbers(numbers) => {
            candidates.sum_each(
                members,
                |it| [1.0, ((numbers[it] - mean) / spread) as f32],
                &mut sums,
            );
            Measure::pair(&mut sums).into()
        }
        Labels::Classes { of, count } => {
            let mut pairs = vec![Vec::new(); count.div_ceil(2)];
            members.iter().for_each(|&member| pairs[of[member as usize] as usize / 2].push(member));
            let weights = |example: usize| {
                [0, 1].map(|side| {
                    f32::from(of[example] % 2 == side) * training.weight(example) as f32
                })
            };
            let mut measures =
                vec![Measure { total: 0.0, parts: vec![0.0; candidates.lengths().len()] }];
            for members in pairs {
                candidates.sum_each(&members, weights, &mut sums);
                for class in Measure::pair(&mut sums) {
                    measures[0].add(&class, 1.0);
                    measures.push(class);
                }
            }
            measures
        }
    };
    let mut growth =
        Growth::new(candidates, training.examples, Restraint { ridge: 0.0, least }, weigh);
    Box::new(sizes.into_iter().map(move |leaves| {
        growth.grow_to(leaves);
        let mut verdict = |members: &[u32]| training.verdict(members.iter().map(|&it| it as usize));
        vec![(Choice::Tree { leaves }, Structure::Tree(growth.tree(head(training), &mut verdict)))]
    }))
}
