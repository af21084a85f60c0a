//! Settings that a learner which found nothing tries, so that it can advise them.

use std::fmt;

use ulearn_task::{Diagnostic, Mention, Settings};

/// Names and values as a user would give them, so that what is advised is just what was tried.
#[derive(Clone, Debug, Default)]
pub struct Suggestion(pub Vec<(&'static str, String)>);

impl Suggestion {
    /// The same, and one more setting.
    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.0.push((name, value.to_string()));
        self
    }

    /// `settings` with these values, unless one is out of range.
    pub fn applied_to(&self, settings: &Settings) -> Result<Settings, Diagnostic> {
        let mut settings = settings.clone();
        self.0.iter().try_for_each(|(name, value)| settings.set(name, value))?;
        Ok(settings)
    }
}

impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let each = self.0.iter().map(|(name, value)| Mention::set(name, value));
        f.write_str(&each.collect::<Vec<_>>().join(" "))
    }
}
