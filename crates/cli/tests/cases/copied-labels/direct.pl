:- forall(pos(ok(X)), assertz(good(X))).
