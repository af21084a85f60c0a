:- modeh(1,ok(+part))?
:- modeb(1,red(+part))?
:- modeb(1,blue(+part))?
:- modeb(1,small(+part))?
part(c). part(d).
red(c). blue(d).
ok(X) :- small(X), red(X).
ok(X) :- small(X), blue(X).
:- ok(c).
:- ok(d).
