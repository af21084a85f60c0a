//! A clause under construction.

use super::{Head, Kind, Literal, MAX_VARS, VarSet, Vocabulary};

/// What is known of the variables after some prefix of the body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stage {
    pub vars: u8,
    length: u32,
    pub bound: VarSet,
    /// The variables in at least one, two and three body literals. Those of the head start ahead,
    /// so that a variable is open exactly while it is not in `twice`.
    once: VarSet,
    twice: VarSet,
    thrice: VarSet,
    /// The variables first bound by a sensitive literal.
    pub owned: VarSet,
    /// The variables that a chain of literals links to the head.
    linked: VarSet,
    floated: bool,
}

/// A head with a body that grows and shrinks at its end.
#[derive(Clone, Debug)]
pub struct Draft<'a> {
    pub(super) vocabulary: &'a Vocabulary,
    pub(super) head: &'a Head,
    pub(super) body: Vec<Literal>,
    /// `stages[i]` holds before `body[i]`.
    pub(super) stages: Vec<Stage>,
    kinds: [Kind; MAX_VARS],
    widest: u32,
    /// Whether the body may use a sensitive relation.
    pub(super) has_sensitive: bool,
}

impl<'a> Draft<'a> {
    /// The head with an empty body.
    pub fn new(vocabulary: &'a Vocabulary, head: &'a Head) -> Draft<'a> {
        let mut kinds = [0; MAX_VARS];
        kinds[..head.kinds.len()].copy_from_slice(&head.kinds);
        let optional = head.vars() & !head.required;
        let start = Stage {
            vars: head.kinds.len() as u8,
            length: 1,
            bound: head.inputs,
            once: head.vars(),
            twice: optional,
            thrice: optional,
            owned: 0,
            linked: head.vars(),
            floated: false,
        };
        let arities = head.relations.iter().map(|&r| vocabulary.shapes[r].kinds.len() as u32);
        let widest = arities.max().unwrap_or(0).max(1);
        let has_sensitive = head.relations.iter().any(|&r| vocabulary.shapes[r].sensitive);
        let (body, stages) = (Vec::new(), vec![start]);
        Draft { vocabulary, head, body, stages, kinds, widest, has_sensitive }
    }

    /// The head with this body, whose variables are numbered by first appearance.
    pub fn with_body(vocabulary: &'a Vocabulary, head: &'a Head, body: &[Literal]) -> Draft<'a> {
        let mut draft = Draft::new(vocabulary, head);
        body.iter().for_each(|literal| draft.push(*literal));
        draft
    }

    #[inline]
    pub(super) fn stage(&self) -> &Stage {
        &self.stages[self.body.len()]
    }

    /// The body so far.
    #[inline]
    pub fn body(&self) -> &[Literal] {
        &self.body
    }

    /// The summed cost of its literals, the head counting as 1.
    #[inline]
    pub fn length(&self) -> usize {
        self.stage().length as usize
    }

    /// How many more literals the body may have.
    #[inline]
    pub fn room(&self) -> usize {
        self.vocabulary.limits.max_body.saturating_sub(self.body.len())
    }

    /// What a literal adds to the length.
    #[inline]
    pub fn cost_of(&self, literal: &Literal) -> usize {
        self.vocabulary.shapes[literal.relation()].cost
    }

    /// The type of each variable so far.
    #[inline]
    pub fn kinds(&self) -> &[Kind] {
        &self.kinds[..self.stage().vars as usize]
    }

    /// Every variable so far.
    #[inline]
    pub fn vars(&self) -> VarSet {
        ((1u64 << self.stage().vars) - 1) as VarSet
    }

    /// The variables that may fill an input place.
    #[inline]
    pub fn bound(&self) -> VarSet {
        self.stage().bound
    }

    /// Adds a literal, whose new variables must take the next free numbers.
    pub fn push(&mut self, literal: Literal) {
        let shape = &self.vocabulary.shapes[literal.relation()];
        let (mut next, vars) = (*self.stage(), literal.vars());
        for (&var, &kind) in literal.args().iter().zip(&shape.kinds) {
            if var == next.vars {
                self.kinds[var as usize] = kind;
                next.vars += 1;
                if self.vocabulary.limits.singletons {
                    next.once |= 1 << var;
                }
            }
        }
        next.length += shape.cost as u32;
        next.thrice |= next.twice & vars;
        next.twice |= next.once & vars;
        next.once |= vars;
        if shape.sensitive {
            next.owned |= vars & !next.bound;
        }
        next.bound |= vars;
        self.body.push(literal);
        next.floated |= vars != 0 && vars & next.linked == 0;
        if next.floated {
            while let Some(bridge) = self
                .body
                .iter()
                .find(|l| l.vars() & next.linked != 0 && l.vars() & !next.linked != 0)
            {
                next.linked |= bridge.vars();
            }
        } else {
            next.linked |= vars;
        }
        self.stages.push(next);
    }

    /// Removes the last literal.
    pub fn pop(&mut self) {
        self.body.pop();
        self.stages.pop();
    }

    /// The variables that must occur in one more literal.
    #[inline]
    pub fn open(&self) -> VarSet {
        self.stage().once & !self.stage().twice
    }

    /// The variables that nothing links to the head yet. A head with no variables needs no link.
    #[inline]
    fn adrift(&self) -> VarSet {
        if self.head.kinds.is_empty() { 0 } else { self.stage().once & !self.stage().linked }
    }

    /// Whether the clause keeps the rules on its variables without this literal of its body, which
    /// binds none of them first. If so, the same holds of every extension.
    #[inline]
    pub fn can_spare(&self, literal: &Literal) -> bool {
        literal.vars() & !self.stage().thrice == 0 && !self.stage().floated
    }

    /// The fewest literals that could make this a clause of the language, or more than any length if
    /// the body has no room for them.
    #[inline]
    pub fn owed(&self) -> usize {
        let unfinished = usize::from(self.is_lacking() || self.adrift() != 0);
        let owed = (self.open().count_ones().div_ceil(self.widest) as usize).max(unfinished);
        let fits = self.body.len() + owed <= self.vocabulary.limits.max_body;
        if fits { owed } else { u32::MAX as usize }
    }

    /// Whether it still needs a body, or a variable of some type.
    #[inline]
    fn is_lacking(&self) -> bool {
        let limits = &self.vocabulary.limits;
        self.body.is_empty() && !limits.facts
            || limits.unique.iter().any(|kind| !self.kinds().contains(kind))
    }

    /// Whether adding this literal may do more for the clause's form than close open variables:
    /// give it a body, a variable that it must have or a link to the head, or bind a head's output.
    #[inline]
    pub fn may_need(&self, literal: &Literal) -> bool {
        literal.vars() & (self.adrift() | self.head.vars() & !self.bound()) != 0
            || self.is_lacking()
    }

    /// Whether this is a clause of the language as it stands.
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.owed() == 0
    }

    /// Whether the body calls a predicate that is being learned.
    pub fn calls_learned(&self) -> bool {
        self.body.iter().any(|literal| self.vocabulary.shapes[literal.relation()].learned)
    }

    /// An order in which the body can run, taking at each point the literal to which `cost` gives
    /// least, given the variables bound so far. Ties keep the present order.
    pub fn ordered_by<C: Ord>(&self, cost: impl Fn(&Literal, VarSet) -> C) -> Vec<Literal> {
        let mut left: Vec<usize> = (0..self.body.len()).collect();
        let (mut order, mut bound) = (Vec::with_capacity(left.len()), self.head.inputs);
        while !left.is_empty() {
            let ready = (0..left.len()).filter(|&i| self.is_ready(left[i], bound));
            let best = ready.min_by_key(|&i| cost(&self.body[left[i]], bound)).unwrap_or(0);
            let literal = self.body[left.remove(best)];
            bound |= literal.vars();
            order.push(literal);
        }
        order
    }

    /// Whether `body[index]` could run when only `bound` is, with no change in meaning.
    #[inline]
    pub(super) fn is_ready(&self, index: usize, bound: VarSet) -> bool {
        self.could_run(&self.body[index], self.stages[index].bound, bound)
    }

    /// Whether a literal that stands where `usual` is bound could run where only `bound` is.
    #[inline]
    pub(super) fn could_run(&self, literal: &Literal, usual: VarSet, bound: VarSet) -> bool {
        let (shape, vars) = (&self.vocabulary.shapes[literal.relation()], literal.vars());
        if shape.sensitive {
            return vars & bound == vars & usual;
        }
        vars & !bound & self.stage().owned == 0
            && (vars & bound != 0 || vars == 0 || shape.floats)
            && shape.inputs & !literal.places_of(bound) == 0
    }
}
