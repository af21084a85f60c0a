//! Whole-theory selection: the set of rules with the shortest description.
//!
//! A theory's description length is its training mistakes plus a price for each literal. Its rules
//! stand in layers: the second holds the exceptions to the first, the third the exceptions to
//! those, and so on. With the other layers fixed, choosing one layer is a plain covering problem,
//! so the search takes them in turn. It starts at a high price and lowers it in steps, which
//! settles the broad rules first and gives the theory for every price on the way.

mod layer;

use fixedbitset::FixedBitSet;
use ulearn_syntax::{Clause, Term};

use self::layer::{Job, Stock};
use ulearn_features::{Pool, Rule, Style};
use ulearn_learner::{LearnError, Learned};

/// The prices on the way down.
pub(crate) const PRICES: [f64; 6] = [8.0, 4.0, 2.0, 1.0, 0.5, 0.25];
/// For a first layer that leaves room for exceptions, covering a negative costs this share.
const LENIENCE: f32 = 0.3;

/// Rules in layers. No layer is empty.
#[derive(Clone, Default)]
pub(crate) struct Layers(Vec<Vec<Rule>>);

/// The best theories at one price.
pub(crate) struct Selected {
    /// The best with one layer.
    pub flat: Layers,
    /// The best with as many layers as are allowed.
    pub layered: Layers,
}

/// The theories of one layer for `prices`, which must fall. Each is found when it is asked for.
pub(crate) fn flat_path(
    pool: &Pool,
    negation: bool,
    prices: impl Iterator<Item = f64>,
) -> impl Iterator<Item = Layers> {
    let (mut search, mut flat) = (Search::new(pool, negation, 0), Layers::default());
    prices.map(move |price| search.lower_price(&mut flat, price))
}

/// The theories for `prices`, which must fall.
pub(crate) fn select(
    pool: &Pool,
    negation: bool,
    exceptions: usize,
    prices: &[f64],
) -> Vec<Selected> {
    let (mut search, mut flat) = (Search::new(pool, negation, exceptions), Layers::default());
    let flats: Vec<Layers> =
        prices.iter().map(|&price| search.lower_price(&mut flat, price)).collect();

    let everything = Layers(vec![pool.bare_rules(true).collect()]);
    search.stock.keep(everything.0[0].clone());
    let mut previous = everything;
    let with_exceptions = |(flat, &price): (Layers, &f64)| {
        search.price = price as f32;
        let mut layered = flat.clone();
        if exceptions > 0 && !previous.0.iter().any(Vec::is_empty) {
            let mut lenient = flat.clone();
            search.improve(&mut lenient, 0, LENIENCE);
            search.descend(&mut lenient);
            search.descend(&mut previous);
            for rival in [&previous, &lenient] {
                if search.length(rival) < search.length(&layered) {
                    layered = rival.clone();
                }
            }
        }
        Selected { flat, layered }
    };
    flats.into_iter().zip(prices).map(with_exceptions).collect()
}

struct Search<'p> {
    stock: Stock<'p>,
    /// What a mistake costs on a positive, and on a negative.
    weights: [f32; 2],
    price: f32,
    exceptions: usize,
}

impl<'p> Search<'p> {
    fn new(pool: &'p Pool<'p>, negation: bool, exceptions: usize) -> Self {
        let weights = pool.weights().map(|weight| weight as f32);
        Search { stock: Stock::new(pool, negation), weights, price: 0.0, exceptions }
    }

    /// Adapts a theory of one layer to a lower price, and gives a copy.
    fn lower_price(&mut self, flat: &mut Layers, price: f64) -> Layers {
        self.price = price as f32;
        self.improve(flat, 0, 1.0);
        flat.clone()
    }

    /// The description length, in mistakes.
    fn length(&self, layers: &Layers) -> f32 {
        let (pool, proved) = (self.stock.pool, layers.cover(self.stock.pool));
        let missed = pool.positives.difference_count(&proved) as f32 * self.weights[0];
        let admitted = pool.negatives.intersection_count(&proved) as f32 * self.weights[1];
        missed + admitted + self.price * layers.size(pool)
    }

    /// Chooses layer `depth` anew, with the cost of covering an unwanted example scaled.
    fn improve(&mut self, layers: &mut Layers, depth: usize, strictness: f32) {
        let pool = self.stock.pool;
        if depth > layers.0.len() {
            return;
        }
        let mut decides = pool.training();
        layers.0[..depth].iter().for_each(|above| decides.intersect_with(&self.stock.union(above)));
        decides.difference_with(&layers.holds_from(depth + 1, pool));
        let mut sides = [
            (&pool.positives & &decides, self.weights[0]),
            (&pool.negatives & &decides, self.weights[1]),
        ];
        sides.rotate_left(depth % 2);
        let [wanted, (unwanted, cost)] = sides;
        let overhead = f32::from(layers.0.len() > depth + 1);
        let job = Job {
            wanted,
            unwanted: (unwanted, cost * strictness),
            price: self.price,
            overhead,
            is_first: depth == 0,
        };

        layers.0.resize(layers.0.len().max(depth + 1), Vec::new());
        self.stock.improve(&mut layers.0[depth], &job);
        if layers.0[depth].is_empty() {
            layers.0.truncate(depth);
        }
    }

    /// Chooses each layer of exceptions in turn, and then the first layer.
    fn descend(&mut self, layers: &mut Layers) {
        let mut depth = 1;
        while depth <= self.exceptions.min(layers.0.len()) {
            self.improve(layers, depth, 1.0);
            depth += 1;
        }
        self.improve(layers, 0, 1.0);
    }
}

impl Layers {
    /// The examples that a rule of layer `depth` covers, and that are no exception to it.
    fn holds_from(&self, depth: usize, pool: &Pool) -> FixedBitSet {
        self.0.iter().skip(depth).rfold(pool.catalogue.set([]), |exceptions, layer| {
            let mut holds = pool.catalogue.set([]);
            layer.iter().for_each(|rule| holds.union_with(&pool.cover(rule)));
            holds.difference_with(&exceptions);
            holds
        })
    }

    /// The examples that the theory calls positive.
    pub fn cover(&self, pool: &Pool) -> FixedBitSet {
        self.holds_from(0, pool)
    }

    /// The literals in its description. A rule that has exceptions needs one more to call them.
    pub fn size(&self, pool: &Pool) -> f32 {
        let calls = self.0.iter().rev().skip(1).map(Vec::len).sum::<usize>();
        calls as f32 + self.0.iter().flatten().map(|rule| pool.size(rule)).sum::<f32>()
    }

    /// The theory as a program.
    pub fn learned(&self, pool: &Pool) -> Result<Learned, LearnError> {
        let name = |depth: usize| match depth {
            1 => pool.free_name("exception", 1),
            _ => pool.free_name(&format!("exception_{depth}"), 1),
        };
        let call = |depth: usize, head: &Term| Term::compound(name(depth).as_str(), [head.clone()]);
        pool.learned(&self.cover(pool), |style: Style| {
            let mut clauses = Vec::new();
            for (depth, layer) in self.0.iter().enumerate() {
                let mut written: Vec<Clause> =
                    layer.iter().map(|rule| pool.final_clause(rule, style).0).collect();
                written.sort_by_key(Clause::predicate);
                for Clause { head, mut body } in written {
                    body.extend(
                        (depth + 1 < self.0.len())
                            .then(|| Term::compound("\\+", [call(depth + 1, &head)])),
                    );
                    clauses.push(Clause {
                        head: if depth == 0 { head } else { call(depth, &head) },
                        body,
                    });
                }
            }
            clauses
        })
    }
}
