//! Growing a tree one fork at a time, always where that gains most.

use std::ops::Range;

use ulearn_features::{Candidates, Conjunction, Sums, Test};
use ulearn_model::Tree;

/// A gain below this share of a node's weight is only rounding.
const LEAST_GAIN: f32 = 1e-9;

/// Under one measure, the weight of a set of examples and of the share that each part covers.
#[derive(Clone)]
pub(super) struct Measure {
    pub total: f32,
    pub parts: Vec<f32>,
}

impl Measure {
    /// Takes the two measures out of `sums`.
    pub fn pair(sums: &mut Sums) -> [Measure; 2] {
        [0, 1]
            .map(|it| Measure { total: sums.total[it], parts: std::mem::take(&mut sums.parts[it]) })
    }

    /// Adds `other`, times `sign`.
    pub fn add(&mut self, other: &Measure, sign: f32) {
        self.total += sign * other.total;
        self.parts.iter_mut().zip(&other.parts).for_each(|(own, other)| *own += sign * other);
    }
}

/// What keeps a tree from fitting a few examples.
#[derive(Clone, Copy)]
pub(super) struct Restraint {
    /// Is added to the weight of each side of a fork.
    pub ridge: f32,
    /// The least weight of a leaf.
    pub least: f32,
}

struct Node {
    /// Its examples, within those of the growth.
    members: Range<usize>,
    /// Its part, and the first of its two children.
    fork: Option<(usize, usize)>,
}

/// A leaf that could become a fork.
struct Bud {
    node: usize,
    part: usize,
    gain: f32,
    measures: Vec<Measure>,
}

/// A tree in the making. `weigh` gives the measures of some examples: their weight, and then one or
/// more sums whose means a fork should set apart.
pub(super) struct Growth<'c, W> {
    candidates: &'c Candidates,
    weigh: W,
    restraint: Restraint,
    members: Vec<u32>,
    spare: Vec<u32>,
    nodes: Vec<Node>,
    buds: Vec<Bud>,
}

impl<'c, W: FnMut(&[u32]) -> Vec<Measure>> Growth<'c, W> {
    /// A single leaf.
    pub fn new(
        candidates: &'c Candidates,
        examples: &[usize],
        restraint: Restraint,
        weigh: W,
    ) -> Self {
        let mut growth = Growth {
            candidates,
            weigh,
            restraint,
            members: examples.iter().map(|&example| example as u32).collect(),
            spare: Vec::new(),
            nodes: vec![Node { members: 0..examples.len(), fork: None }],
            buds: Vec::new(),
        };
        let measures = (growth.weigh)(&growth.members);
        growth.bud(0, measures);
        growth
    }

    /// Forks until there are so many leaves, or no fork gains anything.
    pub fn grow_to(&mut self, leaves: usize) {
        while self.nodes.len() / 2 + 1 < leaves && !self.buds.is_empty() {
            let best = ulearn_model::first_greatest(self.buds.iter().map(|bud| bud.gain.into()));
            let Bud { node, mut part, mut measures, .. } = self.buds.remove(best);
            let Range { start, end } = self.nodes[node].members;
            let members = &mut self.members[start..end];
            part = self.candidates.centred(part, members.iter().map(|&member| member as usize));
            // A value that is missing from a new example then goes the way that most others go.
            if measures[0].parts[part] > measures[0].total / 2.0 {
                part = self.candidates.opposite(part).unwrap_or(part);
            }
            let middle = start + self.candidates.partition(part, members, &mut self.spare);
            if middle == start || middle == end {
                continue;
            }
            let first = self.nodes.len();
            self.nodes[node].fork = Some((part, first));
            self.nodes
                .extend([start..middle, middle..end].map(|members| Node { members, fork: None }));

            // The larger side's measures are what the smaller leaves over.
            let smaller = usize::from(middle - start > end - middle);
            let own = (self.weigh)(&self.members[self.nodes[first + smaller].members.clone()]);
            measures.iter_mut().zip(&own).for_each(|(rest, own)| rest.add(own, -1.0));
            self.bud(first + smaller, own);
            self.bud(first + 1 - smaller, measures);
        }
    }

    /// Lists a leaf with its best fork, if it has one that gains anything.
    fn bud(&mut self, node: usize, measures: Vec<Measure>) {
        let (Restraint { ridge, least }, total) = (self.restraint, measures[0].total);
        if total < 2.0 * least {
            return;
        }
        let weights = &measures[0].parts[..self.candidates.distinct()];
        let mut gains = vec![0.0; weights.len()];
        for sums in &measures[1..] {
            let mean = sums.total / total;
            for ((gain, weight), sum) in gains.iter_mut().zip(weights).zip(&sums.parts) {
                *gain += (sum - weight * mean) * (sum - weight * mean);
            }
        }
        for ((gain, &weight), length) in
            gains.iter_mut().zip(weights).zip(self.candidates.lengths())
        {
            let is_allowed = weight >= least && total - weight >= least;
            let spread = (weight + ridge) * (total - weight + ridge) / (total + 2.0 * ridge);
            // Of two parts that gain about the same, the shorter is the safer.
            *gain = if is_allowed { *gain / (spread * (0.98 + 0.02 * length)) } else { 0.0 };
        }
        let gain = gains.iter().fold(0.0, |best, &gain| if gain > best { gain } else { best });
        if let Some(part) =
            gains.iter().position(|it| *it == gain).filter(|_| gain > LEAST_GAIN * total)
        {
            self.buds.push(Bud { node, part, gain, measures });
        }
    }

    /// The tree so far, over this head. `leaf` gives each leaf's value from its examples.
    pub fn tree<L>(&self, head: usize, leaf: &mut impl FnMut(&[u32]) -> L) -> Tree<Conjunction, L> {
        self.subtree(0, head, leaf)
    }

    fn subtree<L>(
        &self,
        node: usize,
        head: usize,
        leaf: &mut impl FnMut(&[u32]) -> L,
    ) -> Tree<Conjunction, L> {
        let Node { members, fork } = &self.nodes[node];
        let Some((part, first)) = *fork else {
            return Tree::Leaf(leaf(&self.members[members.clone()]));
        };
        let tests = [Test { part: part as u32, negated: false }].into_iter().collect();
        let branches = [first, first + 1].map(|child| self.subtree(child, head, leaf));
        Tree::Fork(Conjunction { head, tests }, Box::new(branches))
    }
}
