% Searching terms, taking bodies apart, and checking types.

%! ?=/2
'?='(X, Y) :- ( X == Y -> true ; X \= Y ).

%! variant/2
variant(X, Y) :- X =@= Y.

%! subsumes_chk/2
subsumes_chk(General, Specific) :- subsumes_term(General, Specific).

%! term_variables/3
term_variables(Term, Vars, Tail) :- term_variables(Term, Own), append(Own, Tail, Vars).

%! numbervars/1
numbervars(Term) :- numbervars(Term, 0, _).

%! compound_name_arity/3
compound_name_arity(Term, Name, Arity) :- functor(Term, Name, Arity), must_be(compound, Term).

%! compound_name_arguments/3
compound_name_arguments(Term, Name, Args) :- Term =.. [Name|Args], must_be(compound, Term).

%! same_functor/2
same_functor(X, Y) :- ( var(X) -> functor(Y, F, N), functor(X, F, N) ; functor(X, F, N), functor(Y, F, N) ).

%! mapargs/3
mapargs(G, X, Y) :- same_functor(X, Y), X =.. [_|Xs], Y =.. [_|Ys], maplist(G, Xs, Ys).

%! varnumbers/2
varnumbers(Term, Copy) :- varnumbers_(_, Term, Copy).

%! varnumbers_/3
varnumbers_(_, Term, Copy) :- \+ compound(Term), !, Copy = Term.
varnumbers_(Vars, '$VAR'(N), Copy) :- integer(N), !, memberchk(N-Var, Vars), Copy = Var.
varnumbers_(Vars, Term, Copy) :- mapargs(varnumbers_(Vars), Term, Copy).

%! strip_module/3
strip_module(Term, Module, Plain) :- strip_module_(Term, user, Module, Plain).

%! strip_module_/4
strip_module_(Term, _, Module, Plain) :- nonvar(Term), Term = M:Inner, atom(M), !, strip_module_(Inner, M, Module, Plain).
strip_module_(Term, Module, Module, Term).

%! sub_term/2
sub_term(Term, Term).
sub_term(Part, Term) :- compound(Term), arg(_, Term, Arg), sub_term(Part, Arg).

%! contains_term/2
contains_term(Part, Term) :- sub_term(Part, Term), !.

%! contains_var/2
contains_var(Part, Term) :- sub_term(Found, Term), Found == Part, !.

%! sub_var/2
sub_var(Part, Term) :- contains_var(Part, Term).

%! free_of_term/2
free_of_term(Part, Term) :- \+ sub_term(Part, Term).

%! free_of_var/2
free_of_var(Part, Term) :- \+ contains_var(Part, Term).

%! occurrences_of_term/3
occurrences_of_term(Part, Term, N) :- aggregate_all(count, sub_term(Part, Term), N).

%! occurrences_of_var/3
occurrences_of_var(Part, Term, N) :- aggregate_all(count, ( sub_term(Found, Term), Found == Part ), N).

%! comma_list/2
comma_list(Body, Goals) :- '$chain'(',', Body, Goals).

%! semicolon_list/2
semicolon_list(Body, Goals) :- '$chain'(;, Body, Goals).

%! $chain/3
'$chain'(Name, Body, Goals) :- var(Body), !, chain_(Goals, Name, Body).
'$chain'(Name, Body, Goals) :- unchain_(Body, Name, Found, []), Goals = Found.

%! chain_/3
chain_([Goal], _, Goal).
chain_([Goal, Next|Goals], Name, Body) :- Body =.. [Name, Goal, Rest], chain_([Next|Goals], Name, Rest).

%! unchain_/4
unchain_(Body, Name, Goals, Rest) :-
    compound(Body), Body =.. [Name, A, B], !, unchain_(A, Name, Goals, More), unchain_(B, Name, More, Rest).
unchain_(Goal, _, [Goal|Rest], Rest).

%! must_be/2
must_be(Type, X) :-
    (   is_of_type(Type, X) -> true
    ;   var(X) -> instantiation_error(X)
    ;   type_error(Type, X)
    ).

%! is_of_type/2
is_of_type(Type, X) :-
    ( nonvar(Type), '$type_test'(Type, X, Test) -> '$call'(Test) ; existence_error(type, Type) ).

%! $type_test/3
'$type_test'(Type, X, call(Type, X)) :-
    memberchk(Type, [any, atom, atomic, callable, compound, float, ground, integer, nonvar, number, string, var]).
'$type_test'(boolean, X, ( X == true -> true ; X == false )).
'$type_test'(nonneg, X, ( integer(X), X >= 0 )).
'$type_test'(positive_integer, X, ( integer(X), X > 0 )).
'$type_test'(negative_integer, X, ( integer(X), X < 0 )).
'$type_test'(between(Low, High), X, ( call(Kind, X), X >= Low, X =< High )) :-
    ( integer(Low), integer(High) -> Kind = integer ; Kind = number ).
'$type_test'(oneof(L), X, ( nonvar(X), \+ \+ memberchk(X, L) )).
'$type_test'(pair, X, ( nonvar(X), X = _-_ )).
'$type_test'(list, X, is_list(X)).
'$type_test'(list(Type), X, ( is_list(X), maplist(is_of_type(Type), X) )).

%! instantiation_error/1
instantiation_error(_) :- throw(error(instantiation_error, _)).

%! type_error/2
type_error(Type, X) :- throw(error(type_error(Type, X), _)).

%! domain_error/2
domain_error(Domain, X) :- throw(error(domain_error(Domain, X), _)).

%! existence_error/2
existence_error(Kind, X) :- throw(error(existence_error(Kind, X), _)).
