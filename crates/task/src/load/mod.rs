//! From files in any dialect to one [`Task`].

mod declare;
mod directive;
mod favour;
mod finish;
mod include;
mod inputs;
mod output;
mod popper;
mod reading;
mod set;

use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use ulearn_syntax::Cancel;

pub(crate) use directive::is_declaration;
pub(crate) use reading::Reading;

use crate::{Diagnostic, Diagnostics, Task};

#[derive(Clone, Debug)]
enum Input {
    Path(PathBuf),
    Text { name: String, text: String },
}

/// Gathers the parts of a task, then reads them.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    inputs: Vec<Input>,
    /// Files of examples that replace the task's own, each with its label.
    listed: Vec<(PathBuf, bool)>,
    overrides: Vec<(String, String)>,
    encoding: Option<String>,
    cancel: Cancel,
}

impl Loader {
    /// A loader with nothing to read yet.
    pub fn new() -> Self {
        Loader::default()
    }

    /// Adds a Prolog file, a folder that holds a task, or an Aleph stem.
    pub fn path(mut self, path: impl AsRef<Path>) -> Self {
        self.inputs.push(Input::Path(path.as_ref().to_owned()));
        self
    }

    /// Adds text, to be read as a file of that name would be.
    pub fn text(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.inputs.push(Input::Text { name: name.into(), text: text.into() });
        self
    }

    /// Adds a file of positive examples. Such files replace all of the task's own examples.
    pub fn pos(mut self, path: impl AsRef<Path>) -> Self {
        self.listed.push((path.as_ref().to_owned(), true));
        self
    }

    /// Adds a file of negative examples. Such files replace all of the task's own examples.
    pub fn neg(mut self, path: impl AsRef<Path>) -> Self {
        self.listed.push((path.as_ref().to_owned(), false));
        self
    }

    /// Overrides a setting, whatever the files say.
    pub fn set(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.overrides.push((name.into(), value.into()));
        self
    }

    /// Names the encoding of files that have no byte-order mark. The default is UTF-8.
    pub fn encoding(mut self, label: impl Into<String>) -> Self {
        self.encoding = Some(label.into());
        self
    }

    /// Makes loading stop, with an error, when `cancel` is requested.
    pub fn cancel(mut self, cancel: Cancel) -> Self {
        self.cancel = cancel;
        self
    }

    /// Reads everything. If any part has an error there is no task, and all errors are given.
    pub fn load(&self) -> Result<Task, Diagnostics> {
        let encoding = match &self.encoding {
            None => UTF_8,
            Some(label) => {
                Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                    let help =
                        "some that exist are utf-8, utf-16le, latin1, windows-1250 and shift_jis";
                    Diagnostic::error(format!("there is no encoding `{label}`"))
                        .help(help.to_owned())
                })?
            }
        };
        let mut reading = Reading::new(encoding, self.cancel.clone());
        reading.inputs(self)?;
        // Progol's examples look like background until their head mode is known.
        if let Some(targets) = reading.misread_targets() {
            reading = Reading::new(encoding, self.cancel.clone());
            reading.expect_progol(targets);
            reading.inputs(self)?;
        }
        reading.finish(self)
    }
}
