:- dynamic pos/1, neg/1.
pos(ripe(a)).
pos(ripe(b)).
:- forall((member(X,[a,b,x,z]), \+ pos(ripe(X))), assertz(neg(ripe(X)))).
