//! Which goals may change places without changing what a clause means.

use hashbrown::{HashMap, HashSet};
use ulearn_resolver::Program;
use ulearn_syntax::{Clause, Predicate, Term, Var};

/// How far a goal's meaning depends on when it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Nature {
    /// Not at all.
    Pure,
    /// Called too early it raises an error, but it never gives a wrong answer.
    Arithmetic,
    /// It looks at what is bound, or at the order of answers: cut, negation, `var/1` and the like.
    Sensitive,
}

fn of_builtin(predicate: &Predicate) -> Nature {
    match (predicate.name.as_str(), predicate.arity) {
        ("true" | "fail" | "false", 0)
        | ("=" | "member" | "reverse" | "last" | "append" | "permutation", 2)
        | ("append" | "select" | "nextto", 3) => Nature::Pure,
        ("is" | "<" | ">" | "=<" | ">=" | "=:=" | "=\\=" | "succ" | "length", 2)
        | ("sum_list" | "sumlist" | "max_list" | "min_list", 2)
        | ("between" | "plus" | "numlist" | "nth0" | "nth1", 3) => Nature::Arithmetic,
        _ => Nature::Sensitive,
    }
}

/// Whether a built-in binds nothing and raises no error, whatever it is given.
fn is_harmless_test(predicate: &Predicate) -> bool {
    matches!(
        (predicate.name.as_str(), predicate.arity),
        ("\\+" | "not" | "var" | "nonvar" | "ground" | "is_list", 1)
            | ("atom" | "atomic" | "number" | "integer" | "float" | "compound", 1)
            | ("==" | "\\==" | "\\=" | "@<" | "@>" | "@=<" | "@>=", 2)
    )
}

/// The variables that an arithmetic built-in evaluates.
fn evaluated(goal: &Term) -> Option<Vec<Var>> {
    match goal.parts()? {
        ("is", [_, expression]) => Some(expression.vars().collect()),
        ("<" | ">" | "=<" | ">=" | "=:=" | "=\\=", [_, _]) => Some(goal.vars().collect()),
        _ => None,
    }
}

/// The goals under the conjunctions and disjunctions of `goal`.
fn branches(goal: &Term) -> Vec<&Term> {
    let (mut found, mut pending) = (Vec::new(), vec![goal]);
    while let Some(goal) = pending.pop() {
        match goal.parts() {
            Some(("," | ";" | "|", args @ [_, _])) => pending.extend(args),
            _ => found.push(goal),
        }
    }
    found
}

fn is_conditional(goal: &Term) -> bool {
    matches!(goal.parts(), None | Some(("\\+", [_]) | ("->" | "*->", [_, _]) | ("!", [])))
}

/// Whether the goal may cut the clause that it stands in.
fn cuts(goal: &Term) -> bool {
    goal.subterms().any(|term| term.parts() == Some(("!", &[])))
}

/// The number of goals up to the clause's last cut. Only their first answer counts, so they stay
/// as they are.
pub(crate) fn guard_length(clause: &Clause) -> usize {
    clause.body.iter().rposition(cuts).map_or(0, |last| last + 1)
}

/// What is known of a program's predicates.
pub(crate) struct Analysis<'a> {
    program: &'a Program,
    natures: HashMap<Predicate, Nature>,
    grounding: HashMap<Predicate, bool>,
    raising: HashMap<Term, bool>,
}

impl<'a> Analysis<'a> {
    pub fn new(program: &'a Program) -> Self {
        let (natures, grounding, raising) = Default::default();
        Analysis { program, natures, grounding, raising }
    }

    pub fn program(&self) -> &'a Program {
        self.program
    }

    pub fn nature(&mut self, goal: &Term) -> Nature {
        let nature = |goal: &Term| match goal.predicate().filter(|_| !is_conditional(goal)) {
            Some(predicate) => self.of_predicate(predicate),
            None => Nature::Sensitive,
        };
        branches(goal).into_iter().map(nature).max().unwrap_or(Nature::Pure)
    }

    fn of_predicate(&mut self, predicate: Predicate) -> Nature {
        let program = self.program;
        let own = |predicate: &Predicate| {
            let has_conditional =
                |clause: Clause| clause.body.iter().flat_map(branches).any(is_conditional);
            match program.facts(predicate) {
                _ if program.is_builtin(predicate) => of_builtin(predicate),
                None if program.clauses(predicate).any(has_conditional) => Nature::Sensitive,
                _ => Nature::Pure,
            }
        };
        *self.natures.entry(predicate).or_insert_with_key(|predicate| {
            let reach = program.reach(&predicate.open_goal());
            reach.predicates.iter().map(own).max().unwrap_or(Nature::Sensitive)
        })
    }

    /// Whether the goal could raise an error, given other facts or arguments.
    pub fn may_raise(&mut self, goal: &Term) -> bool {
        let program = self.program;
        let is_safe = |it: &Predicate| {
            !program.is_builtin(it)
                || of_builtin(it) == Nature::Pure
                || is_harmless_test(it)
                || matches!(it.name.as_str(), "!" | "once")
        };
        *self.raising.entry(goal.renumbered()).or_insert_with(|| {
            let reach = program.reach(goal);
            reach.opaque || !reach.predicates.iter().all(is_safe)
        })
    }

    /// Whether all the goal's variables are ground once it has succeeded, however it was called.
    pub fn grounds(&mut self, goal: &Term) -> bool {
        let Some(predicate) = goal.predicate() else { return false };
        if self.program.is_builtin(&predicate) {
            return evaluated(goal).is_some() || goal.parts().is_some_and(|it| it.0 == "between");
        }
        if self.program.facts(&predicate).is_some() {
            return true;
        }
        if let Some(&known) = self.grounding.get(&predicate) {
            return known;
        }
        // A clause may assume it of its own predicate, by induction on proofs, but not of a caller.
        self.grounding.insert(predicate.clone(), false);
        let program = self.program;
        let holds = program.clause_count(&predicate) > 0
            && program.clauses(&predicate).all(|clause| {
                let is_own = |goal: &Term| goal.predicate().as_ref() == Some(&predicate);
                let grounding = clause.body.iter().filter(|it| is_own(it) || self.grounds(it));
                let ground: HashSet<Var> = grounding.flat_map(Term::vars).collect();
                clause.head.vars().all(|var| ground.contains(&var))
            });
        self.grounding.insert(predicate, holds);
        holds
    }
}

/// A predicate that calls `target` where the order or the number of its answers can show.
pub(crate) fn order_watcher(program: &Program, target: &Predicate) -> Option<Predicate> {
    let leads_there = |goal: &Term| {
        let reach = program.reach(goal);
        reach.opaque || reach.predicates.contains(target)
    };
    let is_watching = |goal: &Term| match goal.parts() {
        Some(("\\+" | "not", [_]) | ("forall", [_, _]) | ("call" | "maplist", _)) => false,
        Some(("->" | "*->", [condition, _])) => leads_there(condition),
        _ => goal.predicate().is_some_and(|it| program.is_builtin(&it)) && leads_there(goal),
    };
    let watches = |clause: Clause| {
        let (guard, mut pending) = (&clause.body[..guard_length(&clause)], Vec::new());
        pending.extend(&clause.body);
        while let Some(goal) = pending.pop() {
            for branch in branches(goal) {
                if is_watching(branch) {
                    return true;
                }
                if let Some(("->" | "*->", [_, then])) = branch.parts() {
                    pending.push(then);
                }
            }
        }
        guard.iter().any(leads_there)
    };
    program.predicates().find(|p| program.facts(p).is_none() && program.clauses(p).any(watches))
}

struct Goal {
    nature: Nature,
    vars: HashSet<Var>,
    grounds: bool,
    may_raise: bool,
    binds_nothing: bool,
}

/// A clause's body, ready to be put in other orders. An order lists positions in that body.
pub(crate) struct Body {
    head: HashSet<Var>,
    goals: Vec<Goal>,
    pub guard: usize,
}

/// What is certain of a variable at some point in a body.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Untouched,
    Ground,
    Unknown,
}

impl Body {
    pub fn new(clause: &Clause, analysis: &mut Analysis) -> Body {
        let goal = |goal: &Term| Goal {
            nature: analysis.nature(goal),
            vars: goal.vars().collect(),
            grounds: analysis.grounds(goal),
            may_raise: analysis.may_raise(goal),
            binds_nothing: goal.predicate().is_some_and(|it| is_harmless_test(&it)),
        };
        let goals = clause.body.iter().map(goal).collect();
        Body { head: clause.head.vars().collect(), goals, guard: guard_length(clause) }
    }

    pub fn nature(&self, position: usize) -> Nature {
        self.goals[position].nature
    }

    /// Whether any of these goals could raise an error.
    pub fn may_raise(&self, goals: std::ops::Range<usize>) -> bool {
        self.goals[goals].iter().any(|goal| goal.may_raise)
    }

    /// Whether the answers first come in the same order for any facts: only tests have moved.
    pub fn keeps_order(&self, order: &[usize]) -> bool {
        let generators = |order: &[usize]| {
            let binds = |&(before, &at): &(usize, &usize)| {
                let is_ground =
                    |var: &Var| self.state(*var, order[..before].iter().copied()) == State::Ground;
                !self.goals[at].binds_nothing && !self.goals[at].vars.iter().all(is_ground)
            };
            Vec::from_iter(order.iter().enumerate().filter(binds).map(|(_, &at)| at))
        };
        generators(order) == generators(&Vec::from_iter(0..order.len()))
    }

    fn state(&self, var: Var, before: impl Iterator<Item = usize>) -> State {
        let mut touching = before.map(|at| &self.goals[at]).filter(|it| it.vars.contains(&var));
        match touching.next() {
            None => State::Untouched,
            Some(first) if first.grounds || touching.any(|goal| goal.grounds) => State::Ground,
            Some(_) => State::Unknown,
        }
    }

    /// Whether the goal at `position` means after `before` what it means where it was written.
    fn may_follow(&self, before: &[usize], position: usize) -> bool {
        let goal = &self.goals[position];
        let now = |var: Var| self.state(var, before.iter().copied());
        let is_in_place = before.len() == position && before.iter().all(|&at| at < position);
        // Any goal may be what keeps another from raising an error, so none crosses one that can.
        let overtakes = (0..position).any(|at| self.goals[at].may_raise && !before.contains(&at));
        match goal.nature {
            _ if is_in_place => true,
            _ if goal.may_raise || overtakes => false,
            Nature::Pure | Nature::Arithmetic => true,
            Nature::Sensitive => goal
                .vars
                .iter()
                .all(|&var| now(var) != State::Unknown && now(var) == self.state(var, 0..position)),
        }
    }

    /// The orders in which one goal has moved.
    pub fn moves(&self) -> Vec<Vec<usize>> {
        let movable = self.guard..self.goals.len();
        let pairs = movable.clone().flat_map(|from| movable.clone().map(move |to| (from, to)));
        let moved = pairs.filter(|&(from, to)| from != to && from != to + 1).map(|(from, to)| {
            let mut order: Vec<usize> = (0..self.goals.len()).filter(|&at| at != from).collect();
            order.insert(to, from);
            order
        });
        let is_sound =
            |order: &Vec<usize>| (0..order.len()).all(|k| self.may_follow(&order[..k], order[k]));
        moved.filter(is_sound).collect()
    }

    /// Up to `most` orders that start from any goal, test as early as they can, and make no cross
    /// product that they can avoid, given that these variables are bound by the call.
    pub fn joins(&self, inputs: &HashSet<Var>, most: usize) -> Vec<Vec<usize>> {
        let mut orders: Vec<Vec<usize>> = vec![(0..self.guard).collect()];
        for _ in self.guard..self.goals.len() {
            let mut longer = Vec::new();
            for order in &orders {
                let is_bound = |var: &Var| {
                    inputs.contains(var)
                        || order.iter().any(|&at| self.goals[at].vars.contains(var))
                };
                let ready = (self.guard..self.goals.len())
                    .filter(|at| !order.contains(at) && self.may_follow(order, *at));
                let mut next: Vec<usize> = ready.collect();
                let is_linked = |at: &usize| self.goals[*at].vars.iter().any(is_bound);
                match next.iter().find(|&&at| self.goals[at].vars.iter().all(is_bound)) {
                    Some(&test) => next = vec![test],
                    None if order.len() > self.guard && next.iter().any(is_linked) => {
                        next.retain(is_linked);
                    }
                    None => {}
                }
                longer.extend(next.into_iter().map(|at| [order.as_slice(), &[at]].concat()));
            }
            let stride = longer.len().div_ceil(most).max(1);
            orders = longer.into_iter().step_by(stride).collect();
        }
        orders
    }

    /// Whether these goals bind nothing that the rest of the clause sees, so that a second answer
    /// from them can only repeat work.
    pub fn is_mere_test(&self, goals: std::ops::Range<usize>) -> bool {
        let is_outside = |var: &Var| {
            let mut others = self.goals.iter().enumerate().filter(|(at, _)| !goals.contains(at));
            self.head.contains(var) || others.any(|(_, goal)| goal.vars.contains(var))
        };
        let mut vars = self.goals[goals.clone()].iter().flat_map(|goal| &goal.vars);
        vars.all(|var| !is_outside(var) || self.state(*var, 0..goals.start) == State::Ground)
    }
}
