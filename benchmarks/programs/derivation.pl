% Symbolic differentiation: choosing among clauses by functor, cuts, and building structures.

d(U + V, X, DU + DV) :- !, d(U, X, DU), d(V, X, DV).
d(U - V, X, DU - DV) :- !, d(U, X, DU), d(V, X, DV).
d(U * V, X, DU * V + U * DV) :- !, d(U, X, DU), d(V, X, DV).
d(U / V, X, (DU * V - U * DV) / V ^ 2) :- !, d(U, X, DU), d(V, X, DV).
d(U ^ N, X, N * U ^ M * DU) :- integer(N), !, M is N - 1, d(U, X, DU).
d(exp(U), X, exp(U) * DU) :- !, d(U, X, DU).
d(log(U), X, DU / U) :- !, d(U, X, DU).
d(sin(U), X, cos(U) * DU) :- !, d(U, X, DU).
d(cos(U), X, 0 - sin(U) * DU) :- !, d(U, X, DU).
d(X, X, 1) :- !.
d(_, _, 0).

third(F) :- d(F, x, F1), d(F1, x, F2), d(F2, x, _).

bench :-
    F = (x ^ 2 + 3) * sin(x) / log(x + 1) - exp(cos(x * x)),
    forall(between(1, 24000, _), third(F)).
