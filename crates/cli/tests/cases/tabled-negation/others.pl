:- table count/2, odd/0, path/2, apart/1, first/1, even/0.
count(X, N) :- findall(M, count(X, M), All), length(All, N).
odd :- ( odd -> fail ; true ).
even :- unless(even).
unless(Goal) :- call(Goal), !, fail.
unless(_).
path(X, Y) :- path(X, Z), edge(Z, Y).
path(X, Y) :- edge(X, Y).
apart(X) :- member(X, [a, b, c]), \+ path(a, X), unless(path(b, X)).
first(X) :- once(first(X)).
first(a).
edge(a, b). edge(b, a).
