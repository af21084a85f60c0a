//! What the graph of programs needs to know about a language of clauses.

use std::hash::Hash;
use std::ops::Range;

/// A deterministic automaton whose words are the clauses of a language. No two moves from a state
/// share a letter, which is why each program is listed once.
pub(crate) trait Grammar {
    /// All that matters about the part of a clause written so far.
    type State: Clone + Eq + Hash;

    /// The state before the head.
    fn start(&self) -> Self::State;

    /// Whether the clause may end here.
    fn is_complete(&self, state: &Self::State) -> bool;

    /// Whether a program may have more than one clause.
    fn repeats(&self) -> bool {
        true
    }

    /// A lower bound on the symbols that the clause still needs.
    fn symbols_owed(&self, state: &Self::State) -> usize;

    /// The letters that may come next, in listing order.
    fn moves(&self, state: &Self::State) -> Vec<Move<Self::State>>;
}

/// Letters that add the same length and lead to the same state.
pub(crate) struct Move<State> {
    pub letters: Range<u32>,
    pub next: State,
}
