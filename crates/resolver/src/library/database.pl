% Dynamic and tabled predicates, and what is built on them. '$clause' costs a step for each clause
% that matches.

%! $live/1
% A call of a predicate that this proof has changed.
'$live'(Head) :- '$height'(Cut), '$clause'(Head, Body, _), '$run'(Body, Cut).

%! clause/2
clause(Term, Body) :- '$parts'((Term :- Body), Head, _), '$readable'(Head, Body), '$clause'(Head, Body, _).

%! retract/1
retract(Clause) :-
    '$parts'(Clause, Head, Body), '$changeable'(Head), '$clause'(Head, Body, N), '$discard'(Head, N).

%! $discard/2
'$discard'(Head, N) :- ( '$erase'(Head, N) -> true ; true ).

%! retractall/1
retractall(Term) :- '$parts'((Term :- _), Head, _), '$retractall'(Head).

%! $retractall/1
'$retractall'(Head) :- '$changeable'(Head), \+ ( '$clause'(Head, _, N), \+ '$discard'(Head, N) ).

%! abolish/1
abolish(Indicator) :- '$indicator'(Indicator, Head), '$retractall'(Head).

%! abolish/2
abolish(Name, Arity) :- '$indicator'(Name/Arity, Head), '$retractall'(Head).

%! current_predicate/1
current_predicate(Pattern) :-
    '$predicates'(Pattern, All), ( nonvar(Pattern), Pattern = _:Plain -> true ; Plain = Pattern ),
    member(Plain, All).

%! current_predicate/2
current_predicate(Name, Head) :- var(Head), !, current_predicate(Name/N), functor(Head, Name, N).
current_predicate(Name, Term) :-
    '$parts'((Term :- _), Head, _), functor(Head, Name, N), current_predicate(Name/N).

%! predicate_property/2
predicate_property(Head, P) :-
    ( var(Head) -> current_predicate(_, Head) ; true ), '$properties'(Head, Ps), member(P, Ps).

%! recorda/2
recorda(Key, Term) :- '$assert'('$record'(Key, Term), first, _).

%! recorda/3
recorda(Key, Term, '$ref'(N)) :- '$assert'('$record'(Key, Term), first, N).

%! recordz/2
recordz(Key, Term) :- '$assert'('$record'(Key, Term), last, _).

%! recordz/3
recordz(Key, Term, '$ref'(N)) :- '$assert'('$record'(Key, Term), last, N).

%! recorded/2
recorded(Key, Term) :- '$clause'('$record'(Key, Term), _, _).

%! recorded/3
recorded(Key, Term, Ref) :- '$clause'('$record'(Key, Term), _, N), Ref = '$ref'(N).

%! erase/1
erase('$ref'(N)) :- '$erase'('$record'(_, _), N).

%! nb_setval/2
nb_setval(Key, Value) :- '$retractall'('$global'(Key, _)), '$assert'('$global'(Key, Value), last, _).

%! nb_getval/2
nb_getval(Key, Value) :- '$clause'('$global'(Key, Found), _, _), !, Value = Found.
nb_getval(Key, _) :- throw(error(existence_error(variable, Key), _)).

%! nb_current/2
nb_current(Key, Value) :- '$clause'('$global'(Key, Value), _, _).

%! flag/3
flag(Key, Old, Expression) :-
    ( '$clause'('$flag'(Key, Found), _, _) -> Old = Found ; Old = 0 ),
    ( atom(Expression) -> New = Expression ; New is Expression ),
    '$retractall'('$flag'(Key, _)), '$assert'('$flag'(Key, New), last, _).

%! gensym/2
gensym(Base, Atom) :- atom_concat('$gs_', Base, Key), flag(Key, N, N+1), M is N+1, atom_concat(Base, M, Atom).

%! tnot/1
tnot(G) :- \+ '$call'(G).

%! $tabled/1
% '$table' costs a step, and '$answer' one for each answer.
'$tabled'(Goal) :- '$table'(Goal, Table, Need), '$fill'(Need, Table, Goal), '$answer'(Table, Goal).

%! $fill/3
'$fill'(read, _, _).
'$fill'(fill, Table, Goal) :-
    \+ ( '$expand'(Goal), \+ '$add'(Table, Goal) ), ( '$again' -> '$fill'(fill, Table, Goal) ; true ).
