//! Folds that are given as a folder of numbered files.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use ulearn_task::{Diagnostic, Diagnostics, Example, Task};

use super::{Folds, Groups};

/// A file such as `amine3.f`, `amine3.n` or `s3.pl`. The fields' order is the order of reading:
/// as in a task, every `.f` comes before any `.n`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FoldFile {
    name: String,
    negatives: bool,
    number: u32,
    path: PathBuf,
}

impl FoldFile {
    fn new(path: PathBuf) -> Option<FoldFile> {
        let extension = path.extension()?.to_str()?.to_lowercase();
        matches!(&*extension, "f" | "n" | "pl").then_some(())?;
        let stem = path.file_stem()?.to_str().filter(|stem| !stem.starts_with('.'))?;
        let name = stem.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = stem[name.len()..].parse().ok()?;
        Some(FoldFile { name: name.to_lowercase(), negatives: extension == "n", number, path })
    }
}

fn list(folder: &Path) -> io::Result<Vec<FoldFile>> {
    let entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    let mut files: Vec<_> =
        entries.iter().filter_map(|entry| FoldFile::new(entry.path())).collect();
    files.sort();
    Ok(files)
}

/// The files that [`read_folds`] reads.
pub fn fold_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    Ok(list(folder)?.into_iter().map(|file| file.path).collect())
}

/// The examples in a folder of `NAMEk.f` and `NAMEk.n`, or of `NAMEk.pl`, with `k` as their fold.
pub fn read_folds(task: &Task, folder: &Path) -> Result<(Vec<Example>, Folds), Diagnostics> {
    let refuse = |cause: String| {
        let help =
            "a folder of folds holds NAME1.f, NAME1.n, NAME2.f and so on, or NAME1.pl and so on";
        let message = format!("cannot take folds from {}: {cause}", folder.display());
        Diagnostic::error(message).help(help.to_owned())
    };
    let files = list(folder).map_err(|error| refuse(error.to_string()))?;
    // With `train1.f` beside `test1.f`, a fold's own examples would be trained on.
    if let [first, .., last] = &files[..]
        && first.name != last.name
    {
        return Err(
            refuse(format!("it has both `{}` and `{}` as NAME", first.name, last.name)).into()
        );
    }
    let (mut examples, mut numbers) = (Vec::new(), Vec::new());
    let read = Vec::from_par_iter(files.par_iter().map(|file| task.read_examples(&[&file.path])));
    for (file, read) in files.iter().zip(read) {
        examples.extend(read?);
        numbers.resize(examples.len(), file.number);
    }
    let folds = Folds::given(numbers, &Groups::new(&examples, &task.bias));
    Ok((examples, folds.map_err(|error| refuse(error.to_string()))?))
}
