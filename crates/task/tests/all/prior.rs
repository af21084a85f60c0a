//! The costs of predicates: declared, derived and mistaken.

use ulearn_task::Task;

use crate::support::{errors, shown, task};

const FAMILY: &str = "\
:- modeh(1, heir(+person, +person)).
:- modeb(*, parent(+person, -person)).
:- modeb(*, age(+person, -years)).
:- modeb(1, older(+person, +person)).
:- modeb(*, ancestor(+person, -person)).
:- modeb(1, related(+person, +person)).
:- modeb(1, not(parent(+person, +person))).

parent(ann, bob). parent(ann, dee). parent(bob, cat).
age(ann, 70). age(bob, 40). age(cat, 10).
older(X, Y) :- age(X, A), age(Y, B), A > B.
ancestor(X, Y) :- parent(X, Y).
ancestor(X, Y) :- parent(X, Z), ancestor(Z, Y).
related(X, Y) :- ancestor(X, Y).

pos(heir(ann, cat)).
neg(heir(bob, ann)).
";

fn family(more: &str) -> Task {
    task(&format!("{FAMILY}{more}"))
}

/// The costs above 1.
fn costs(task: &Task) -> String {
    let costs = task.bias.prior.iter().map(|(predicate, cost)| format!("{predicate}={cost}"));
    costs.collect::<Vec<_>>().join(" ")
}

#[test]
fn costs_are_declared_singly_or_in_lists_and_the_last_stands() {
    assert!(family("").bias.prior.is_uniform());
    assert!(family(":- predicate_cost(age/2, 1).").bias.prior.is_uniform());
    let task = family(":- predicate_cost([age/2, older/2], 3).\npredicate_cost(age/2, 5).");
    assert_eq!(costs(&task), "age/2=5 older/2=3");
    assert_eq!(shown(&task.check()), "");
}

#[test]
fn a_clause_costs_its_head_and_its_literals_through_negation() {
    let task = family(":- predicate_cost([parent/2, heir/2], 4).");
    let theory =
        ulearn_task::ClauseFile::text("t.pl", "heir(A,B) :- age(A,_), \\+ parent(A,B).").unwrap();
    assert_eq!(task.bias.prior.clause_cost(&theory.clauses(Some(&task)).unwrap()[0]), 1 + 1 + 4);
}

#[test]
fn favour_reads_costs_off_the_background_and_declarations_win() {
    let favouring = |what| costs(&family(&format!(":- set(favour, {what}).")));
    assert_eq!(favouring("determinate"), "parent/2=2 ancestor/2=2");
    assert_eq!(favouring("cheap"), "older/2=2 ancestor/2=3 related/2=3");
    assert_eq!(favouring("both"), "parent/2=2 older/2=2 ancestor/2=4 related/2=3");
    let declared = family(":- predicate_cost(parent/2, 1).\n:- set(favour, determinate).");
    assert_eq!(costs(&declared), "ancestor/2=2");
}

#[test]
fn without_modes_the_last_argument_is_the_output() {
    let facts = "p(a,b). p(a,c). q(a,b). q(c,b). r(a). r(b). pos(t(a)).";
    assert_eq!(costs(&task(&format!(":- set(favour, determinate).\n{facts}"))), "p/2=2");
}

#[test]
fn a_misspelt_predicate_is_a_warning_with_its_place() {
    let warning = shown(&family(":- predicate_cost(parnet/2, 3).").check());
    for part in ["no body may call `parnet/2`", "task.pl:18", "did you mean `parent/2`?"] {
        assert!(warning.contains(part), "{warning}");
    }
}

#[test]
fn a_bad_cost_is_an_error_with_its_place() {
    for cost in ["0", "-1", "1.5", "101", "high", "_"] {
        let error = errors(&format!("{FAMILY}:- predicate_cost(age/2, {cost})."));
        assert!(error.contains("is not a cost") && error.contains("task.pl:18"), "{error}");
    }
    assert!(errors(":- predicate_cost(age, 2).").contains("expected a name and an arity"));
}
