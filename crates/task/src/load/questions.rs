//! The built-ins by which a directive asks where it stands and which files there are.

use std::path::{self, Path, PathBuf};

use ulearn_syntax::Term;

use super::include::{file_name, is_supplied};
use super::reading::Reading;
use crate::Diagnostic;

pub(super) const QUESTIONS: &[(&str, usize)] = &[
    ("exists_file", 1),
    ("exists_directory", 1),
    ("exists_source", 1),
    ("prolog_load_context", 2),
    ("absolute_file_name", 2),
    ("absolute_file_name", 3),
    ("file_directory_name", 2),
    ("directory_file_path", 3),
];

fn absolute(path: &Path) -> Term {
    let path = path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    Term::atom(&path.components().collect::<PathBuf>().to_string_lossy())
}

impl Reading {
    /// Goals that are true, among which are all the true instances of the question.
    pub(super) fn answers(&mut self, question: &Term) -> Result<Vec<Term>, Diagnostic> {
        let Some((name, args)) = question.parts() else { return Ok(Vec::new()) };
        let only_if = |holds: bool| Vec::from_iter(holds.then(|| question.clone()));
        let with = |at: usize, value: Term| {
            let mut args = args.to_vec();
            args[at] = value;
            vec![Term::compound(name, args)]
        };
        let text = |path: &Path| Term::atom(&path.to_string_lossy());
        let tries = |name: String| [self.folder_here().join(&name), PathBuf::from(name)];
        Ok(match (name, args) {
            ("setting", _) => self.setting_facts(name),
            ("exists_file", [file]) => only_if(tries(file_name(file)?).iter().any(|p| p.is_file())),
            ("exists_directory", [folder]) => {
                only_if(tries(file_name(folder)?).iter().any(|path| path.is_dir()))
            }
            ("exists_source", [file]) => only_if(is_supplied(file) || self.locate(file).is_ok()),
            ("prolog_load_context", _) => {
                let file = self.current().source.path().map(absolute);
                let context = [
                    ("module", Some(Term::Atom(self.module()))),
                    ("directory", Some(absolute(self.folder_here()))),
                    ("source", self.unit().source.path().map(absolute)),
                    ("file", file),
                    ("dialect", Some(Term::atom("swi"))),
                ];
                let fact = |(key, value)| Some(Term::compound(name, [Term::atom(key), value?]));
                context.into_iter().filter_map(fact).collect()
            }
            ("absolute_file_name", [file, ..]) => {
                let path = match self.locate(file) {
                    Ok(path) => path,
                    Err(_) => self.folder_here().join(file_name(file)?),
                };
                let has_options_between = args[1].list_items().is_some();
                with(if has_options_between { args.len() - 1 } else { 1 }, absolute(&path))
            }
            ("file_directory_name", [file, _]) => {
                let path = PathBuf::from(file_name(file)?);
                let folder = path.parent().filter(|folder| *folder != Path::new(""));
                with(1, text(folder.unwrap_or(Path::new("."))))
            }
            ("directory_file_path", [folder, file, _]) => {
                with(2, text(&Path::new(&file_name(folder)?).join(file_name(file)?)))
            }
            _ => Vec::new(),
        })
    }
}
