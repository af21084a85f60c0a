//! Which files a path stands for, and what each is by its name.

use std::fs;
use std::path::{Path, PathBuf};

use super::reading::{Kind, Reading};
use super::{Input, Loader};
use crate::source::{Source, unreadable};
use crate::suggest::{listing, nearest};
use crate::{Diagnostic, Diagnostics};

/// `path` with `.extension` added, whatever dots its name has already.
fn suffixed(path: &Path, extension: &str) -> PathBuf {
    path.with_added_extension(extension)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|e| found.eq_ignore_ascii_case(e)))
}

/// What a file that was given by name, or found in a folder, holds.
pub(super) fn kind_by_name(path: &Path) -> Kind {
    let name = path.file_name().unwrap_or_default();
    if has_extension(path, &["f"]) || name == "pos.pl" {
        Kind::Listed { positive: true }
    } else if has_extension(path, &["n"]) || name == "neg.pl" {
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

/// The file that `consult(name)` means in a file that lies in `folder`.
pub(super) fn resolve(folder: &Path, name: &str) -> Result<PathBuf, Diagnostic> {
    let path = folder.join(name);
    let tries = [suffixed(&path, "pl"), path.clone(), suffixed(&path, "b"), PathBuf::from(name)];
    tries.into_iter().find(|path| path.is_file()).ok_or_else(|| missing(&path))
}

impl Reading {
    /// Reads all that the loader was given, but for examples that replace the task's own.
    pub(super) fn inputs(&mut self, loader: &Loader) -> Result<(), Diagnostics> {
        self.replaced = !loader.listed.is_empty();
        self.seen.extend(loader.listed.iter().flat_map(|(path, _)| path.canonicalize()));
        for input in &loader.inputs {
            let read = match input {
                Input::Path(path) => self.path(path),
                Input::Text { name, text } => {
                    self.source(Source::text(name, text), kind_by_name(Path::new(name)))
                }
            };
            self.report(read);
        }
        self.conclude()
    }

    fn path(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let background = suffixed(path, "b");
        if background.is_file() && !path.is_file() {
            self.stem(&background)
        } else if path.is_dir() {
            self.folder(path)
        } else if !path.exists() {
            Err(missing(path))
        } else if has_extension(path, &["b"]) {
            self.stem(path)
        } else {
            self.file(path, kind_by_name(path))
        }
    }

    /// Reads a file unless it has been read already.
    pub(super) fn file(&mut self, path: &Path, kind: Kind) -> Result<(), Diagnostic> {
        if self.replaced && matches!(kind, Kind::Listed { .. }) {
            self.files.push(path.to_owned());
            return Ok(());
        }
        if path.canonicalize().is_ok_and(|canonical| !self.seen.insert(canonical)) {
            return Ok(());
        }
        self.source(Source::file(path, self.encoding)?, kind)
    }

    /// Reads Aleph's `x.b`, `x.f` and `x.n`.
    pub(super) fn stem(&mut self, background: &Path) -> Result<(), Diagnostic> {
        let listed = [("f", true), ("n", false)]
            .map(|(extension, positive)| (background.with_extension(extension), positive));
        self.file(background, if listed[0].0.exists() { Kind::Background } else { Kind::Mixed })?;
        for (path, positive) in listed {
            if path.exists() && !self.named_files.iter().any(|named| named.replaces(positive)) {
                let read = self.file(&path, Kind::Listed { positive });
                self.report(read);
            }
        }
        Ok(())
    }

    fn folder(&mut self, folder: &Path) -> Result<(), Diagnostic> {
        if let Some(read) = self.popper_folder(folder) {
            return read;
        }
        let name = folder.display().to_string();
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let entries = entries.map_err(|error| unreadable(&name, &error))?;
        let visible = entries.iter().filter(|e| !e.file_name().to_string_lossy().starts_with('.'));
        let (mut folders, mut files): (Vec<_>, Vec<_>) =
            visible.map(|entry| entry.path()).partition(|path| path.is_dir());
        folders.sort();
        files.sort();

        let stems: Vec<&PathBuf> =
            files.iter().filter(|path| has_extension(path, &["b"])).collect();
        match stems[..] {
            [] => {}
            [background] => return self.stem(background),
            _ => {
                let stems = listing(stems.iter().map(|path| path.display()));
                let error = Diagnostic::error(format!("`{name}` holds several tasks: {stems}"));
                return Err(error.help("name the one that you want".to_owned()));
            }
        }
        files.retain(|path| has_extension(path, &["pl", "pro", "prolog", "f", "n"]));
        if files.is_empty() {
            let folders = listing(folders.iter().map(|path| path.display()));
            let help =
                (!folders.is_empty()).then(|| format!("inside it are the folders {folders}"));
            return Err(
                Diagnostic::error(format!("`{name}` holds no `.pl` or `.b` file")).help(help)
            );
        }
        self.prolog_files(files)
    }

    /// Reads the Prolog files of a folder. Those with head modes go first, and if one includes
    /// other files and so has examples, it is the whole task.
    fn prolog_files(&mut self, files: Vec<PathBuf>) -> Result<(), Diagnostic> {
        let (mut leading, mut others) = (Vec::new(), Vec::new());
        for path in files {
            let opening = Source::file(&path, self.encoding)?.opening()?;
            if !crate::theory::is_our_output(&opening) {
                if opening.contains("modeh(") { &mut leading } else { &mut others }.push(path);
            }
        }
        let before = (self.files.len(), self.examples_seen);
        for path in &leading {
            let read = self.file(path, kind_by_name(path));
            self.report(read);
        }
        if leading.len() == 1 && self.files.len() > before.0 + 1 && self.examples_seen > before.1 {
            others.retain(|path| path.canonicalize().is_ok_and(|path| !self.seen.contains(&path)));
            if !others.is_empty() {
                let (main, left) =
                    (leading[0].display(), listing(others.iter().map(|p| p.display())));
                let note =
                    format!("the task is `{main}` and the files it includes; left out: {left}");
                self.warnings.push(Diagnostic::note(note));
            }
            return Ok(());
        }
        for path in &others {
            let read = self.file(path, kind_by_name(path));
            self.report(read);
        }
        Ok(())
    }
}
