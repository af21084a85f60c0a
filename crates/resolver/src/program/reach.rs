//! What a goal may call.

use indexmap::IndexSet;
use ulearn_syntax::{Predicate, Term};

use crate::Program;

/// All that running a goal may lead to.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// The predicates that the goal or the user's clauses beneath it call or inspect, in order of
    /// discovery. Built-ins, library predicates and unknown ones are included; the connectives
    /// `,` `;` `->` `*->` `\+` and `true` are not.
    pub predicates: IndexSet<Predicate>,
    /// Whether it calls a goal that is unknown until run time.
    pub opaque: bool,
    /// Whether it may assert, retract, set a global variable or draw random numbers.
    pub stateful: bool,
}

/// The arguments of a system predicate that are goals, with the number of arguments that it adds.
pub fn goal_arguments(name: &str, arity: usize) -> Vec<(usize, usize)> {
    match (name, arity) {
        ("call" | "maplist" | "foldl" | "scanl" | "map_assoc", 1..) => vec![(0, arity - 1)],
        ("not" | "once" | "ignore" | "time" | "assertion", 1) | ("clause", 2) => vec![(0, 0)],
        ("tnot" | "distinct", 1) | ("call_nth", 2) => vec![(0, 0)],
        ("limit" | "offset" | "distinct" | "order_by", 2) => vec![(1, 0)],
        ("aggregate_all" | "aggregate", 4) => vec![(2, 0)],
        ("max_member" | "min_member", 3) | ("partition", 5) => vec![(0, 2)],
        ("forall" | "foreach", 2) => vec![(0, 0), (1, 0)],
        ("catch", 3) => vec![(0, 0), (2, 0)],

        ("findall" | "bagof" | "setof" | "aggregate_all" | "aggregate", 3)
        | ("findall", 4)
        | ("^" | ":" | "call_with_time_limit" | "with_output_to", 2) => vec![(1, 0)],

        ("include" | "exclude", 3) | ("partition", 4) => vec![(0, 1)],
        ("convlist" | "mapargs", 3) | ("map_list_to_pairs", 3) => vec![(0, 2)],
        ("predsort", 3) => vec![(0, 3)],
        _ => Vec::new(),
    }
}

/// System predicates whose goals, or whose answers, depend on the program in ways not followed here.
fn is_opaque(name: &str) -> bool {
    matches!(name, "phrase" | "apply" | ">>" | "current_predicate" | "predicate_property")
}

fn is_stateful(name: &str) -> bool {
    ["assert", "retract", "random", "randse", "record", "nb_"].iter().any(|p| name.starts_with(p))
        || matches!(
            name,
            "abolish" | "dynamic" | "erase" | "flag" | "gensym" | "op" | "set_prolog_flag"
        )
}

fn draws_random_number(expression: &Term) -> bool {
    let mut parts = expression.subterms().filter_map(Term::parts);
    parts.any(|part| matches!(part, ("random", [_]) | ("random_float", [])))
}

impl Program {
    /// Follows a goal through the user's clauses and the goal arguments of built-ins.
    pub fn reach(&self, goal: &Term) -> Reach {
        let mut reach = Reach::default();
        let mut pending = vec![(goal.clone(), 0)];
        while let Some((goal, added)) = pending.pop() {
            if let Some((":", [_, inner])) = goal.parts() {
                pending.push((inner.clone(), added));
                continue;
            }
            let Some(name) = goal.name() else {
                reach.opaque |= matches!(goal, Term::Var(_));
                continue;
            };
            let (args, arity) = (goal.args(), goal.args().len() + added);
            let mut follow = |position: usize, added| match args.get(position) {
                Some(arg) => pending.push((arg.clone(), added)),
                None => reach.opaque = true,
            };
            if let ("," | ";" | "|" | "->" | "*->", 2) | ("\\+", 1) | ("true", 0) =
                (name.as_str(), arity)
            {
                (0..arity).rev().for_each(|position| follow(position, 0));
                continue;
            }
            let predicate = Predicate::new(name.clone(), arity);
            if self.is_builtin(&predicate) {
                let name = name.as_str();
                goal_arguments(name, arity).into_iter().for_each(|(at, added)| follow(at, added));
                // What is asserted may be a rule, which may call anything.
                let may_be_rule = |t: &Term| t.parts().is_none_or(|(name, _)| name == ":-");
                reach.opaque |= is_opaque(name)
                    || (name.starts_with("assert") && args.first().is_none_or(may_be_rule));
                reach.stateful |= is_stateful(name) || args.iter().any(draws_random_number);
            } else if !reach.predicates.contains(&predicate) && self.facts(&predicate).is_none() {
                let goals = self.clauses(&predicate).flat_map(|clause| clause.body);
                let first = pending.len();
                pending.extend(goals.map(|goal| (goal, 0)));
                pending[first..].reverse();
            }
            reach.predicates.insert(predicate);
        }
        reach
    }
}
