//! The forms that a theory chosen from the pool can take, and the learner for one of them.

use fixedbitset::FixedBitSet;
use ulearn_coverage::Coverage;
use ulearn_task::{Diagnostic, Objective, Settings};

use crate::scorecard::{self, Card};
use crate::select::{Layers, PRICES, flat_path, select};
use ulearn_features::{Catalogue, Pool};
use ulearn_learner::each_subset;
use ulearn_learner::unread::{Reader, unread};
use ulearn_learner::{Control, Form, LearnError, Learned, Learner, Problem};

/// The prices at which a rule is sought to show, when none was worth its length.
const TRIAL_PRICES: [f64; 4] = [1.0, 0.5, 0.25, 0.05];

/// A theory over a pool, not yet written as a program.
pub(crate) enum Model {
    Rules(Layers),
    Scorecard(Card),
}

impl Model {
    pub fn fit(pool: &Pool, form: Form, settings: &Settings) -> Model {
        let last = "there is a result for each value asked for";
        match form {
            Form::Rules => {
                let above = PRICES.into_iter().filter(|price| *price > settings.literalcost);
                let prices: Vec<f64> = above.chain([settings.literalcost]).collect();
                let mut path = select(pool, settings.negation, settings.exceptions, &prices);
                Model::Rules(path.pop().expect(last).layered)
            }
            Form::Scorecard => Model::Scorecard(
                scorecard::fit(pool, settings, &[settings.items]).pop().expect(last),
            ),
        }
    }

    /// The examples that it calls positive.
    pub fn cover(&self, pool: &Pool) -> FixedBitSet {
        match self {
            Model::Rules(layers) => layers.cover(pool),
            Model::Scorecard(card) => card.cover(pool),
        }
    }

    /// The literals in its description.
    pub fn size(&self, pool: &Pool) -> f32 {
        match self {
            Model::Rules(layers) => layers.size(pool),
            Model::Scorecard(card) => card.size(pool),
        }
    }

    pub fn learned(&self, pool: &Pool) -> Result<Learned, LearnError> {
        let mut learned = match self {
            Model::Rules(layers) => layers.learned(pool)?,
            Model::Scorecard(card) => card.learned(pool)?,
        };
        let note = if pool.cancel.is_requested() {
            None
        } else if pool.positives.is_clear() || pool.negatives.is_clear() {
            Some(Diagnostic::warning(
                "this form of theory is chosen by its mistakes, so it needs examples of both labels",
            ))
        } else if learned.theory.clauses.is_empty() {
            let message = format!(
                "no condition mends enough mistakes to be worth its length, of the {} tried",
                pool.part_count()
            );
            let settings = pool.catalogue.problem.settings;
            let path = flat_path(pool, settings.negation, TRIAL_PRICES.into_iter());
            let nearest = path.zip(TRIAL_PRICES).find(|(layers, _)| layers.size(pool) > 0.0);
            let help = match nearest {
                None => "no rule was found that covers more positives than negatives".to_owned(),
                Some((layers, price)) => format!(
                    "`--form rules --set literalcost={price}` gives {}",
                    layers.learned(pool)?.theory.clauses[0]
                ),
            };
            let [positives, negatives] =
                [&pool.positives, &pool.negatives].map(|set| set.count_ones(..));
            let are_rare = settings.objective == Objective::Accuracy && 3 * positives < negatives;
            let rare = "; positives are rare here, and `--set objective=balanced` weighs them more";
            Some(Diagnostic::warning(message).help(help + if are_rare { rare } else { "" }))
        } else {
            None
        };
        learned.notes.extend(note);
        Ok(learned)
    }
}

/// A learner whose runs on subsets of one list of examples share a [`Catalogue`].
pub trait Pooling: Sync {
    /// Learns from the examples at these positions, which are in rising order.
    fn learn_from(
        &self,
        catalogue: &Catalogue,
        training: &[usize],
        control: &Control,
    ) -> Result<Learned, LearnError>;
}

fn with_catalogue<T>(
    problem: &Problem,
    control: &Control,
    work: impl FnOnce(&Catalogue) -> Result<T, LearnError>,
) -> Result<T, LearnError> {
    if problem.bias.heads.is_empty() {
        let help = "declare a head mode with `modeh/2`, and body modes with `modeb/2`";
        return Err(Diagnostic::error("`--tune` and `--form` need mode declarations")
            .help(help.to_owned())
            .into());
    }
    let examples = problem.examples_to_cover()?;
    let coverage =
        Coverage::new(problem.background, &examples, problem.settings.bound, &control.cancel);
    work(&Catalogue::new(&coverage, problem))
}

/// A learner that pools the parts of many bottom clauses, and chooses a whole theory from them.
pub struct Pooled<P>(pub P);

impl<P: Pooling> Learner for Pooled<P> {
    fn learn(&self, problem: &Problem, control: &Control) -> Result<Learned, LearnError> {
        with_catalogue(problem, control, |catalogue| {
            let all: Vec<usize> = (0..catalogue.coverage.examples().len()).collect();
            self.0.learn_from(catalogue, &all, control)
        })
    }

    fn learn_subsets(
        &self,
        problem: &Problem,
        subsets: &[Vec<usize>],
        control: &Control,
    ) -> Result<Vec<Learned>, LearnError> {
        with_catalogue(problem, control, |catalogue| {
            // Threads that started on a fold each would all prove the same parts at the same time.
            if let [first, _, ..] = subsets
                && rayon::current_num_threads() > 1
                && catalogue.obstacle(first).is_none()
            {
                Pool::new(catalogue, first, control)?;
            }
            each_subset(subsets, control, |subset, control| {
                self.0.learn_from(catalogue, subset, control)
            })
        })
    }
}

impl Pooling for Form {
    fn learn_from(
        &self,
        catalogue: &Catalogue,
        training: &[usize],
        control: &Control,
    ) -> Result<Learned, LearnError> {
        let pool = Pool::new(catalogue, training, control)?;
        let mut learned = Model::fit(&pool, *self, catalogue.problem.settings).learned(&pool)?;
        learned.notes.extend(catalogue.obstacle(training).map(unhonoured));
        learned.notes.extend(unread(catalogue.problem, Reader::Pool(Some(*self))));
        Ok(learned)
    }
}

/// The note for a scorecard that was asked for in spite of an obstacle.
pub(crate) fn unhonoured(obstacle: &str) -> Diagnostic {
    let help = "it only labels ground atoms, from literals over the fixed background, and applies `prune/1` to each part";
    Diagnostic::warning(format!("the task has {obstacle}, which a scorecard cannot honour in full"))
        .help(help.to_owned())
}
