//! Settings given in files or as overrides, in any dialect.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use ulearn_syntax::Term;

use super::directive::items;
use super::include::file_name;
use super::inputs::resolve;
use super::reading::Reading;
use crate::dialect::show;
use crate::settings::foreign;
use crate::{Diagnostic, Location, Recall, Setting, Settings};

/// A file of examples that a setting names.
pub(super) struct NamedFile {
    pub path: PathBuf,
    pub positive: bool,
    pub for_testing: bool,
    pub place: Option<Location>,
}

impl NamedFile {
    /// Whether it stands in for a stem's own file of examples with this label.
    pub fn replaces(&self, positive: bool) -> bool {
        !self.for_testing && self.positive == positive
    }
}

/// The value of a sum or product of numbers, such as `2 + 1`.
fn arithmetic(term: &Term) -> Option<f64> {
    let mut values: Vec<f64> = Vec::new();
    for part in term.subterms().collect::<Vec<_>>().into_iter().rev() {
        let value = match (part, part.parts()) {
            (Term::Int(int), _) => *int as f64,
            (Term::Float(float), _) => *float,
            (_, Some(("+", [_, _]))) => values.pop()? + values.pop()?,
            (_, Some(("-", [_, _]))) => values.pop()? - values.pop()?,
            (_, Some(("*", [_, _]))) => values.pop()? * values.pop()?,
            (_, Some(("/", [_, _]))) => values.pop()? / values.pop()?,
            (_, Some(("^" | "**", [_, _]))) => values.pop()?.powf(values.pop()?),
            _ => return None,
        };
        values.push(value);
    }
    values.pop()
}

/// A value as it would be typed after `--set`.
fn value_text(value: &Term) -> String {
    match (value, arithmetic(value)) {
        (Term::Atom(name), _) => name.as_str().to_owned(),
        (Term::Str(text), _) => text.to_string(),
        (Term::Float(_) | Term::Compound(_), Some(number)) => number.to_string(),
        _ => show(value),
    }
}

impl Reading {
    /// Acts on `set/1,2`, `aleph_set/2`, `noset/1` or `unset/1`.
    pub(super) fn set_directive(
        &mut self,
        directive: &str,
        args: &[Term],
        place: &Location,
    ) -> Result<(), Diagnostic> {
        let Term::Atom(name) = &args[0] else {
            return Err(Diagnostic::error("the name of a setting begins with a small letter"));
        };
        let name = name.as_str();
        let values = match (directive, args.get(1)) {
            (_, Some(files)) if is_file_setting(name) => {
                items(files).into_iter().map(file_name).collect::<Result<_, _>>()?
            }
            (_, Some(value)) => vec![value_text(value)],
            ("set", None) => vec!["true".to_owned()],
            (_, None) => {
                let default = Settings::default().iter().find(|(ours, _)| *ours == name);
                vec![default.map_or("false".to_owned(), |(_, value)| value.to_string())]
            }
        };
        for value in values {
            match self.set(name, &value, Some(place)) {
                Err(unknown) if !foreign::is_known(name) => {
                    let warning =
                        Diagnostic::warning(format!("{}, so it is ignored", unknown.message));
                    self.warnings.push(warning.at(place.clone()).help(unknown.help));
                }
                done => done?,
            }
        }
        Ok(())
    }

    pub(super) fn set(
        &mut self,
        name: &str,
        value: &str,
        place: Option<&Location>,
    ) -> Result<(), Diagnostic> {
        let stated = foreign::own_name(name).map(|ours| (ours, place.cloned()));
        self.declared.bias.stated.extend(stated);
        if is_file_setting(name) {
            self.named_files.push(NamedFile {
                path: resolve(self.folder_here(), value)
                    .unwrap_or_else(|_| self.folder_here().join(value)),
                positive: name.ends_with("pos"),
                for_testing: name.starts_with("test"),
                place: place.cloned(),
            });
        } else if name == "star_default_recall" {
            let limit = value.parse::<NonZeroUsize>().map_err(|_| {
                Diagnostic::error(format!("`{name}` cannot be `{value}`"))
                    .help("it takes a whole number from 1 up".to_owned())
            })?;
            self.declared.star_recall = Some(Recall::AtMost(limit));
        } else if name == "noise"
            && value.parse().is_ok_and(|share: f64| 0.0 < share && share < 1.0)
        {
            let feature =
                "`noise` as a share of the cover; here it is a count, and `minacc` a share";
            self.declared.lacks(feature, &format!("{name}={value}"), place);
        } else if let Some(feature) = self.declared.settings.set_foreign(name, value)? {
            let asked = Setting::named(name).map_or(name.to_owned(), |_| format!("{name}={value}"));
            self.declared.lacks(feature, &asked, place);
        }
        Ok(())
    }
}

fn is_file_setting(name: &str) -> bool {
    matches!(name, "train_pos" | "train_neg" | "test_pos" | "test_neg")
}
