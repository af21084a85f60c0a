//! Files that name other files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ulearn_syntax::{Atom, Predicate, Term};

use super::builtins::{items, qualified, refusal};
use super::inputs::{missing, resolve, sibling};
use super::reading::{Kind, Reading};
use crate::Diagnostic;
use crate::dialect::{encoding_named, show};
use crate::source::Source;

/// How deeply files may include one another, and search paths refer to one another.
const DEEPEST_INCLUDE: usize = 64;

/// SWI-Prolog's libraries for which the built-ins stand in.
const SUPPLIED: &[&str] = &[
    "aggregate",
    "aleph",
    "apply",
    "assoc",
    "clpfd",
    "lists",
    "ordsets",
    "pairs",
    "random",
    "yall",
];

/// How a file is brought in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Load {
    /// As part of the file that names it.
    Include,
    Consult,
    /// As by `Consult`, but a file that is still being read is passed over.
    Ensure,
}

pub(super) fn is_supplied(file: &Term) -> bool {
    matches!(file.parts(), Some(("library", [name])) if SUPPLIED.contains(&&*show(name)))
}

/// Whether a file is named as Aleph's or GILPS's own source is, such as `aleph5.pl`.
fn is_named_as_a_learner(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let stem = name.strip_suffix(".pl").unwrap_or(&name);
    ["aleph", "aleph_orig", "gilps"].contains(&stem.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// Whether a file is Aleph or GILPS itself, for which ulearn stands in.
pub(super) fn is_a_learner(source: &Source) -> bool {
    let defines_it = |text: String| {
        let has = |start| text.lines().any(|line| line.starts_with(start));
        has("read_all(") && has("modeb(")
            || text.contains("module(aleph") && has("induce")
            || text.contains("module(gilps,")
    };
    source.path().is_some_and(is_named_as_a_learner) && source.start(1 << 20).is_ok_and(defines_it)
}

impl Reading {
    /// The folder of the file being read, from which the paths that it names start.
    pub(super) fn folder_here(&self) -> &Path {
        let path = self.open.last().and_then(|open| open.source.path());
        path.and_then(Path::parent).unwrap_or(Path::new(""))
    }

    /// Acts on `consult/1`, `use_module/2` and their kin.
    pub(super) fn read_files(&mut self, load: Load, goal: &Term) -> Result<(), Diagnostic> {
        let (name, args) = goal.parts().expect("a built-in is callable");
        let option = |wanted: &str| {
            let mut options =
                args.get(1).filter(|_| name == "load_files").into_iter().flat_map(items);
            options.find_map(|it| it.args().first().filter(|_| it.name() == Some(&wanted.into())))
        };
        let (files, imports) = match name {
            "[|]" => (goal, None),
            "load_files" => (&args[0], option("imports")),
            _ => (&args[0], args.get(1)),
        };
        let encoding = option("encoding").map(encoding_named).transpose()?.flatten();
        for file in items(qualified(files).1) {
            let default = self.encoding;
            self.encoding = encoding.unwrap_or(default);
            let module = self.read_file(qualified(file).1, load);
            self.encoding = encoding.map_or(self.encoding, |_| default);
            if let Some(module) = module? {
                let imported = self.import(&module, imports)?;
                if name == "reexport" {
                    self.modules.export(self.module(), imported.iter().collect());
                }
            }
        }
        Ok(())
    }

    /// Reads a file, and gives its module if it has one.
    fn read_file(&mut self, file: &Term, load: Load) -> Result<Option<Atom>, Diagnostic> {
        let path = match (self.locate(file), file.parts()) {
            (Ok(path), _) => path,
            (Err(_), Some(("library", [name]))) => return self.library(name).map(Some),
            (Err(_), _)
                if file_name(file).is_ok_and(|it| is_named_as_a_learner(Path::new(&it))) =>
            {
                return Ok(None);
            }
            (Err(error), _) => return Err(error),
        };
        let open = self.open.iter().filter_map(|open| open.source.path());
        let canonical = path.canonicalize().ok();
        let cycle: Vec<&Path> =
            open.skip_while(|open| open.canonicalize().ok() != canonical).collect();
        if !cycle.is_empty() && load != Load::Ensure {
            let chain: Vec<_> =
                cycle.iter().chain(&cycle[..1]).map(|p| p.to_string_lossy()).collect();
            let message = format!("files include one another in a cycle: {}", chain.join(" -> "));
            return Err(Diagnostic::error(message));
        }
        if self.open.len() >= DEEPEST_INCLUDE {
            let message = format!("files are included more than {DEEPEST_INCLUDE} deep");
            return Err(Diagnostic::error(message));
        }
        self.file_as(&path, self.kind(), load == Load::Include)?;
        Ok(canonical.and_then(|path| self.modules.of_file.get(&path).cloned()))
    }

    fn library(&mut self, name: &Term) -> Result<Atom, Diagnostic> {
        let name = file_name(name)?;
        match name.rsplit('/').next().unwrap_or_default() {
            "clpfd" | "clpz" => {
                Arc::make_mut(&mut self.syntax).use_clpfd();
                self.declared.clpfd = true;
            }
            "clpr" | "clpq" | "clpb" | "chr" => {
                return Err(refusal(&format!("library({name})"), "constraint solving"));
            }
            _ => {}
        }
        Ok(Atom::new(&format!("library({name})")))
    }

    /// The file that a name, or an alias of `file_search_path/2` around one, stands for.
    pub(super) fn locate(&mut self, file: &Term) -> Result<PathBuf, Diagnostic> {
        let (mut pending, mut first_error) = (vec![(file.clone(), PathBuf::new(), 0)], None);
        while let Some((file, rest, depth)) = pending.pop() {
            let within = |name: String| Path::new(&name).iter().chain(&rest).collect::<PathBuf>();
            let Some((alias, [inner])) = file.parts() else {
                match resolve(self.folder_here(), &within(file_name(&file)?)) {
                    Ok(path) => return Ok(path),
                    Err(error) => first_error.get_or_insert(error),
                };
                continue;
            };
            if depth < DEEPEST_INCLUDE && pending.len() < DEEPEST_INCLUDE {
                let rest = within(file_name(inner)?);
                let folders = self.search_path(alias)?.into_iter().rev();
                pending.extend(folders.map(|folder| (folder, rest.clone(), 2 * depth + 1)));
            }
        }
        Err(first_error.unwrap_or_else(|| {
            Diagnostic::error(format!("cannot read `{}`: its alias names no folder", show(file)))
                .help("define it first, as in `file_search_path(data, 'tables').`".to_owned())
        }))
    }

    fn search_path(&mut self, alias: &str) -> Result<Vec<Term>, Diagnostic> {
        let folder = Term::var(0);
        let mut goals =
            vec![Term::compound("file_search_path", [Term::atom(alias), folder.clone()])];
        if alias == "library" {
            goals.push(Term::compound("library_directory", [folder.clone()]));
        }
        let is_defined = |it: Predicate| self.builder.has_clauses(&it);
        goals.retain(|goal| goal.predicate().is_some_and(is_defined));
        let mut folders = Vec::new();
        for goal in goals {
            folders.extend(self.solutions(&folder, &goal)?.1);
        }
        Ok(folders)
    }

    /// Acts on Aleph's `read_all/1,2,3`, given the stems that each argument names.
    pub(super) fn read_all(&mut self, stems: &[Vec<String>]) -> Result<(), Diagnostic> {
        let folder = self.folder_here().to_owned();
        let find = |stem: &String, extension| {
            let stems = [folder.join(stem), PathBuf::from(stem)];
            stems.iter().find_map(|stem| sibling(stem, extension))
        };
        let absent =
            |stem: &String, extension| missing(&folder.join(format!("{stem}.{extension}")));
        for stem in &stems[0] {
            let background = find(stem, "b").ok_or_else(|| absent(stem, "b"))?;
            if stems.len() == 1 {
                self.stem(&background)
            } else {
                self.file(&background, Kind::Background)
            }?;
        }
        let Some(positives) = stems.get(1) else { return Ok(()) };
        for stem in positives {
            self.own_examples(&find(stem, "f").ok_or_else(|| absent(stem, "f"))?, true);
        }
        for stem in stems.get(2).unwrap_or(positives) {
            match find(stem, "n") {
                Some(path) => self.own_examples(&path, false),
                None if stems.len() == 3 && !positives.contains(stem) => {
                    return Err(absent(stem, "n"));
                }
                None => {}
            }
        }
        Ok(())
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
