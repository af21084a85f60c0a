:- modeh(1,fits(+part,+slot)). :- modeb(1,deep(+slot)). :- modeb(1,small(+part)).
small(a). small(b). deep(t).
pos(fits(a,_)). pos(fits(b,_)). neg(fits(c,s)).
