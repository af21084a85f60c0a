:- modeh(1,ok(+t)). :- modeb(1,has(+t,-p)). :- modeb(1,red(+p)).
has(a,p1). has(a,p2). has(b,p3). has(b,p4). has(c,p5). has(d,p6). red(p2). red(p4). pos(ok(a)). pos(ok(b)). neg(ok(c)). neg(ok(d)).
