% Calling a goal on each item of a list, and lambda expressions.

%! maplist/2
maplist(_, []).
maplist(G, [X1|X1s]) :-
    call(G, X1), maplist(G, X1s).

%! maplist/3
maplist(_, [], []).
maplist(G, [X1|X1s], [X2|X2s]) :-
    call(G, X1, X2), maplist(G, X1s, X2s).

%! maplist/4
maplist(_, [], [], []).
maplist(G, [X1|X1s], [X2|X2s], [X3|X3s]) :-
    call(G, X1, X2, X3), maplist(G, X1s, X2s, X3s).

%! maplist/5
maplist(_, [], [], [], []).
maplist(G, [X1|X1s], [X2|X2s], [X3|X3s], [X4|X4s]) :-
    call(G, X1, X2, X3, X4), maplist(G, X1s, X2s, X3s, X4s).

%! maplist/6
maplist(_, [], [], [], [], []).
maplist(G, [X1|X1s], [X2|X2s], [X3|X3s], [X4|X4s], [X5|X5s]) :-
    call(G, X1, X2, X3, X4, X5), maplist(G, X1s, X2s, X3s, X4s, X5s).

%! foldl/4
foldl(_, [], V, V).
foldl(G, [X1|X1s], V0, V) :-
    call(G, X1, V0, V1), foldl(G, X1s, V1, V).

%! foldl/5
foldl(_, [], [], V, V).
foldl(G, [X1|X1s], [X2|X2s], V0, V) :-
    call(G, X1, X2, V0, V1), foldl(G, X1s, X2s, V1, V).

%! foldl/6
foldl(_, [], [], [], V, V).
foldl(G, [X1|X1s], [X2|X2s], [X3|X3s], V0, V) :-
    call(G, X1, X2, X3, V0, V1), foldl(G, X1s, X2s, X3s, V1, V).

%! include/3
include(_, [], []).
include(G, [X|Xs], Kept) :- ( call(G, X) -> Kept = [X|Rest] ; Kept = Rest ), include(G, Xs, Rest).

%! exclude/3
exclude(_, [], []).
exclude(G, [X|Xs], Kept) :- ( call(G, X) -> Kept = Rest ; Kept = [X|Rest] ), exclude(G, Xs, Rest).

%! partition/4
partition(_, [], [], []).
partition(G, [X|Xs], Yes, No) :-
    ( call(G, X) -> Yes = [X|Ys], No = Ns ; Yes = Ys, No = [X|Ns] ), partition(G, Xs, Ys, Ns).

%! partition/5
partition(_, [], [], [], []).
partition(G, [X|Xs], Less, Equal, Greater) :-
    call(G, X, Order),
    (   Order == (<) -> Less = [X|Ls], partition(G, Xs, Ls, Equal, Greater)
    ;   Order == (=) -> Equal = [X|Es], partition(G, Xs, Less, Es, Greater)
    ;   must_be(oneof([<, =, >]), Order), Greater = [X|Gs], partition(G, Xs, Less, Equal, Gs)
    ).

%! scanl/4
scanl(_, [], V, [V]).
scanl(G, [X|Xs], V0, [V0|Vs]) :- call(G, X, V0, V1), scanl(G, Xs, V1, Vs).

%! max_member/3
max_member(G, Max, [X|Xs]) :- best_(Xs, G, max, X, Max).

%! min_member/3
min_member(G, Min, [X|Xs]) :- best_(Xs, G, min, X, Min).

%! best_/5
best_([], _, _, Best, Best).
best_([X|Xs], G, End, Old, Best) :-
    ( ( End == max -> call(G, X, Old) ; call(G, Old, X) ) -> New = Old ; New = X ),
    best_(Xs, G, End, New, Best).

%! convlist/3
convlist(_, [], []).
convlist(G, [X|Xs], L) :- ( call(G, X, Y) -> L = [Y|Ys] ; L = Ys ), convlist(G, Xs, Ys).

%! predsort/3
predsort(_, [], []) :- !.
predsort(_, [X], [X]) :- !.
predsort(G, L, Sorted) :-
    halves_(L, L, A, B), predsort(G, A, As), predsort(G, B, Bs), predsort_(As, Bs, G, Sorted).

%! halves_/4
halves_([_, _|Fast], [X|Slow], [X|A], B) :- !, halves_(Fast, Slow, A, B).
halves_(_, B, [], B).

%! predsort_/4
predsort_([], Bs, _, Bs) :- !.
predsort_(As, [], _, As) :- !.
predsort_([A|As], [B|Bs], G, L) :-
    call(G, Order, A, B), !,
    (   Order == (<) -> L = [A|Rest], predsort_(As, [B|Bs], G, Rest)
    ;   Order == (>) -> L = [B|Rest], predsort_([A|As], Bs, G, Rest)
    ;   Order == (=) -> predsort_([A|As], Bs, G, L)
    ).

%! >>/2
'>>'(Params, Body) :- '$lambda'(Params, Body, []).

%! >>/3
'>>'(Params, Body, A1) :- '$lambda'(Params, Body, [A1]).

%! >>/4
'>>'(Params, Body, A1, A2) :- '$lambda'(Params, Body, [A1, A2]).

%! >>/5
'>>'(Params, Body, A1, A2, A3) :- '$lambda'(Params, Body, [A1, A2, A3]).

%! >>/6
'>>'(Params, Body, A1, A2, A3, A4) :- '$lambda'(Params, Body, [A1, A2, A3, A4]).

%! >>/7
'>>'(Params, Body, A1, A2, A3, A4, A5) :- '$lambda'(Params, Body, [A1, A2, A3, A4, A5]).

%! $lambda/3
'$lambda'(Params, Body, Args) :-
    copy_term(Params-Body, Copy-Goal),
    ( Params = Free/_ -> Copy = Free/Formals ; Formals = Copy ),
    '$bind'(Formals, Args, Extra), apply(Goal, Extra).

%! $bind/3
'$bind'([X|Formals], [A|Args], Extra) :- !, X = A, '$bind'(Formals, Args, Extra).
'$bind'(_, Extra, Extra).
