% Lists. These clauses are part of the cost table: a change to one changes counts of steps.

%! append/3
append([], L, L).
append([X|Xs], L, [X|Ys]) :- append(Xs, L, Ys).

%! append/2
append([], []).
append([L|Ls], All) :- append(L, Rest, All), append(Ls, Rest).

%! member/2
member(X, [X|_]).
member(X, [_|Xs]) :- member(X, Xs).

%! memberchk/2
memberchk(X, [X|_]) :- !.
memberchk(X, [_|Xs]) :- memberchk(X, Xs).

%! last/2
last([X], X).
last([_|Xs], X) :- last(Xs, X).

%! reverse/2
reverse(Xs, Ys) :- reverse_(Xs, Ys, [], Ys).

%! reverse_/4
% The second argument shrinks with the first, so the search ends if either list is proper.
reverse_([], [], Ys, Ys).
reverse_([X|Xs], [_|Bound], Seen, Ys) :- reverse_(Xs, Bound, [X|Seen], Ys).

%! select/3
select(X, [X|Xs], Xs).
select(X, [Y|Xs], [Y|Ys]) :- select(X, Xs, Ys).
