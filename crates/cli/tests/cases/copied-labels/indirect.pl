labelled(X) :- pos(ok(X)).
:- forall(labelled(X), assertz(seen(X))).
:- forall(seen(X), assertz(good(X))).
