//! Which files a path stands for, and what each is by its name.

use std::fs;
use std::path::{Path, PathBuf};

use super::include::is_a_learner;
use super::reading::{Kind, Reading};
use super::{Input, Loader};
use crate::layout::Layout;
use crate::source::Source;
use crate::suggest::nearest;
use crate::{Diagnostic, Severity};

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|e| found.eq_ignore_ascii_case(e)))
}

/// The file that is `stem` with this extension added, in small letters or in capitals.
pub(super) fn sibling(stem: &Path, extension: &str) -> Option<PathBuf> {
    let tries = [extension.to_owned(), extension.to_uppercase()];
    tries.into_iter().map(|it| stem.with_added_extension(it)).find(|it| it.exists() && !it.is_dir())
}

/// What a file that was given by name, or found in a folder, holds.
pub(super) fn kind_by_name(path: &Path) -> Kind {
    let name = path.file_name().unwrap_or_default();
    if has_extension(path, &["f"]) || name.eq_ignore_ascii_case("pos.pl") {
        Kind::Listed { positive: true }
    } else if has_extension(path, &["n"]) || name.eq_ignore_ascii_case("neg.pl") {
        Kind::Listed { positive: false }
    } else {
        Kind::Mixed
    }
}

/// The error for a path that does not exist, with the likeliest neighbour.
pub(super) fn missing(path: &Path) -> Diagnostic {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.flat_map(|entry| entry.file_name().into_string()).collect();
    names.sort();
    let stems = names.iter().filter_map(|name| name.strip_suffix(".b"));
    let wanted = path.file_name().unwrap_or_default().to_string_lossy();
    let near = nearest(&wanted, stems.chain(names.iter().map(String::as_str)));
    Diagnostic::error(format!("cannot read `{}`: there is no such file", path.display()))
        .help(near.map(|near| format!("did you mean `{}`?", path.with_file_name(near).display())))
}

/// The file that `consult(name)` means in a file that lies in `folder`, or else in the working one.
pub(super) fn resolve(folder: &Path, name: &Path) -> Result<PathBuf, Diagnostic> {
    let find = |path: &Path| {
        let exact = || path.is_file().then(|| path.to_owned());
        let other = || ["prolog", "b"].iter().find_map(|extension| sibling(path, extension));
        sibling(path, "pl").or_else(exact).or_else(other)
    };
    let path = folder.join(name);
    find(&path).or_else(|| find(name)).ok_or_else(|| missing(&path))
}

fn training_setting(positive: bool) -> &'static str {
    if positive { "train_pos" } else { "train_neg" }
}

impl Reading {
    /// Reads all that the loader was given.
    pub(super) fn inputs(&mut self, loader: &Loader) {
        self.replaced = !loader.listed.is_empty();
        let listed = loader.listed.iter().flat_map(|(path, _)| path.canonicalize());
        self.seen.extend(listed.map(|path| (path, None)));
        for input in &loader.inputs {
            self.stop = None;
            let read = match input {
                Input::Path(path) => self.path(path),
                Input::Text { name, text } => {
                    self.source(Source::text(name, text), kind_by_name(Path::new(name)), false)
                }
            };
            self.report(read);
        }
        self.stop = None;
        self.popper_bias();
        self.settle_settings();
        if self.errors.is_empty() {
            self.training_files(loader);
            self.test_files_read();
        }
    }

    fn path(&mut self, path: &Path) -> Result<(), Diagnostic> {
        match sibling(path, "b") {
            Some(background) if !path.is_file() => self.stem(&background),
            _ if path.is_dir() => self.folder(path),
            _ if !path.exists() => Err(missing(path)),
            _ if has_extension(path, &["b"]) => self.stem(path),
            _ => {
                if !self.replaced && crate::saved::are_predictions(&self.source_of(path)?)? {
                    let message = format!("the examples in `{}` are predictions", path.display());
                    self.warnings.push(Diagnostic::warning(message));
                }
                self.file(path, kind_by_name(path))
            }
        }
    }

    /// The file at a path. A pipe gives its text only once, so that is kept for later readings.
    pub(super) fn source_of(&mut self, path: &Path) -> Result<Source, Diagnostic> {
        if let Some(source) = self.pipes.get(path) {
            return Ok(source.clone());
        }
        let source = Source::file(path, self.encoding)?;
        if source.path().is_none() {
            self.pipes.insert(path.to_owned(), source.clone());
        }
        Ok(source)
    }

    pub(super) fn has_read(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.seen.contains(&(path, None)))
    }

    /// Reads a file unless it has been read already, and imports what it exports.
    pub(super) fn file(&mut self, path: &Path, kind: Kind) -> Result<(), Diagnostic> {
        self.file_as(path, kind, false)?;
        let module = path.canonicalize().ok().and_then(|it| self.modules.of_file.get(&it).cloned());
        module.map_or(Ok(()), |module| self.import(&module, None).map(drop))
    }

    /// Reads a file unless it has been read already. Each module may include it once.
    pub(super) fn file_as(
        &mut self,
        path: &Path,
        kind: Kind,
        included: bool,
    ) -> Result<(), Diagnostic> {
        if self.replaced && matches!(kind, Kind::Listed { .. }) {
            self.files.push(path.to_owned());
            return Ok(());
        }
        if let Ok(canonical) = path.canonicalize() {
            let module =
                Some(self.module()).filter(|it| included && it.as_str() != super::names::USER);
            let is_new = self.seen.insert((canonical.clone(), module));
            self.seen.insert((canonical, None));
            if !is_new {
                return Ok(());
            }
        }
        let source = self.source_of(path)?;
        if is_a_learner(&source) { Ok(()) } else { self.source(source, kind, included) }
    }

    /// Reads a background. If it consults these files of examples, they do not become part of it.
    pub(super) fn file_before<'a>(
        &mut self,
        path: &Path,
        kind: Kind,
        examples: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<(), Diagnostic> {
        let mut barred: Vec<_> =
            examples.flat_map(|it| it.canonicalize()).map(|it| (it, None)).collect();
        barred.retain(|key| self.seen.insert(key.clone()));
        let read = self.file(path, kind);
        self.seen.retain(|key| !barred.contains(key));
        read
    }

    /// Reads Aleph's `x.b`, `x.f` and `x.n`.
    pub(super) fn stem(&mut self, background: &Path) -> Result<(), Diagnostic> {
        let stem = background.with_extension("");
        let (positives, negatives) = (sibling(&stem, "f"), sibling(&stem, "n"));
        let kind = if positives.is_some() { Kind::Background } else { Kind::Mixed };
        self.file_before(background, kind, positives.iter().chain(&negatives))?;
        positives.iter().for_each(|path| self.own_examples(path, true));
        negatives.iter().for_each(|path| self.own_examples(path, false));
        Ok(())
    }

    /// Reads a stem's file of examples, unless a setting names others.
    pub(super) fn own_examples(&mut self, path: &Path, positive: bool) {
        if self.stated(training_setting(positive)).is_none() {
            let stop = self.stop.take();
            let read = self.file(path, Kind::Listed { positive });
            self.report(read);
            self.stop = stop;
        }
    }

    /// Reads the files of training examples that flags or settings name, in place of the task's own.
    fn training_files(&mut self, loader: &Loader) {
        let mut files = loader.listed.clone();
        for positive in [true, false].into_iter().filter(|_| loader.listed.is_empty()) {
            let Some(stated) = self.stated(training_setting(positive)).cloned() else { continue };
            let is_replaced = |layout: &Layout| matches!(layout, Layout::Listed { positive: own } if *own == positive);
            self.examples.runs.retain(|run| !is_replaced(&run.layout));
            for path in stated.files().map_err(|error| self.diagnose(error)).unwrap_or_default() {
                let is_pooled = self.examples.runs.iter().any(|run| run.source.is_at(&path));
                match path.exists() {
                    true => files.extend((!is_pooled).then_some((path, positive))),
                    false => self.diagnose(missing(&path).at(stated.place.clone())),
                }
            }
        }
        let training = self.listed(files.into_iter());
        self.examples.runs.extend(training.runs);
    }

    /// Reads the files that are named for testing. A part of them would give a false figure.
    fn test_files_read(&mut self) {
        let (mut files, mut is_whole) = (Vec::new(), true);
        for (name, positive) in [("test_pos", true), ("test_neg", false)] {
            let Some(stated) = self.stated(name).cloned() else { continue };
            for path in stated.files().map_err(|error| self.diagnose(error)).unwrap_or_default() {
                if !path.exists() {
                    let mut absent = missing(&path).at(stated.place.clone());
                    absent.message += ", so nothing is tested";
                    self.diagnose(Diagnostic { severity: Severity::Warning, ..absent });
                    is_whole = false;
                }
                files.push((path, positive));
            }
        }
        if is_whole {
            self.test_examples = Some(self.listed(files.into_iter())).filter(|it| !it.is_empty());
        }
    }

    /// Takes in the files that are Popper's bias, as one program.
    fn popper_bias(&mut self) {
        if self.biases.is_empty() {
            return;
        }
        let file = match crate::popper::read(&self.biases) {
            Ok(file) => file,
            Err(error) => return self.diagnose(error),
        };
        self.files.extend(file.paths);
        file.diagnostics.into_iter().for_each(|diagnostic| self.diagnose(diagnostic));
        for (name, value, place) in file.settings {
            let set = self.declared.settings.set(&name, &value);
            let is_overridden = self.overrides.contains_key(&name);
            self.report(
                set.or_else(|error| if is_overridden { Ok(()) } else { Err(error.at(place)) }),
            );
        }
        self.declared.bias.popper = Some(file.bias);
    }
}
