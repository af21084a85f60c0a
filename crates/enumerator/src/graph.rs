//! The programs of a given length as the paths of an acyclic graph.
//!
//! A node is a state of the grammar with the length still to be spent. Nodes from which no program
//! can be finished are left out, so a walk never meets a dead end. The graph grows polynomially
//! with the length while its paths grow exponentially.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::IndexSet;

use crate::grammar::{Grammar, Move};
use crate::{Count, LanguageError, Measure, Metric, Symbol};

#[derive(Debug)]
pub(crate) struct Graph {
    pub symbols: Arc<[Symbol]>,
    pub edges: Vec<Edge>,
    /// For each node, its first edge and the number of paths from it to [`Graph::END`].
    nodes: Vec<(u32, Count)>,
}

/// A choice among `letters`, each of which leads to the node `next`.
#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub letters: Range<u32>,
    pub next: u32,
    /// Whether no later edge leaves the same node.
    pub last: bool,
}

impl Graph {
    /// The node with no paths.
    const DEAD: u32 = 0;
    /// The node at which every program ends.
    pub const END: u32 = 1;
    pub const MOST_NODES: usize = 1_000_000;

    /// The graph, and its root for each of the lengths.
    pub fn build<G: Grammar>(
        grammar: &G,
        symbols: &Arc<[Symbol]>,
        metric: &Metric,
        lengths: &[usize],
    ) -> Result<(Graph, Vec<u32>), LanguageError> {
        let nodes = vec![(0, Count::ZERO), (0, Count::ONE)];
        let mut builder = Builder {
            grammar,
            metric,
            states: IndexSet::from([grammar.start()]),
            steps: HashMap::new(),
            built: HashMap::new(),
            graph: Graph { symbols: symbols.clone(), edges: Vec::new(), nodes },
        };
        let roots = lengths.iter().map(|&length| builder.root(length)).collect::<Result<_, _>>()?;
        Ok((builder.graph, roots))
    }

    #[inline]
    pub fn first_edge(&self, node: u32) -> u32 {
        self.nodes[node as usize].0
    }

    pub fn count(&self, node: u32) -> &Count {
        &self.nodes[node as usize].1
    }
}

/// A state's number, and the length left.
type Key = (usize, usize);

/// A move between numbered states.
struct Step {
    letters: Range<u32>,
    next: usize,
    length: usize,
    /// The least length that the clause needs afterwards.
    owed: usize,
}

struct Builder<'a, G: Grammar> {
    grammar: &'a G,
    metric: &'a Metric,
    states: IndexSet<G::State>,
    steps: HashMap<usize, Rc<[Step]>>,
    built: HashMap<Key, u32>,
    graph: Graph,
}

impl<G: Grammar> Builder<'_, G> {
    fn root(&mut self, length: usize) -> Result<u32, LanguageError> {
        let mut pending = vec![(0, length)];
        while let Some(&key @ (state, left)) = pending.last() {
            if self.built.contains_key(&key) {
                pending.pop();
                continue;
            }
            if self.built.len().max(self.states.len()) > Graph::MOST_NODES {
                return Err(LanguageError::TooManyStates(length));
            }
            let steps = self.steps(state);
            let children = steps
                .iter()
                .filter(|step| step.length.saturating_add(step.owed) <= left)
                .map(|step| (&step.letters, (step.next, left - step.length)));
            let depth = pending.len();
            let keys = children.clone().map(|(_, child)| child);
            pending.extend(keys.filter(|child| !self.built.contains_key(child)));
            if pending.len() == depth {
                let ends = left == 0 && self.grammar.is_complete(&self.states[state]);
                let node = if ends { Graph::END } else { self.add_node(children) };
                self.built.insert(key, node);
            }
        }
        Ok(self.built[&(0, length)])
    }

    fn add_node<'s>(&mut self, children: impl Iterator<Item = (&'s Range<u32>, Key)>) -> u32 {
        let (first, mut count) = (self.graph.edges.len(), Count::ZERO);
        for (letters, child) in children {
            let next = self.built[&child];
            if next != Graph::DEAD {
                count += self.graph.count(next) * letters.len();
                self.graph.edges.push(Edge { letters: letters.clone(), next, last: false });
            }
        }
        let Some(edge) = self.graph.edges[first..].last_mut() else { return Graph::DEAD };
        edge.last = true;
        self.graph.nodes.push((first as u32, count));
        self.graph.nodes.len() as u32 - 1
    }

    /// Where a clause may end, a new one comes before a longer body, so base cases come first.
    fn steps(&mut self, number: usize) -> Rc<[Step]> {
        if let Some(steps) = self.steps.get(&number) {
            return steps.clone();
        }
        let (grammar, state) = (self.grammar, &self.states[number]);
        let mut moves = Vec::new();
        if grammar.repeats() && grammar.is_complete(state) {
            moves = grammar.moves(&self.states[0]);
        }
        moves.extend(grammar.moves(state));
        let number_move = |Move { letters, next }| Step {
            length: self.metric.length(&self.graph.symbols[letters.start as usize]),
            owed: match self.metric.measure {
                Measure::Symbols => grammar.symbols_owed(&next),
                Measure::Literals => 0,
            },
            next: self.states.insert_full(next).0,
            letters,
        };
        let steps: Rc<[Step]> = moves.into_iter().map(number_move).collect();
        self.steps.insert(number, steps.clone());
        steps
    }
}
