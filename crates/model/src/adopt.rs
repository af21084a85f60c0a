//! Running a theory over a background that it may not have been learned from.

use indexmap::{IndexMap, IndexSet};
use ulearn_syntax::{Atom, Clause, Predicate, Term};
use ulearn_task::{Diagnostic, Task, leaves, listing, map_leaves};

use crate::{Model, Subject, Target, Theory, helper};

/// The predicates that a clause's body calls.
fn calls(clause: &Clause) -> impl Iterator<Item = Predicate> {
    clause.body.iter().flat_map(leaves).filter_map(Term::predicate)
}

impl Target {
    /// The same with the first suffix under which no helper has a name that the task uses.
    pub fn apart_from(&self, task: &Task) -> Target {
        let used = task.background.predicates().chain(task.named.iter().cloned());
        let used = Vec::from_iter(used.chain([self.predicate()]));
        let is_free = |suffix: &String| {
            let mut stems = used.iter().filter_map(|it| it.name.as_str().strip_suffix(suffix));
            !stems.any(Target::is_helper)
        };
        let mut suffixes =
            [String::new()].into_iter().chain((2..).map(|it: u32| format!("_v{it}")));
        Target { suffix: suffixes.find(is_free).expect("there is no last suffix"), ..self.clone() }
    }
}

impl Model {
    /// The model as it is to be run over a task: if the background has the name of one of its
    /// helpers, they all take another suffix.
    pub fn apart_from(&self, task: &Task) -> Model {
        let Subject::Target(old) = &self.subject else { return self.clone() };
        let stem = |it: &Predicate| {
            let stem = it.name.as_str().strip_suffix(&old.suffix)?;
            (Target::is_helper(stem) && *it != old.predicate()).then(|| stem.to_owned())
        };
        let helpers = self.theory.predicates().into_iter().filter_map(|it| Some((stem(&it)?, it)));
        let stems: IndexMap<Predicate, String> = helpers.map(|(stem, it)| (it, stem)).collect();
        if !stems.keys().any(|it| task.background.is_defined(it)) {
            return self.clone();
        }
        let new = old.apart_from(task);
        let renamed = |(it, stem): (Predicate, String)| (it, Atom::new(&(stem + &new.suffix)));
        let theory = self.theory.renamed(&stems.into_iter().map(renamed).collect());
        Model { theory, form: self.form, subject: Subject::Target(new) }
    }
}

impl Theory {
    /// The theory as it is to be run over a task on goals of the `asked` predicates, and what the user
    /// should know of it. Its targets replace the background's definitions, but its helpers do not:
    /// one whose name the background uses gets another.
    pub fn adopt(&self, task: &Task, asked: &IndexSet<Predicate>) -> (Theory, Vec<Diagnostic>) {
        let (mut notes, defined) = (self.misfits(task, asked), self.predicates());
        let mut names: IndexMap<Predicate, Atom> = IndexMap::new();
        for old in self.clashing_helpers(task, asked) {
            let is_taken = |it: &Predicate| task.background.is_defined(it) || defined.contains(it);
            let name = helper(old.name.as_str(), old.arity, is_taken).name;
            notes.push(Diagnostic::note(format!(
                "the background has a `{old}` of its own, so the theory's is run as `{name}`"
            )));
            names.insert(old, name);
        }
        (self.renamed(&names), notes)
    }

    fn renamed(&self, names: &IndexMap<Predicate, Atom>) -> Theory {
        let rename = |goal: &Term| {
            Some(Term::compound(names.get(&goal.predicate()?)?.clone(), goal.args().to_vec()))
        };
        let renamed = |clause: &Clause| clause.map_literals(|literal| map_leaves(literal, rename));
        Theory { clauses: self.clauses.iter().map(renamed).collect(), ..*self }
    }

    /// A theory's file does not say which predicates are helpers. They are those that the theory
    /// calls from elsewhere, and that nothing shows to be a target.
    fn clashing_helpers(&self, task: &Task, asked: &IndexSet<Predicate>) -> Vec<Predicate> {
        let (program, mut helpers) = (&task.background, self.predicates());
        let outward = |clause| calls(clause).filter(move |it| *it != Clause::predicate(clause));
        let called: IndexSet<Predicate> = self.clauses.iter().flat_map(outward).collect();
        if helpers.is_subset(&called) {
            helpers.shift_remove_index(0);
        }
        helpers
            .retain(|it| called.contains(it) && program.is_defined(it) && !program.is_builtin(it));
        if helpers.is_empty() {
            return Vec::new();
        }
        let mut targets = task.bias.targets();
        targets.extend(task.example_predicates());
        let popper = task.bias.popper.iter().flat_map(|bias| &bias.heads);
        targets.extend(popper.map(|head| head.predicate.clone()));
        let own: IndexSet<Clause> = self.clauses.iter().map(Clause::renumbered).collect();
        // A target's definition takes in the background's clauses for it.
        let is_extended = |it: &Predicate| match program.clause_count(it) {
            0 => program.is_tabled(it),
            _ => program.clauses(it).all(|clause| own.contains(&clause.renumbered())),
        };
        // A closure, as in `maplist(helper, List)`, could not be renamed with the rest.
        let is_closure = |it: &Predicate| {
            let goals = self.clauses.iter().flat_map(|clause| &clause.body).flat_map(leaves);
            let mut firsts = goals.filter_map(|goal| goal.args().first()?.predicate());
            firsts.any(|first| first.name == it.name && first.arity < it.arity)
        };
        let is_target = |it: &Predicate| targets.contains(it) || asked.contains(it);
        helpers
            .into_iter()
            .filter(|it| !(is_target(it) || is_extended(it) || is_closure(it)))
            .collect()
    }

    /// Signs that the theory is for another task.
    fn misfits(&self, task: &Task, asked: &IndexSet<Predicate>) -> Vec<Diagnostic> {
        let (program, defined) = (&task.background, self.predicates());
        let is_empty = |it: &Predicate| {
            !defined.contains(it) && program.clause_count(it) == 0 && !program.is_builtin(it)
        };
        let mut found = Vec::new();
        let lacking = asked.iter().filter(|it| is_empty(it) || defined.is_disjoint(asked));
        let lacking: Vec<&Predicate> = lacking.collect();
        if !lacking.is_empty() && !defined.is_empty() {
            let (defined, lacking) = (listing(&defined), listing(lacking));
            found.push(Diagnostic::warning(format!(
                "the theory defines {defined}, and has no clause for the examples of {lacking}"
            )));
        }
        // A call of any other predicate that has no clauses is an error, which is reported as such.
        let is_silent = |it: &Predicate| task.named.contains(it) && !program.is_dynamic(it);
        let called = self.clauses.iter().flat_map(calls);
        let absent: IndexSet<Predicate> =
            called.filter(|it| is_empty(it) && is_silent(it)).collect();
        if !absent.is_empty() {
            let message =
                format!("the task has no clauses for {}, which the theory calls", listing(&absent));
            let help = "add the file that has them, or declare them `dynamic` if there are none";
            found.push(Diagnostic::warning(message).help(help.to_owned()));
        }
        found
    }
}
