:- modeh(1,ok(+part)).
:- modeb(1,small(+part)). :- modeb(1,light(+part)). :- modeb(1,round(+part)).
small(a). small(b). light(a). light(b). light(c). round(a). round(b). round(d).
pos(ok(a)). pos(ok(b)). neg(ok(c)). neg(ok(d)).
