//! What a recursive theory would prove if cycles in the data did not make it loop.

use indexmap::IndexSet;
use ulearn_syntax::{Clause, Predicate, Term};

/// A program that proves no more than `clauses` would if they were tabled, and on ground calls
/// as much. Each call carries its ancestors, and fails if it is one of them.
pub fn guarded(clauses: &[Clause]) -> Vec<Clause> {
    let defined: IndexSet<Predicate> = clauses.iter().map(Clause::predicate).collect();
    let pair = |name: &str, first: &Term, second: &Term| {
        Term::compound(name, [first.clone(), second.clone()])
    };
    let rule = |head: Term, body: &[Term]| Clause { head, body: body.to_vec() };
    let [goal, first, rest] = [0, 1, 2].map(Term::var);
    let ancestors = Term::list_with_tail([first.clone()], rest.clone());
    let lineage = Term::list_with_tail([goal.clone()], rest.clone());
    let is_new = Term::compound("\\+", [pair("$among", &goal, &rest)]);
    let mut program = vec![
        rule(pair("$among", &goal, &ancestors), &[pair("==", &goal, &first)]),
        rule(pair("$among", &goal, &ancestors), &[pair("$among", &goal, &rest)]),
        rule(pair("$call", &goal, &rest), &[is_new, pair("$clause", &goal, &lineage)]),
    ];
    let entries = defined.iter().map(Predicate::open_goal);
    program.extend(entries.map(|goal| rule(goal.clone(), &[pair("$call", &goal, &Term::NIL)])));
    program.extend(clauses.iter().map(|clause| {
        let ancestors = Term::var(clause.var_limit());
        let call = |goal: &Term| match goal.predicate().is_some_and(|it| defined.contains(&it)) {
            true => pair("$call", goal, &ancestors),
            false => goal.clone(),
        };
        let body = clause.body.iter().map(call).collect();
        Clause { head: pair("$clause", &clause.head, &ancestors), body }
    }));
    program
}

/// How to table the predicates that `clauses` define.
pub fn advice(clauses: &[Clause]) -> String {
    let defined: IndexSet<String> = clauses.iter().map(|it| it.predicate().to_string()).collect();
    format!("add `:- table {}.` to the background", Vec::from_iter(defined).join(", "))
}
