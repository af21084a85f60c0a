:- modeh(1,ok(+n)). :- modeb(1,next(+n,-n)). :- modeb(1,red(+n)).
next(a,a1). next(a1,a2). red(a2). next(b,b1). next(b1,b2).
pos(ok(a)). neg(ok(b)).
