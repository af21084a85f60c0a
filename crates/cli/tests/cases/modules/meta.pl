:- module(meta,[each/1, counted/1]).
:- dynamic limit/1.
limit(1).
:- assertz(limit(2)).
each(Xs) :- findall(X, limit(X), Xs), maplist(limit, Xs), append(_, _, mine).
append(_, _, mine).
counted(N) :- weights:limit(L), N is L // 100.
