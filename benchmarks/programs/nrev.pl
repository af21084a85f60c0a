% Naive reverse of 30 elements: deterministic calls that build lists.

app([], L, L).
app([X|Xs], L, [X|Ys]) :- app(Xs, L, Ys).

nrev([], []).
nrev([X|Xs], Reversed) :- nrev(Xs, Rest), app(Rest, [X], Reversed).

bench :-
    numlist(1, 30, List),
    forall(between(1, 60000, _), nrev(List, [30|_])).
