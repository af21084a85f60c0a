:- set(dependent, 2).
:- modeh(1, t(+n, -k)).
:- modeb(1, odd(+n)).
odd(1). odd(3). odd(5). odd(7).
pos(t(1, a)). pos(t(2, b)). pos(t(3, a)). pos(t(4, b)).
pos(t(5, a)). pos(t(6, b)). pos(t(7, a)). pos(t(8, b)).
