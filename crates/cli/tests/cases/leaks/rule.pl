:- modeh(1, t(+e)). :- modeb(1, a(+e)).
a(zz). label(e1). label(e2).
t(X) :- label(X).
pos(t(e1)). pos(t(e2)). neg(t(n1)). neg(t(n2)).
