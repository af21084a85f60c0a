//! Modules: what each defines, exports and imports, and which predicates must be renamed for that.

use std::path::PathBuf;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use ulearn_resolver::Program;
use ulearn_syntax::{Atom, Predicate, Term};

use super::builtins::{indicator, items, qualified};
use super::names::{Names, Renamed, USER, canonical};
use super::reading::Reading;
use crate::dialect::show;
use crate::suggest::listing;
use crate::{Diagnostic, Location};

#[derive(Default)]
pub(super) struct Modules {
    pub names: Names,
    /// The modules that define each predicate, each with the files that give it clauses.
    defined: IndexMap<Predicate, IndexMap<Atom, IndexSet<Arc<str>>>>,
    exports: HashMap<Atom, Vec<Term>>,
    /// The module from which a module takes a predicate.
    imports: HashMap<(Atom, Predicate), Atom>,
    /// The imports that were given a new name.
    bridges: HashSet<(Atom, Predicate)>,
    /// The module of each module file, by its canonical path.
    pub of_file: HashMap<PathBuf, Atom>,
    /// The module that declares the head modes. `user` sees all of its predicates.
    pub of_task: Option<Atom>,
    pub multifile: HashSet<Predicate>,
    /// The first term that has the name of a renamed predicate and is not plainly a goal.
    mention: Option<(Atom, Predicate, Location)>,
    /// Whether some goal is unknown until it runs.
    computes_goals: bool,
}

impl Modules {
    pub fn define(&mut self, predicate: &Predicate, module: Atom, file: Option<Arc<str>>) {
        let modules = self.defined.entry(predicate.clone()).or_default();
        modules.entry(canonical(&module)).or_default().extend(file);
    }

    pub fn export(&mut self, module: Atom, items: Vec<&Term>) {
        self.exports.entry(module).or_default().extend(items.into_iter().cloned());
    }

    /// The predicates to which a file gives clauses.
    pub fn defined_in<'a>(&'a self, file: &'a str) -> impl Iterator<Item = &'a Predicate> {
        let defined = self.defined.iter();
        defined.filter(move |it| it.1.values().any(|files| files.contains(file))).map(|it| it.0)
    }

    /// The first file that gives a predicate clauses.
    pub fn file_of(&self, predicate: &Predicate) -> Option<&Arc<str>> {
        self.defined.get(predicate)?.values().flatten().next()
    }

    /// What the program calls a predicate that is written so in this module.
    pub fn resolved(&self, module: &Atom, written: &Predicate) -> Predicate {
        let name = self.names.0.get(&(canonical(module), written.clone()));
        Predicate::new(name.unwrap_or(&written.name).clone(), written.arity)
    }

    /// The module whose definition a call in `module` reaches, without falling back on `user`.
    fn source<'a>(&'a self, mut module: &'a Atom, predicate: &Predicate) -> Option<&'a Atom> {
        for _ in 0..=self.exports.len() {
            if self.defined[predicate].contains_key(module) {
                return Some(module);
            }
            module = self.imports.get(&(module.clone(), predicate.clone()))?;
        }
        None
    }

    /// The names that keep the modules read so far apart. `is_claimed` says which predicates mean
    /// something to the task even if `user` does not define them.
    pub fn needed_names(&self, is_claimed: impl Fn(&Predicate) -> bool) -> Names {
        let (mut names, user) = (self.names.clone(), Atom::new(USER));
        let library = Program::default();
        let importers: IndexSet<&Atom> = self.exports.keys().collect();
        for (predicate, modules) in &self.defined {
            let is_contested = modules.len() > 1
                || !modules.contains_key(&user)
                    && (is_claimed(predicate) || library.is_builtin(predicate));
            if !is_contested {
                continue;
            }
            let public = self.source(&user, predicate);
            let public = public.or_else(|| self.source(self.of_task.as_ref()?, predicate));
            for module in modules.keys().chain(importers.iter().copied()) {
                if let Some(source) =
                    self.source(module, predicate).filter(|it| Some(*it) != public)
                {
                    let name = format!("{}:{}", source.as_str(), predicate.name.as_str());
                    names.0.insert((module.clone(), predicate.clone()), Atom::new(&name));
                }
            }
        }
        names.0.sort_keys();
        names
    }

    /// A goal or a clause that is written in `module`, under the program's names.
    pub fn goal(&mut self, module: &Atom, term: &Term, place: impl FnOnce() -> Location) -> Term {
        let Renamed { term: renamed, mentioned, computes } = self.names.rename(module, term);
        self.computes_goals |= computes;
        if let (None, Some(predicate)) = (&self.mention, mentioned) {
            self.mention = Some((module.clone(), predicate, place()));
        }
        renamed
    }

    /// Fails if a renamed predicate may be called by its old name.
    pub fn check_renaming(&mut self) -> Result<(), Diagnostic> {
        match self.mention.take().filter(|_| self.computes_goals) {
            None => Ok(()),
            Some((module, predicate, place)) => Err(Diagnostic::error(format!(
                "`{predicate}` of module `{module}` clashes with another, and this may become a call of either"
            ))
            .at(place)
            .help(format!("give the module's `{predicate}` another name"))),
        }
    }

    /// A warning for each set of files that define the same predicates, where Prolog would keep
    /// only the last definition.
    pub fn redefinitions(&self, is_open: impl Fn(&Predicate) -> bool) -> Vec<Diagnostic> {
        let mut shared: IndexMap<Vec<&Arc<str>>, Vec<&Predicate>> = IndexMap::new();
        for (predicate, modules) in &self.defined {
            let scattered = modules.values().filter(|files| files.len() > 1);
            for files in
                scattered.filter(|_| !self.multifile.contains(predicate) && !is_open(predicate))
            {
                shared.entry(files.iter().collect()).or_default().push(predicate);
            }
        }
        let warning = |(files, predicates): (Vec<_>, Vec<&Predicate>)| {
            let help = format!(
                "Prolog keeps only the last file's; if all are meant, declare `:- multifile {}.`",
                predicates[0]
            );
            let (files, predicates) = (listing(files), listing(predicates));
            Diagnostic::warning(format!(
                "{files} each define {predicates}, and all their clauses are used"
            ))
            .help(help)
        };
        shared.into_iter().map(warning).collect()
    }
}

impl Reading {
    /// The module that is being read.
    pub(super) fn module(&self) -> Atom {
        self.open.last().map_or(Atom::new(USER), |open| open.module.clone())
    }

    /// Notes that the clauses added since the last call belong to `module` and the current file.
    pub(super) fn attribute(&mut self, module: &Atom) {
        let file = self.open.iter().rfind(|open| !open.included).map(|it| it.source.name.clone());
        for predicate in self.builder.extended() {
            self.modules.define(&predicate, module.clone(), file.clone());
        }
    }

    pub(super) fn begin_module(&mut self, name: &Term, exports: &Term) -> Result<(), Diagnostic> {
        let Term::Atom(name) = name else {
            return Err(Diagnostic::error(format!("`{}` is not the name of a module", show(name))));
        };
        self.attribute(&self.module());
        let syntax = self.syntax.clone();
        let unit = self.unit();
        unit.outer_syntax.get_or_insert(syntax);
        let path = unit.source.path().and_then(|path| path.canonicalize().ok());
        self.modules.of_file.extend(path.map(|path| (path, name.clone())));
        self.unit().module = name.clone();
        self.current().module = name.clone();
        self.modules.export(name.clone(), items(exports));
        let operators = items(exports).into_iter().filter(|it| is_operator(it));
        operators.into_iter().try_for_each(|it| self.define_operator(it.args()))
    }

    /// Acts on `op/3`. An operator is a module's own unless its name begins with `user:`.
    pub(super) fn define_operator(&mut self, args: &[Term]) -> Result<(), Diagnostic> {
        let (module, names) = qualified(&args[2]);
        let args = [args[0].clone(), args[1].clone(), names.clone()];
        Arc::make_mut(&mut self.syntax).define(&args)?;
        self.builder.set_operators(&self.syntax.operators);
        let is_global = module.is_some_and(|module| canonical(module).as_str() == USER);
        let outer = self.open.iter_mut().flat_map(|open| &mut open.outer_syntax);
        outer.filter(|_| is_global).try_for_each(|syntax| Arc::make_mut(syntax).define(&args))
    }

    /// Gives the current module what it asks for of `from`: all its exports, a list of them, or
    /// `except(List)`. Returns what was imported, under the names that it has here.
    pub(super) fn import(
        &mut self,
        from: &Atom,
        wanted: Option<&Term>,
    ) -> Result<Vec<Term>, Diagnostic> {
        let exports = self.modules.exports.get(from).cloned().unwrap_or_default();
        let renaming = |item: &Term| matches!(item.parts(), Some(("as", [_, Term::Atom(_)])));
        let wanted: Vec<&Term> = match wanted.map(|wanted| (wanted, wanted.parts())) {
            None | Some((_, Some(("all", [])))) => exports.iter().collect(),
            Some((_, Some(("except", [list])))) => {
                let left_out = items(list);
                let names = |item: &Term, export: &Term| {
                    item == export || renaming(item) && item.args()[0] == *export
                };
                let kept = exports.iter().filter(|it| !left_out.iter().any(|item| names(item, it)));
                kept.chain(left_out.iter().copied().filter(|item| renaming(item))).collect()
            }
            Some((list, _)) => items(list),
        };
        let (module, mut imported) = (self.module(), Vec::new());
        for item in wanted {
            match item.parts() {
                Some(("op", pattern @ [_, _, _])) => {
                    let fits = |export: &&Term| {
                        let mut pairs = pattern.iter().zip(export.args());
                        is_operator(export)
                            && pairs.all(|(it, given)| !it.is_ground() || it == given)
                    };
                    let own = item.is_ground().then_some(item);
                    for operator in exports.iter().filter(fits).chain(own) {
                        self.define_operator(operator.args())?;
                        imported.push(operator.clone());
                    }
                }
                Some(("as", [old, Term::Atom(new)])) => {
                    let old = self.modules.resolved(from, &indicator(old)?);
                    let new = Predicate::new(new.clone(), old.arity);
                    let arity = Term::Int(new.arity as i64);
                    imported.push(Term::compound("/", [Term::Atom(new.name.clone()), arity]));
                    let new = self.modules.resolved(&module, &new);
                    if new != old && self.modules.bridges.insert((module.clone(), new.clone())) {
                        let bridge = Term::compound(":-", [new.open_goal(), old.open_goal()]);
                        self.builder
                            .add(&bridge)
                            .map_err(|it| Diagnostic::error(it.to_string()))?;
                    }
                }
                _ => {
                    let key = (module.clone(), indicator(item)?);
                    let first = self.modules.imports.entry(key).or_insert_with(|| from.clone());
                    if first != from && !exports.is_empty() {
                        let first = first.clone();
                        self.modules.note_rival(&first, from, item, &mut self.warnings)?;
                    }
                    imported.push(item.clone());
                }
            }
        }
        Ok(imported)
    }
}

impl Modules {
    /// Warns if two modules from which one predicate is imported each define it.
    fn note_rival(
        &self,
        first: &Atom,
        second: &Atom,
        item: &Term,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let predicate = indicator(item)?;
        if self.resolved(first, &predicate) != self.resolved(second, &predicate) {
            warnings.push(Diagnostic::warning(format!(
                "the modules `{first}` and `{second}` both export `{predicate}`, and the first is used"
            )));
        }
        Ok(())
    }
}

fn is_operator(export: &Term) -> bool {
    matches!(export.parts(), Some(("op", [_, _, _])))
}
