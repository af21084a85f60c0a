//! A task in Popper's layout: `bias.pl`, `bk.pl` and `exs.pl`.

use std::path::Path;

use super::reading::{Kind, Reading};
use crate::source::Source;
use crate::{Diagnostic, Severity, popper};

impl Reading {
    /// Reads the three files of a Popper folder and no others, as Popper does, if `folder` is one.
    pub(super) fn popper_folder(&mut self, folder: &Path) -> Option<Result<(), Diagnostic>> {
        let files =
            [("bias.pl", Kind::Mixed), ("bk.pl", Kind::Background), ("exs.pl", Kind::Mixed)];
        let files = files.map(|(name, kind)| (folder.join(name), kind));
        let is_bias = |path| Source::file(path, self.encoding).is_ok_and(|s| popper::is_bias(&s));
        let is_popper = files.iter().all(|(path, _)| path.is_file()) && is_bias(&files[0].0);
        is_popper.then(|| files.iter().try_for_each(|(path, kind)| self.file(path, *kind)))
    }

    pub(super) fn popper_bias(&mut self, source: &Source) -> Result<(), Diagnostic> {
        self.files.extend(source.path().map(Path::to_owned));
        let file = popper::read(source)?;
        for diagnostic in file.diagnostics {
            match diagnostic.severity {
                Severity::Error => self.report(Err(diagnostic)),
                _ => self.warnings.push(diagnostic),
            }
        }
        for (name, value, place) in file.settings {
            let set = self.declared.settings.set(&name, &value);
            self.report(set.map_err(|error| error.at(place)));
        }
        self.declared.bias.popper = Some(file.bias);
        Ok(())
    }
}
