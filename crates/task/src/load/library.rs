//! The predicates that a task's dialect has built in. They are added as ordinary clauses, unless the
//! task defines them.

use hashbrown::HashSet;
use ulearn_syntax::{Clause, Predicate, Term};

use super::reading::Reading;
use crate::Diagnostic;
use crate::dialect::library;
use crate::goals::leaves;
use crate::suggest::listing;

/// Progol's built-ins that standard Prolog lacks. Its modes may name them as types.
const PROGOL: &str = r"
    any(_).
    constant(X) :- atomic(X).
    int(X) :- integer(X).
    nat(X) :- integer(X), X >= 0.
    otherwise.
    in(X, (A, B)) :- !, (X = A ; in(X, B)).
    in(X, X).
";

const PROGOL_IF_CALLED: &str = r"
    element(X, [Y|Ys]) :- X = Y ; element(X, Ys).
";

/// Lets the search call Progol's `prune(Head, Body)` as Aleph's `prune(Clause)`.
const PROGOL_PRUNE: &str = r"
    prune((Head :- Body)) :- !, prune(Head, Body).
    prune(Head) :- prune(Head, true).
";

/// Helpers of Aleph's that tasks call, since they share its namespace.
const ALEPH_IF_CALLED: &str = r"
    aleph_member(X, List) :- member(X, List).
    aleph_delete(X, List, Rest) :- select(X, List, Rest).
    aleph_random(X) :- X is random_float.
";

/// The comparisons of `library(clpfd)`, and linear equations in one unknown. A goal that would
/// have to wait for a binding raises an instantiation error.
const CLPFD: &str = r"
    #=(X, Y) :- ( var(X) -> X is Y ; ground(X-Y) -> X =:= Y ; ground(X) -> clpfd_solve(Y, X) ; clpfd_solve(X, Y) ).
    #\=(X, Y) :- X =\= Y.
    #<(X, Y) :- X < Y.
    #>(X, Y) :- X > Y.
    #=<(X, Y) :- X =< Y.
    #>=(X, Y) :- X >= Y.
";

/// An unbound variable takes each value of its domain in turn, so labelling has nothing left to do.
const CLPFD_IF_CALLED: &str = r"
    clpfd_solve(X, V) :- var(X), !, X is V.
    clpfd_solve(-A, V) :- !, clpfd_solve(A, -V).
    clpfd_solve(A+B, V) :- !, ( ground(A) -> clpfd_solve(B, V-A) ; clpfd_solve(A, V-B) ).
    clpfd_solve(A-B, V) :- !, ( ground(A) -> clpfd_solve(B, A-V) ; clpfd_solve(A, V+B) ).
    clpfd_solve(A*B, V) :- ground(A), !, V mod A =:= 0, clpfd_solve(B, V//A).
    clpfd_solve(A*B, V) :- ground(B), !, clpfd_solve(B*A, V).
    clpfd_solve(X, V) :- X =:= V.
    in(X, Domain) :- var(X), !, findall(V, clpfd_value(Domain, V), Vs), sort(Vs, All), member(X, All).
    in(X, Domain) :- X =:= X >> 0, once(clpfd_value(Domain, X)).
    clpfd_value(Domain, _) :- var(Domain), !, throw(error(instantiation_error, _)).
    clpfd_value(A \/ B, X) :- !, ( clpfd_value(A, X) ; clpfd_value(B, X) ).
    clpfd_value(..(inf, High), X) :- !, ( High == sup -> X =:= X ; X =< High ).
    clpfd_value(..(Low, sup), X) :- !, X >= Low.
    clpfd_value(..(Low, High), X) :- !, between(Low, High, X).
    clpfd_value(X, X).
    ins([], _).
    ins([X|Xs], Domain) :- in(X, Domain), ins(Xs, Domain).
    label(Xs) :- ( ground(Xs) -> true ; throw(error(instantiation_error, _)) ).
    indomain(X) :- label([X]).
    all_different(Xs) :- label(Xs), sort(Xs, Set), same_length(Xs, Set).
    all_distinct(Xs) :- all_different(Xs).
";

/// The rest of `library(clpfd)`, which needs a solver.
const CLPFD_LACKING: &str = r"labeling sum scalar_product tuples_in lex_chain serialized element
    global_cardinality circuit cumulative disjoint2 automaton chain zcompare fd_var fd_inf fd_sup
    fd_size fd_dom #<==> #==> #<== #\/ #/\ #\";

fn clauses(text: &str) -> impl Iterator<Item = Clause> {
    library(text).filter_map(|term| Clause::from_term(&term))
}

impl Reading {
    pub(super) fn supply_library(&mut self) {
        let prunes = self.progol && self.builder.has_clauses(&Predicate::new("prune", 2));
        let clpfd = self.declared.clpfd;
        let wanted = |libraries: [(bool, &'static str); 3]| {
            libraries.into_iter().filter(|it| it.0).flat_map(|it| clauses(it.1))
        };
        let bias = &self.declared.bias;
        let mut called: HashSet<Predicate> = self.landmarks.calls.keys().cloned().collect();
        called.extend(bias.bodies.iter().map(|mode| mode.callee()));
        called.extend(bias.popper.iter().flat_map(|it| &it.bodies).map(|it| it.predicate.clone()));
        let uses_aleph = called.iter().any(|it| it.name.as_str().starts_with("aleph_"));

        let mut supplied: Vec<Clause> =
            wanted([(self.progol, PROGOL), (prunes, PROGOL_PRUNE), (clpfd, CLPFD)]).collect();
        let on_call = [
            (self.progol, PROGOL_IF_CALLED),
            (uses_aleph, ALEPH_IF_CALLED),
            (clpfd, CLPFD_IF_CALLED),
        ];
        let mut spare: Vec<Clause> = wanted(on_call).collect();
        for accessor in ["setting", "aleph_setting"] {
            if called.contains(&Predicate::new(accessor, 2)) {
                spare.extend(self.setting_facts(accessor).iter().filter_map(Clause::from_term));
            }
        }
        if !self.declared.flags.is_empty() {
            spare.extend(self.flag_facts());
        }
        let targets = bias.targets();
        let is_free = |it: &Clause| {
            let predicate = it.predicate();
            !self.builder.has_clauses(&predicate) && !targets.contains(&predicate)
        };
        supplied.retain(is_free);
        spare.retain(is_free);
        let mut followed = 0;
        loop {
            let goals = supplied[followed..].iter().flat_map(|it| &it.body).flat_map(leaves);
            called.extend(goals.filter_map(Term::predicate));
            followed = supplied.len();
            supplied.extend(spare.extract_if(.., |it| called.contains(&it.predicate())));
            if supplied.len() == followed {
                break;
            }
        }
        for clause in &supplied {
            self.builder.add(&clause.to_term()).expect("the supplied clauses are well formed");
        }
        if let Some(flag) = supplied
            .iter()
            .map(Clause::predicate)
            .find(|it| it.name.as_str() == "current_prolog_flag")
        {
            // A proof may set a flag too.
            self.builder.dynamic(&flag);
        }
        if clpfd {
            self.refuse_solving();
        }
    }

    fn refuse_solving(&mut self) {
        let is_lacking = |called: &Predicate| {
            CLPFD_LACKING.split_whitespace().any(|name| name == called.name.as_str())
                && !self.builder.has_clauses(called)
        };
        let lacking: Vec<_> = self.landmarks.calls.iter().filter(|it| is_lacking(it.0)).collect();
        if let Some((_, place)) = lacking.first() {
            let names = listing(lacking.iter().map(|it| it.0));
            let error =
                Diagnostic::error(format!("ulearn lacks constraint solving, and so {names}"));
            let help = "write it with arithmetic and `between/3`".to_owned();
            self.diagnose(error.at((*place).clone()).help(help));
        }
    }
}
