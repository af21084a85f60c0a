//! A place in a listing, which holds one program at a time.

use std::sync::Arc;

use dashu_int::ops::DivRem;

use crate::graph::Graph;
use crate::{Count, Spelling};

/// Lists programs in order, as an odometer does: most steps change only the last symbol.
#[derive(Clone, Debug)]
pub struct Cursor {
    graph: Arc<Graph>,
    /// The current path: an edge, and the letter chosen on it, for each symbol.
    edges: Vec<u32>,
    letters: Vec<u32>,
    started: bool,
    left: u128,
}

impl Cursor {
    /// A cursor over the `left` paths from `root` that begin with the one of this rank.
    pub(crate) fn new(graph: Arc<Graph>, root: u32, mut rank: Count, left: u128) -> Cursor {
        let (mut edges, mut letters, mut node) = (Vec::new(), Vec::new(), root);
        while left > 0 && node != Graph::END {
            for number in graph.first_edge(node).. {
                let edge = &graph.edges[number as usize];
                let each = graph.count(edge.next);
                let paths = each * edge.letters.len();
                if rank < paths {
                    let (offset, rest) = rank.div_rem(each);
                    let offset = u32::try_from(offset).expect("less than the edge's letters");
                    edges.push(number);
                    letters.push(edge.letters.start + offset);
                    (rank, node) = (rest, edge.next);
                    break;
                }
                rank -= paths;
            }
        }
        Cursor { graph, edges, letters, started: false, left }
    }

    /// Moves to the next program, if there is one.
    #[inline]
    pub fn advance(&mut self) -> Option<Spelling<'_>> {
        self.left = self.left.checked_sub(1)?;
        if std::mem::replace(&mut self.started, true) {
            self.turn();
        }
        Some(Spelling { symbols: &self.graph.symbols, letters: &self.letters })
    }

    #[inline]
    fn turn(&mut self) {
        let graph = &*self.graph;
        let mut at = self.letters.len() - 1;
        let mut node = loop {
            let edge = &graph.edges[self.edges[at] as usize];
            if self.letters[at] + 1 < edge.letters.end {
                self.letters[at] += 1;
                break edge.next;
            }
            if !edge.last {
                self.edges[at] += 1;
                let edge = &graph.edges[self.edges[at] as usize];
                self.letters[at] = edge.letters.start;
                break edge.next;
            }
            at -= 1;
        };
        self.edges.truncate(at + 1);
        self.letters.truncate(at + 1);
        while node != Graph::END {
            let number = graph.first_edge(node);
            let edge = &graph.edges[number as usize];
            self.edges.push(number);
            self.letters.push(edge.letters.start);
            node = edge.next;
        }
    }
}
