//! The off switch of each pruning rule.

/// A way in which the search saves work. None changes the length of what is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// Renamings and reorderings of a clause are skipped.
    Symmetry,
    /// A clause that covers no positive is not specialised.
    NoPositives,
    /// A clause that covers no negative is not specialised.
    NoNegatives,
    /// A test that rejects nothing, or no negative, is not added.
    Implied,
    /// A test is not added if it makes an earlier one needless.
    Superseded,
    /// A literal that rejects no negative is added only if its new variables get used.
    Idle,
    /// A new variable that always equals an old one is used only together with it.
    Twins,
    /// Of two literals that give the same bindings, one is tried.
    Duplicates,
    /// A clause is dropped if all the tests left to it would not rid it of the negatives.
    Inseparable,
    /// A positive is given up if it looks like a negative in every variable that later literals can use.
    Indistinct,
    /// A clause is dropped if known clauses cover its positives in no more literals.
    Dominance,
    /// A clause is dropped if the positives that it misses would make the program too long.
    Remainder,
    /// All the solutions of a body are held where they are few, and not just one for each example.
    Bindings,
    /// The search runs on a sample of the examples, which grows until its answer fits them all.
    Sampling,
    /// A recursive program that misses positives is not specialised.
    Incomplete,
    /// A recursive program that covers negatives gets no more clauses.
    Inconsistent,
    /// Recursive programs are screened by tabled evaluation before the resolver runs them.
    Tabling,
    /// A recursion that runs away is ruled out from its base cases, before it gets the whole bound.
    Backwards,
    /// A brief pass is not divided into branches for threads to share.
    Undivided,
}

impl Rule {
    /// Every rule.
    pub const ALL: [Rule; 19] = [
        Rule::Symmetry,
        Rule::NoPositives,
        Rule::NoNegatives,
        Rule::Implied,
        Rule::Superseded,
        Rule::Idle,
        Rule::Twins,
        Rule::Duplicates,
        Rule::Inseparable,
        Rule::Indistinct,
        Rule::Dominance,
        Rule::Remainder,
        Rule::Bindings,
        Rule::Sampling,
        Rule::Incomplete,
        Rule::Inconsistent,
        Rule::Tabling,
        Rule::Backwards,
        Rule::Undivided,
    ];
}

/// The rules in force: by default, all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pruning {
    off: u32,
}

impl Pruning {
    /// The same, with `rule` switched off.
    pub fn without(self, rule: Rule) -> Pruning {
        Pruning { off: self.off | 1 << rule as u32 }
    }

    #[inline]
    pub(super) fn has(self, rule: Rule) -> bool {
        self.off >> rule as u32 & 1 == 0
    }
}
