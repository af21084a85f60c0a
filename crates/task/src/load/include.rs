//! Files that name other files.

use std::path::Path;
use std::sync::Arc;

use ulearn_syntax::Term;

use super::inputs::resolve;
use super::reading::Reading;
use crate::dialect::show;
use crate::{Diagnostic, Location};

/// How deeply files may include one another.
const DEEPEST_INCLUDE: usize = 64;

impl Reading {
    /// The folder of the file being read, from which the paths that it names start.
    pub(super) fn folder_here(&self) -> &Path {
        let path = self.open.last().and_then(|open| open.source.path());
        path.and_then(Path::parent).unwrap_or(Path::new(""))
    }

    pub(super) fn include(
        &mut self,
        file: &Term,
        once: bool,
        place: &Location,
    ) -> Result<(), Diagnostic> {
        if let Some(("library", [library])) = file.parts() {
            match library.parts() {
                Some(("clpfd", [])) => {
                    Arc::make_mut(&mut self.syntax).use_clpfd();
                    self.declared.clpfd = true;
                }
                Some((name @ ("clpr" | "clpq" | "clpb" | "chr"), [])) => {
                    self.declared.lacks("constraint solving", name, Some(place));
                }
                _ => {}
            }
            return Ok(());
        }
        let name = file_name(file)?;
        let stem = Path::new(&name).file_stem().unwrap_or_default();
        if ["aleph", "aleph_orig", "gilps"].iter().any(|system| stem == *system) {
            return Ok(());
        }
        let path = resolve(self.folder_here(), &name)?;
        let open = self.open.iter().filter_map(|open| open.source.path());
        let canonical = path.canonicalize().ok();
        let cycle: Vec<&Path> =
            open.skip_while(|open| open.canonicalize().ok() != canonical).collect();
        if !cycle.is_empty() && !once {
            let chain: Vec<_> =
                cycle.iter().chain(&cycle[..1]).map(|p| p.to_string_lossy()).collect();
            let message = format!("files include one another in a cycle: {}", chain.join(" -> "));
            return Err(Diagnostic::error(message));
        }
        if self.open.len() >= DEEPEST_INCLUDE {
            let message = format!("files are included more than {DEEPEST_INCLUDE} deep");
            return Err(Diagnostic::error(message));
        }
        self.file(&path, self.kind())
    }
}

/// The path that a term such as `'data.pl'` or `data/atoms` names.
pub(super) fn file_name(term: &Term) -> Result<String, Diagnostic> {
    let parts = term.subterms().filter(|part| !matches!(part.parts(), Some(("/", [_, _]))));
    let parts = parts.map(|part| match part {
        Term::Atom(name) => Ok(name.as_str()),
        Term::Str(name) => Ok(&**name),
        _ => Err(Diagnostic::error(format!("`{}` is not the name of a file", show(term)))
            .help("put the name in single quotes".to_owned())),
    });
    Ok(parts.collect::<Result<Vec<_>, _>>()?.join("/"))
}
