% A partial theory of ancestry, written out case by case. It misses the longer lines of descent and
% one line of two generations.
%
%   ulearn learn examples/speedup/revise.pl --revise

:- modeh(*, ancestor(+person, +person)).
:- modeb(*, parent(+person, -person)).
:- modeb(*, parent(+person, +person)).
:- modeb(*, ancestor(+person, +person)).

ancestor(X, Y) :- mother(X, Y).
ancestor(X, Y) :- father(X, Y).
ancestor(X, Y) :- mother(X, Z), mother(Z, Y).
ancestor(X, Y) :- mother(X, Z), father(Z, Y).
ancestor(X, Y) :- father(X, Z), father(Z, Y).

parent(X, Y) :- mother(X, Y).
parent(X, Y) :- father(X, Y).

mother(m1, f2).  mother(m1, m2).  mother(m2, m3).  mother(m2, f4).  mother(m3, m5).  mother(m5, f6).
father(f1, f2).  father(f1, m2).  father(f2, f3).  father(f3, m4).  father(f4, f5).  father(f6, m6).

pos(ancestor(f1, f2)).
pos(ancestor(m2, m3)).
pos(ancestor(m1, m3)).
pos(ancestor(f1, m3)).
pos(ancestor(f1, m4)).
pos(ancestor(m1, f5)).
pos(ancestor(m2, f6)).
pos(ancestor(m1, m6)).

neg(ancestor(f2, f1)).
neg(ancestor(f2, m2)).
neg(ancestor(m1, f1)).
neg(ancestor(f2, m3)).
neg(ancestor(m3, f4)).
neg(ancestor(m2, m4)).
neg(ancestor(m6, m1)).
neg(ancestor(f3, f3)).
neg(ancestor(f4, m5)).
