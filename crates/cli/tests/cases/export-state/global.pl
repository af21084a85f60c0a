:- nb_setval(wanted, [a, b]).
q(X) :- nb_getval(wanted, All), member(X, All).
