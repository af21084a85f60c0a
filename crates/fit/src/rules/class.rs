//! The rules that part one class from others with the shortest description.
//!
//! The description length is the training mistakes plus a price for each literal. The rules stand
//! in layers: the second holds the exceptions to the first, the third the exceptions to those, and
//! so on. With the other layers fixed, choosing one layer is a plain covering problem, so the search
//! takes them in turn.

use fixedbitset::FixedBitSet;
use ulearn_features::Conjunction;

use super::layer::{Job, Stock};
use crate::Training;

/// For a first layer that leaves room for exceptions, covering a negative costs this share.
const LENIENCE: f32 = 0.3;
/// Among more classes than this, searching for a small one's opposite takes too long.
const FEW_CLASSES: usize = 5;
/// A class is small if the later ones have over this many times its examples.
const SMALL: usize = 2;

/// Rules in layers. No layer is empty.
pub(super) type Layers = Vec<Vec<Conjunction>>;

/// The search for one class's rules, at one price after another.
pub(super) struct ClassSearch<'t> {
    stock: Stock<'t>,
    /// The class's examples and the others, each with what a mistake on one costs.
    sides: [(FixedBitSet, f32); 2],
    price: f32,
    exceptions: usize,
    flat: Layers,
    /// A theory that began by calling everything positive, and one
    /// that still does, so that its exceptions are rules for the other side. A small class
    /// among many has neither.
    inverted: Option<[Layers; 2]>,
}

impl<'t> ClassSearch<'t> {
    pub fn new(
        training: &'t Training<'t>,
        sides: [FixedBitSet; 2],
        negation: bool,
        exceptions: usize,
    ) -> Self {
        let sides = sides.map(|side| {
            let weight: f64 = side.ones().map(|example| training.weight(example)).sum();
            let mean = weight / side.count_ones(..).max(1) as f64;
            (side, mean as f32)
        });
        let may_invert = training.weights.len() <= FEW_CLASSES
            || sides[0].0.count_ones(..) * SMALL >= sides[1].0.count_ones(..);
        let mut stock = Stock::new(training, negation);
        let everything: Vec<_> = training.candidates.bare(|head| head.is_for_target).collect();
        stock.keep(everything.iter().cloned());
        let inverted = Vec::from_iter(Some(everything).filter(|layer| !layer.is_empty()));
        ClassSearch {
            stock,
            sides,
            price: 0.0,
            exceptions,
            flat: Vec::new(),
            inverted: may_invert.then(|| [inverted.clone(), inverted]),
        }
    }

    /// The best theory with one layer at a lower price, and the best with as many as are allowed.
    pub fn lower_price(&mut self, price: f64) -> [Layers; 2] {
        self.price = price as f32;
        let mut flat = std::mem::take(&mut self.flat);
        self.improve(&mut flat, 0, 1.0);
        self.flat = flat.clone();
        let mut layered = flat.clone();
        if self.exceptions > 0 {
            let (mut lenient, mut both) = (flat.clone(), self.inverted.take());
            self.improve(&mut lenient, 0, LENIENCE);
            self.descend(&mut lenient);
            if let Some([inverted, opposite]) = &mut both {
                self.descend(inverted);
                self.improve(opposite, 1, 1.0);
            }
            let [inverted, opposite] = [0, 1].map(|at| both.as_ref().map(|it| &it[at]));
            for rival in [inverted, Some(&lenient), opposite].into_iter().flatten() {
                if self.length(rival) < self.length(&layered) {
                    layered = rival.clone();
                }
            }
            self.inverted = both;
        }
        [flat, layered]
    }

    /// The examples that a rule of layer `depth` covers, and that are no exception to it.
    fn holds_from(&self, layers: &Layers, depth: usize) -> FixedBitSet {
        layers.iter().skip(depth).rfold(self.stock.training.none(), |exceptions, layer| {
            let mut holds = self.stock.union(layer);
            holds.difference_with(&exceptions);
            holds
        })
    }

    /// The description length, in mistakes. A rule that has exceptions needs a literal to call them.
    fn length(&self, layers: &Layers) -> f32 {
        let (proved, [positives, negatives]) = (self.holds_from(layers, 0), &self.sides);
        let missed = positives.0.difference_count(&proved) as f32 * positives.1;
        let admitted = negatives.0.intersection_count(&proved) as f32 * negatives.1;
        let calls = layers.iter().rev().skip(1).map(Vec::len).sum::<usize>() as f32;
        let sizes = layers.iter().flatten().map(|rule| self.stock.training.candidates.size(rule));
        missed + admitted + self.price * (calls + sizes.sum::<f32>())
    }

    /// Chooses layer `depth` anew, with the cost of covering an unwanted example scaled.
    fn improve(&mut self, layers: &mut Layers, depth: usize, strictness: f32) {
        if depth > layers.len() {
            return;
        }
        let may_split = layers.len() <= 1 && depth == 0 && strictness == 1.0;
        let mut decides = self.stock.training.all.clone();
        layers[..depth].iter().for_each(|above| decides.intersect_with(&self.stock.union(above)));
        decides.difference_with(&self.holds_from(layers, depth + 1));
        let mut sides = self.sides.each_ref().map(|(examples, cost)| (examples & &decides, *cost));
        sides.rotate_left(depth % 2);
        let [wanted, (unwanted, cost)] = sides;
        let job = Job {
            wanted,
            unwanted: (unwanted, cost * strictness),
            price: self.price,
            overhead: f32::from(layers.len() > depth + 1),
            is_first: depth == 0,
        };

        layers.resize(layers.len().max(depth + 1), Vec::new());
        self.stock.improve(&mut layers[depth], &job);
        while may_split && self.stock.split(&mut layers[depth], &job) {
            self.stock.improve(&mut layers[depth], &job);
        }
        if layers[depth].is_empty() {
            layers.truncate(depth);
        }
    }

    /// Chooses each layer of exceptions in turn, and then the first layer.
    fn descend(&mut self, layers: &mut Layers) {
        let mut depth = 1;
        while depth <= self.exceptions.min(layers.len()) {
            self.improve(layers, depth, 1.0);
            depth += 1;
        }
        self.improve(layers, 0, 1.0);
    }
}
