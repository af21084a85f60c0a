use ulearn_learner::Control;
use ulearn_progol::Progol;
use ulearn_syntax::Term;
use ulearn_testing::{clauses, problem, task, try_learn};

use crate::covering::{learn, shapes};

const USES: &str = "uses((G, _), G). uses((_, Gs), G) :- uses(Gs, G). uses(G, G).";

#[test]
fn prune_and_constraints_rule_clauses_out() {
    for hook in [
        "prune((_ :- Body)) :- uses(Body, round(_)).",
        "false :- hypothesis(_, Body, _), uses(Body, round(_)).",
    ] {
        assert_eq!(
            clauses(&learn(&shapes(&format!("{USES} {hook}")))),
            ["good(A):-small(A)."],
            "{hook}"
        );
    }
}

#[test]
fn a_constraint_sees_the_clause_as_part_of_the_theory() {
    let learned = learn(&shapes("red(odd). round(odd). false :- good(odd)."));
    assert_eq!(clauses(&learned), ["good(A):-small(A)."]);
}

#[test]
fn a_literal_that_rules_out_no_negative_may_satisfy_a_constraint() {
    let learned = learn(":- modeh(1, p(+t)). :- modeb(1, q(+t)). q(a). pos(p(a)). false :- p(b).");
    assert_eq!(clauses(&learned), ["p(A):-q(A)."]);
}

#[test]
fn the_users_cost_chooses_the_clause() {
    let learned =
        learn(&shapes(":- set(evalfn, user). cost(_, [P, _, L], Cost) :- Cost is -(P + 10 * L)."));
    assert_eq!(clauses(&learned)[0], "good(A):-red(A),round(A),small(A).");
}

#[test]
fn a_hook_that_raises_an_error_stops_the_run() {
    let error = try_learn(&Progol, &task(&shapes("prune(_) :- _ is foo + 1."))).unwrap_err();
    assert!(error.to_string().contains("prune/1"), "{error}");
}

#[test]
fn refine_replaces_the_bottom_clause() {
    let learned = learn(&shapes(
        ":- set(refine, user). refine(false, (good(A) :- round(A))).
         refine((good(A) :- round(A)), (good(A) :- round(A), A < 5)).",
    ));
    assert_eq!(clauses(&learned), ["good(A):-round(A),A<5."]);
}

#[test]
fn a_lazy_predicate_sees_all_the_values() {
    let learned = learn(
        ":- modeh(1, p(+n)). :- modeb(1, above(+n, #n)). :- lazy_evaluate(above/2).
         above([_, Negatives], Cut) :- !, last(Negatives, Cut).
         above(X, Cut) :- X > Cut.
         pos(p(9)). pos(p(7)). neg(p(2)). neg(p(5)).",
    );
    assert_eq!(clauses(&learned), ["p(A):-above(A,5)."]);
}

#[test]
fn commutative_literals_appear_once_in_a_bottom_clause() {
    let bottom_length = |declaration| {
        let task = task(&format!(
            ":- modeh(1, p(+n, +n)). :- modeb(1, near(+n, +n)). {declaration} near(1, 2). near(2, 1). pos(p(1, 2))."
        ));
        let atom = Term::compound("p", [Term::Int(1), Term::Int(2)]);
        Progol.inspect(&problem(&task), &atom, &Control::default()).unwrap().bottoms[0].body.len()
    };
    assert_eq!(
        ["", ":- commutative(near/2).", ":- symmetric(near/2)."].map(bottom_length),
        [2, 1, 1]
    );
}

#[test]
fn splitvars_frees_a_clause_from_its_seeds_coincidences() {
    let text = ":- modeh(1, p(+n, +n)). :- modeb(1, q(+n)). :- set(minpos, 3).
                q(1). q(2). pos(p(1, 1)). pos(p(2, 2)). pos(p(1, 5)). neg(p(3, 3)). neg(p(4, 1)).";
    let first_seed = |text: &str| {
        let (task, atom) = (task(text), Term::compound("p", [Term::Int(1), Term::Int(1)]));
        let best = Progol.inspect(&problem(&task), &atom, &Control::default()).unwrap().best;
        best.map(|best| best.counts.positives)
    };
    assert_eq!(first_seed(text), None);
    assert_eq!(first_seed(&format!("{text} :- set(splitvars, true).")), Some(3));
}

#[test]
fn newvars_and_language_limit_a_clause() {
    let text = ":- modeh(1, p(+t)). :- modeb(1, next(+t, -t)). next(a, b). next(b, c). next(x, y). pos(p(a)). neg(p(x)).";
    let with = |setting| learn(&format!("{text} :- set({setting}).")).theory.clauses.len();
    assert_eq!(["newvars, 2", "newvars, 1", "language, 2", "language, 1"].map(with), [1, 0, 1, 0]);
}

#[test]
fn a_narrow_beam_follows_only_the_best_node() {
    let text =
        shapes(":- set(minpos, 4). :- modeb(1, any(+item)). any(N) :- N < 6. :- set(openlist, 1).");
    assert!(learn(&text).theory.clauses.is_empty());
    assert_eq!(learn(&format!("{text} :- set(openlist, 3).")).theory.clauses.len(), 1);
}

#[test]
fn induce_cover_scores_on_all_the_positives() {
    let text = ":- modeh(1, p(+t)). :- modeb(1, a(+t)). :- modeb(1, b(+t)). :- modeb(1, c(+t)).
                a(1). a(2). a(3). b(4). c(2). c(3). c(4). pos(p(1)). pos(p(2)). pos(p(3)). pos(p(4)). neg(p(5)).";
    let second =
        |strategy| clauses(&learn(&format!("{text} :- set(strategy, {strategy}).")))[1].clone();
    assert_eq!(
        ["induce", "induce_cover", "induce_max"].map(second),
        ["p(A):-b(A).", "p(A):-c(A).", "p(A):-c(A)."]
    );
}
