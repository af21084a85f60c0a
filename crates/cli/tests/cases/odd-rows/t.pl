:- modeh(1,kind(+t,#k)). :- modeb(1,red(+t)). :- modeb(1,big(+t)).
red(a). red(b). big(c). big(d). red(e). big(e). red(f). big(f).
pos(kind(a,x)). pos(kind(b,x)). pos(kind(c,y)). pos(kind(d,y)).
neg(kind(a,y)). neg(kind(b,y)). neg(kind(c,x)). neg(kind(d,x)).
