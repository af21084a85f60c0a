//! The clauses that a search holds: those that it has refined, and those that are waiting.

use smallvec::SmallVec;
use ulearn_coverage::saturation::BottomLiteral;
use ulearn_coverage::{Body, Counts, Cover, Literal, PartId};
use ulearn_syntax::Var;
use ulearn_task::Diagnostic;

use super::judge::Merit;
use super::search::Found;

/// A literal of the bottom clause that may be added to a node.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub literal: u32,
    /// The part that it would end, if that is known.
    pub part: Option<PartId>,
    /// No clause that it is added to keeps more positives than this.
    pub keeps: u32,
    /// While its part stays the same, it rules out at most this many negatives.
    pub rules_out: u32,
}

impl Choice {
    pub fn new(literal: u32) -> Self {
        Choice { literal, part: None, keeps: u32::MAX, rules_out: u32::MAX }
    }
}

/// A literal in a clause.
#[derive(Clone)]
pub(super) struct Step {
    pub literal: u32,
    /// The literal with the constants that the search chose for it, if it chose any.
    pub instance: Option<Box<Literal>>,
}

/// A clause that is being refined, or has been.
#[derive(Clone, Default)]
pub(super) struct Node {
    pub steps: SmallVec<[Step; 4]>,
    pub body: Body,
    pub cover: Cover,
    /// The variables that may be used as inputs.
    pub produced: SmallVec<[Var; 12]>,
    /// Whether its refinements must be proved whole, by the resolver.
    pub whole: bool,
    /// The literals that its children may still add.
    pub choices: Vec<Choice>,
}

impl Node {
    #[inline]
    pub fn can_call(&self, literal: &BottomLiteral) -> bool {
        literal.inputs.iter().all(|input| self.produced.contains(input))
    }
}

/// A clause that is waiting to be refined.
pub(super) struct Open {
    /// Where its later siblings start in the parent's choices.
    pub later: u32,
    /// What the prior charges for it beyond its length.
    pub surcharge: u32,
    pub length: usize,
    pub counts: Counts,
    pub score: f64,
    pub step: Step,
    pub tested: Tested,
}

/// How an open clause's cover was found, and so how to get it back.
pub(super) enum Tested {
    Part(PartId),
    Whole(Box<Cover>),
}

/// What the children of one node must reach.
#[derive(Clone, Copy)]
pub(super) struct Bar {
    pub best: Option<Merit>,
    /// The children's length.
    pub length: usize,
    /// What the prior charges for their parent beyond its length. None of them costs less.
    pub surcharge: u32,
    /// The fewest positives with which a child could be the best.
    pub to_win: usize,
    /// The fewest with which a refinement of it could.
    pub to_go_on: usize,
    /// Whether their thresholds are chosen from all the examples, or are the seed's own values.
    pub sweeps: bool,
}

impl Open {
    #[inline]
    pub fn cost(&self) -> usize {
        self.length + self.surcharge as usize
    }
}

impl Bar {
    /// The cost of the child that adds this literal.
    #[inline]
    pub fn cost_with(&self, added: &BottomLiteral) -> usize {
        self.length + (self.surcharge + added.surcharge) as usize
    }
}

/// A node, and what came of trying its children. Most nodes have no child worth refining, so one
/// of these is used again and again.
#[derive(Default)]
pub(super) struct Expansion {
    pub node: Node,
    /// The literals to try.
    pub choices: Vec<Choice>,
    /// The children worth refining.
    pub open: Vec<Open>,
    /// Each child that beat all before it, with its number among those tried, counting from one.
    pub improvements: Vec<(u64, Found)>,
    pub tried: u64,
    /// What went wrong in a lazy call that gave no constants.
    pub fault: Option<Diagnostic>,
    /// The bar that was last worked out, which most nodes share with the one before.
    pub bar: Option<Bar>,
}

/// What is kept of an [`Expansion`].
pub(super) struct Family {
    pub node: Node,
    pub open: Vec<Open>,
    pub improvements: Vec<(u64, Found)>,
    pub fault: Option<Diagnostic>,
}

impl Expansion {
    /// Takes out what is worth keeping, if anything is.
    #[inline]
    pub fn family(&mut self) -> Option<Box<Family>> {
        let is_barren =
            self.open.is_empty() && self.improvements.is_empty() && self.fault.is_none();
        (!is_barren).then(|| {
            let mut open = Vec::with_capacity(self.open.len());
            open.append(&mut self.open);
            let improvements = std::mem::take(&mut self.improvements);
            Box::new(Family {
                node: self.node.clone(),
                open,
                improvements,
                fault: self.fault.take(),
            })
        })
    }
}

/// How the search stood before a batch, which is all that the batch's nodes know of it.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    pub best: Option<Merit>,
    pub sweeps: bool,
}
