:- modeh(1,ok(+n)). :- modeb(1,red(+n)).
red(a). red(b).
pos(ok(a)). neg(ok(b)).
