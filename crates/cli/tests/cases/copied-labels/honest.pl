:- forall(member(X, [a,b,c,d,e]), (assertz(good(X)), assertz(pos(ok(X))))).
