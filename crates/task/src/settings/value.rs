//! The types that settings have: how each is read from text and shown.

use std::fmt;

use ulearn_resolver::Bound;
use ulearn_syntax::{Operators, Term, read_term};

/// A setting's value, whatever its type.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum SettingValue {
    /// An optional setting that has no value, or a limit that is lifted.
    Unset,
    /// `true` or `false`.
    Flag(bool),
    /// A whole number.
    Count(u64),
    /// A finite number.
    Number(f64),
    /// One of a few names, a bound or a list.
    Text(String),
}

impl fmt::Display for SettingValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SettingValue::Unset => f.write_str("none"),
            SettingValue::Flag(flag) => flag.fmt(f),
            SettingValue::Count(count) => count.fmt(f),
            SettingValue::Number(number) => number.fmt(f),
            SettingValue::Text(text) => text.fmt(f),
        }
    }
}

/// The numbers that a setting allows, both ends included.
#[derive(Clone, Copy, Debug)]
pub(super) struct Range(pub f64, pub f64);

pub(super) const ANY: Range = Range(f64::NEG_INFINITY, f64::INFINITY);
pub(super) const FROM_ZERO: Range = Range(0.0, f64::INFINITY);
pub(super) const FROM_ONE: Range = Range(1.0, f64::INFINITY);
pub(super) const FRACTION: Range = Range(0.0, 1.0);

impl Range {
    fn holds(self, number: f64) -> bool {
        number.is_finite() && (self.0..=self.1).contains(&number)
    }

    fn describe(self, noun: &str) -> String {
        match (self.0.is_finite(), self.1.is_finite()) {
            (true, true) => format!("{noun} from {} to {}", self.0, self.1),
            (true, false) => format!("{noun} from {} up", self.0),
            _ => noun.to_owned(),
        }
    }
}

/// A type that a setting can have.
pub(super) trait Kind: Sized {
    fn parse(text: &str, range: Range) -> Option<Self>;
    /// What `parse` accepts, as a noun phrase.
    fn expected(range: Range) -> String;
    fn value(&self) -> SettingValue;
}

macro_rules! counts {
    ($($type:ty),*) => {$(
        impl Kind for $type {
            /// `inf` is the largest count, so that it lifts a limit as it does in Aleph.
            fn parse(text: &str, range: Range) -> Option<Self> {
                let count = if text == "inf" { Self::MAX } else { text.parse().ok()? };
                range.holds(count as f64).then_some(count)
            }

            fn expected(range: Range) -> String {
                range.describe("a whole number")
            }

            fn value(&self) -> SettingValue {
                SettingValue::Count(*self as u64)
            }
        }
    )*};
}

counts!(usize, u64);

impl Kind for f64 {
    fn parse(text: &str, range: Range) -> Option<Self> {
        text.parse().ok().filter(|number| range.holds(*number))
    }

    fn expected(range: Range) -> String {
        range.describe("a number")
    }

    fn value(&self) -> SettingValue {
        SettingValue::Number(*self)
    }
}

impl Kind for bool {
    fn parse(text: &str, _: Range) -> Option<Self> {
        text.parse().ok()
    }

    fn expected(_: Range) -> String {
        "`true` or `false`".to_owned()
    }

    fn value(&self) -> SettingValue {
        SettingValue::Flag(*self)
    }
}

impl Kind for Bound {
    fn parse(text: &str, _: Range) -> Option<Self> {
        text.parse().ok()
    }

    fn expected(_: Range) -> String {
        "`C*n^K`, `C*n` or `C`, with C below 2^64 and K below 64".to_owned()
    }

    fn value(&self) -> SettingValue {
        SettingValue::Text(self.to_string())
    }
}

impl Kind for Vec<Term> {
    fn parse(text: &str, _: Range) -> Option<Self> {
        let list = read_term(text, Operators::standard()).ok()?.term;
        let items = indexmap::IndexSet::<&Term>::from_iter(list.list_items()?);
        (items.len() > 1 && list.is_ground()).then(|| items.into_iter().cloned().collect())
    }

    fn expected(_: Range) -> String {
        "a list of two or more constants".to_owned()
    }

    fn value(&self) -> SettingValue {
        SettingValue::Text(Term::list(self.iter().cloned()).to_string())
    }
}

impl<T: Kind> Kind for Option<T> {
    fn parse(text: &str, range: Range) -> Option<Self> {
        match text {
            "none" | "inf" | "-inf" => Some(None),
            _ => T::parse(text, range).map(Some),
        }
    }

    fn expected(range: Range) -> String {
        format!("{}, or `none`", T::expected(range))
    }

    fn value(&self) -> SettingValue {
        self.as_ref().map_or(SettingValue::Unset, T::value)
    }
}

/// Defines an enum whose variants are chosen by name in a setting.
macro_rules! choice {
    ($(#[$doc:meta])* $type:ident { $($(#[$about:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type {
            $($(#[$about])* $variant,)*
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self { $(Self::$variant => $name,)* })
            }
        }

        impl Kind for $type {
            fn parse(text: &str, _: Range) -> Option<Self> {
                match text {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            fn expected(_: Range) -> String {
                format!("one of `{}`", [$($name),*].join("`, `"))
            }

            fn value(&self) -> SettingValue {
                SettingValue::Text(self.to_string())
            }
        }
    };
}

pub(super) use choice;
