//! How well covering is going, so that it can be given up early when it is only memorising.

use super::run::Run;

/// What the theory so far has cost, for the positives that have been dealt with.
#[derive(Clone, Copy, Debug, Default)]
pub struct Account {
    /// The literals of the learned clauses.
    pub literals: usize,
    /// The seeds that gave no clause.
    pub failed: usize,
    /// The clauses that are no shorter than a list of the positives that they add.
    pub memorised: usize,
    /// The positives that are covered or have failed.
    pub done: usize,
    /// Whether covering was given up with seeds left to try.
    pub abandoned: bool,
}

impl Account {
    /// The seeds that taught nothing general.
    pub fn poor(&self) -> usize {
        self.failed + self.memorised
    }

    /// The literals, and one for each positive that is left uncovered.
    pub fn cost(&self) -> usize {
        self.literals + self.failed
    }
}

/// When covering is given up.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// Not before this many seeds have been poor.
    pub poor: usize,
    /// Nor while the cost for each positive is within this.
    pub pace: f64,
    /// How often an example occurs, on average. Copies make no clause more general.
    pub copies: f64,
}

impl Patience {
    /// Every seed is tried.
    pub const ENDLESS: Patience = Patience { poor: usize::MAX, pace: 0.0, copies: 1.0 };

    /// Whether covering should be given up.
    pub fn is_spent(&self, account: &Account) -> bool {
        account.poor() >= self.poor && account.cost() as f64 > self.pace * account.done as f64
    }
}

impl Run<'_> {
    /// The account, when this many uncovered positives are yet to be tried.
    pub(super) fn account(&self, untried: usize) -> Account {
        let is_memorised = |rule: &&super::Found| {
            rule.counts.positives as f64 <= rule.clause.length() as f64 * self.patience.copies
        };
        Account {
            literals: self.rules.iter().map(|rule| rule.clause.length()).sum(),
            failed: self.remaining.positives.len() - untried,
            memorised: self.rules.iter().filter(is_memorised).count(),
            done: self.training.positives.len() - untried,
            abandoned: untried > 0,
        }
    }
}
