:- modeh(1,ok(+t)). :- modeb(1,good(+t)).
:- dynamic good/1, seen/1.
pos(ok(a)). pos(ok(b)). pos(ok(c)). pos(ok(d)).
neg(ok(w)). neg(ok(x)). neg(ok(y)). neg(ok(z)).
