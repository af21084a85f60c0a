:- modeh(1,kind(+t,#k)). :- modeb(1,red(+t)). :- modeb(1,big(+t)). :- modeb(1,odd(+t)).
red(a). red(b). big(c). big(d). odd(e).
pos(kind(a,x)). pos(kind(b,x)). pos(kind(c,y)). pos(kind(d,y)). pos(kind(e,z)).
neg(kind(a,y)). neg(kind(b,y)). neg(kind(c,x)). neg(kind(d,x)). neg(kind(e,x)). neg(kind(e,y)).
