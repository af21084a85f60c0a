//! The program has one namespace, so a module's predicate keeps its name unless that is taken. Then
//! the one that `user` does not see is called `module:name`, in its clauses and in each call of it.

use indexmap::IndexMap;
use ulearn_resolver::goal_arguments;
use ulearn_syntax::{Atom, Predicate, Term};

pub(crate) const USER: &str = "user";

/// The new names, by the module in which a predicate is written and the name that it has there.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Names(pub(super) IndexMap<(Atom, Predicate), Atom>);

/// A goal or a clause under the program's names.
pub(crate) struct Renamed {
    pub term: Term,
    /// A renamed predicate whose old name it has where that is not plainly a goal, or may build.
    pub mentioned: Option<Predicate>,
    /// Whether it has a goal that is unknown until it runs.
    pub computes: bool,
}

/// What a subterm of a clause is.
#[derive(Clone)]
enum Role {
    Data,
    /// A goal or a clause of this module, which lacks this many arguments.
    Code(Atom, usize),
}

pub(super) fn canonical(module: &Atom) -> Atom {
    if module.as_str() == "system" { Atom::new(USER) } else { module.clone() }
}

/// Whether a goal can make a name or a term that is written nowhere.
fn builds_goals(goal: &Term) -> bool {
    matches!(
        goal.parts(),
        Some(
            ("=.." | "atom_codes" | "atom_chars" | "atom_string" | "name" | "term_to_atom", [_, _])
                | ("functor" | "atom_concat" | "atom_to_term", [_, _, _])
                | ("atomic_list_concat", [_, _, ..])
        )
    )
}

impl Names {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Renames a goal or a clause that is written in `module`.
    pub fn rename(&self, module: &Atom, term: &Term) -> Renamed {
        if self.is_empty() {
            return Renamed { term: term.clone(), mentioned: None, computes: false };
        }
        let own: Vec<&Predicate> =
            self.0.keys().filter(|key| key.0 == *module).map(|key| &key.1).collect();
        let (mut mentioned, mut computes) = (None, false);
        let mut inspect = |data: &Term| {
            let is_named = |it: &&&Predicate| {
                data.subterms()
                    .any(|term| term.name() == Some(&it.name) && term.args().len() <= it.arity)
            };
            mentioned = mentioned.take().or_else(|| own.iter().find(is_named).copied().cloned());
        };
        // `rewrite` offers subterms in written order, so a stack gives the role of each.
        let mut roles = vec![Role::Code(module.clone(), 0)];
        let renamed = term.rewrite(|term| {
            let (Some(Role::Code(module, lacking)), Some((name, args))) =
                (roles.last(), term.parts())
            else {
                computes |= matches!((roles.pop(), term), (Some(Role::Code(..)), Term::Var(_)));
                inspect(term);
                return Some(term.clone());
            };
            let (module, lacking) = (module.clone(), *lacking);
            roles.pop();
            let written = Predicate::new(name, args.len() + lacking);
            if let Some(new) = self.0.get(&(canonical(&module), written.clone())) {
                args.iter().for_each(&mut inspect);
                return Some(Term::compound(new.clone(), args.iter().cloned()));
            }
            let inner = match (name, args) {
                (":", [Term::Atom(module), _]) => {
                    roles.extend([Role::Code(module.clone(), lacking), Role::Data]);
                    return None;
                }
                ("," | ";" | "|" | "->" | "*->" | ":-", [_, _]) => vec![(0, 0), (1, 0)],
                ("\\+" | "assert" | "asserta" | "assertz" | "retract" | "retractall", [_]) => {
                    vec![(0, 0)]
                }
                ("phrase", _) => vec![(0, 2)],
                (">>", _) => vec![(1, 0)],
                _ => goal_arguments(name, written.arity),
            };
            let role = |at| match inner.iter().find(|inner| inner.0 == at) {
                Some(&(_, lacking)) => Role::Code(module.clone(), lacking),
                None => Role::Data,
            };
            roles.extend((0..args.len()).rev().map(role));
            None
        });
        // A goal that is put together here may be given any name.
        let builds = computes && term.subterms().any(builds_goals);
        let mentioned = mentioned.or_else(|| own.first().filter(|_| builds).copied().cloned());
        Renamed { term: renamed, mentioned, computes }
    }
}
