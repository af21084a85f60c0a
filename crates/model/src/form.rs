//! The kinds of model.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What kind of program a model is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// Rules in order, which may have negated parts and exceptions.
    Rules,
    /// Conditions that are each worth some points.
    Scorecard,
    /// One decision tree.
    Tree,
    /// Many small trees, whose points add up.
    Boosted,
}

impl Form {
    /// Those among which validation chooses, the quickest to fit first.
    pub const READABLE: [Form; 3] = [Form::Tree, Form::Scorecard, Form::Rules];
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}
