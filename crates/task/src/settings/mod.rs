//! Settings: their values, and setting them by name.

pub(crate) mod foreign;
mod manual;
mod table;
mod value;

pub use table::*;
pub use value::SettingValue;

use crate::Diagnostic;
use crate::suggest::nearest;

/// A learner, or a part of one, that reads settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadBy {
    /// Greedy covering, in its search.
    Covering,
    /// Greedy covering, in accepting and ranking a clause.
    Judge,
    /// The search for a shortest program.
    Shortest,
    /// Rules that are chosen as a whole.
    Rules,
    /// Scorecards.
    Scorecard,
    /// Decision trees.
    Tree,
    /// Boosted trees.
    Boosted,
}

impl ReadBy {
    const ALL: &[ReadBy] =
        &[Self::Covering, Self::Shortest, Self::Rules, Self::Scorecard, Self::Tree, Self::Boosted];
}

/// What is known of one setting, whatever its type.
pub struct Setting {
    /// Its name in files and on the command line.
    pub name: &'static str,
    /// The learners on which it has an effect.
    pub read_by: &'static [ReadBy],
    doc: &'static str,
    expected: fn() -> String,
    get: fn(&Settings) -> SettingValue,
    set: fn(&mut Settings, &str) -> Option<()>,
}

impl Setting {
    /// The setting with this name.
    pub fn named(name: &str) -> Option<&'static Setting> {
        Settings::ALL.iter().find(|setting| setting.name == name)
    }

    /// What it means.
    pub fn doc(&self) -> &'static str {
        self.doc.trim()
    }

    /// The values that it takes, as a noun phrase.
    pub fn expected(&self) -> String {
        (self.expected)()
    }
}

/// Defines `Settings` from entries of the form `name: Type = default, range, readers;`.
macro_rules! settings {
    ($($(#[doc = $doc:literal])+ $name:ident: $type:ty = $default:expr, $range:expr, $read_by:expr;)*) => {
        /// The value of every setting.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Settings {
            $($(#[doc = $doc])+ pub $name: $type,)*
        }

        impl Default for Settings {
            fn default() -> Self {
                Settings { $($name: $default,)* }
            }
        }

        impl Settings {
            /// Every setting, in the table's order.
            pub const ALL: &[Setting] = &[$(Setting {
                name: stringify!($name),
                read_by: $read_by,
                doc: concat!($($doc),+),
                expected: || <$type>::expected($range),
                get: |settings| settings.$name.value(),
                set: |settings, text| Kind::parse(text, $range).map(|value| settings.$name = value),
            },)*];
        }
    };
}

use settings;

impl Settings {
    /// Sets one of ulearn's own settings from text.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Diagnostic> {
        let Some(setting) = Setting::named(name) else {
            let names = Settings::ALL.iter().map(|setting| setting.name).chain(foreign::names());
            let help = nearest(name, names).map(|near| format!("did you mean `{near}`?"));
            return Err(Diagnostic::error(format!("there is no setting `{name}`")).help(help));
        };
        (setting.set)(self, value.trim()).ok_or_else(|| {
            Diagnostic::error(format!("`{name}` cannot be `{value}`"))
                .help(format!("it takes {}", setting.expected()))
        })
    }

    /// Each setting's name and value, in the table's order.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, SettingValue)> {
        Settings::ALL.iter().map(|setting| (setting.name, (setting.get)(self)))
    }
}
