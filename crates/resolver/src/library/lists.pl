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

%! each_item_/2
% For goals that the library builds as terms, where a file's own member/2 would be called.
each_item_(X, Xs) :- member(X, Xs).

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

%! selectchk/3
selectchk(X, L, Rest) :- select(X, L, Found), !, Rest = Found.

%! select/4
select(X, [X|Xs], Y, [Y|Xs]).
select(X, [Z|Xs], Y, [Z|Ys]) :- select(X, Xs, Y, Ys).

%! selectchk/4
selectchk(X, Xs, Y, Ys) :- select(X, Xs, Y, Ys), !.

%! prefix/2
prefix([], _).
prefix([X|Xs], [X|Ys]) :- prefix(Xs, Ys).

%! nextto/3
nextto(X, Y, [X, Y|_]).
nextto(X, Y, [_|Xs]) :- nextto(X, Y, Xs).

%! same_length/2
same_length([], []).
same_length([_|Xs], [_|Ys]) :- same_length(Xs, Ys).

%! proper_length/2
proper_length(L, N) :- is_list(L), length(L, N).

%! permutation/2
permutation(Xs, Ys) :- same_length(Xs, Ys), permutation_(Xs, Ys).

%! permutation_/2
permutation_([], []).
permutation_(Xs, [Y|Ys]) :- select(Y, Xs, Rest), permutation_(Rest, Ys).

%! nth0/3
nth0(I, L, X) :- '$nth'(I, 0, L, X, _).

%! nth1/3
nth1(I, L, X) :- '$nth'(I, 1, L, X, _).

%! nth0/4
nth0(I, L, X, Rest) :- '$nth'(I, 0, L, X, Rest).

%! nth1/4
nth1(I, L, X, Rest) :- '$nth'(I, 1, L, X, Rest).

%! $nth/5
'$nth'(I, First, L, X, Rest) :- var(I), !, nth_each_(L, X, Rest, First, I).
'$nth'(I, First, L, X, Rest) :- succ(I, _), Skip is I - First, Skip >= 0, nth_at_(Skip, L, X, Rest).

%! nth_at_/4
nth_at_(0, L, X, Rest) :- !, L = [X|Rest].
nth_at_(N, [Y|Ys], X, [Y|Rest]) :- M is N - 1, nth_at_(M, Ys, X, Rest).

%! nth_each_/5
nth_each_([X|Rest], X, Rest, I, I).
nth_each_([Y|Ys], X, [Y|Rest], N, I) :- M is N + 1, nth_each_(Ys, X, Rest, M, I).

%! delete/3
delete([], _, []).
delete([Y|Ys], X, Kept) :- ( Y \= X -> Kept = [Y|Rest] ; Kept = Rest ), delete(Ys, X, Rest).

%! flatten/2
flatten(Tree, Flat) :- flatten_(Tree, Leaves, []), Flat = Leaves.

%! flatten_/3
flatten_(X, [X|Rest], Rest) :- var(X), !.
flatten_([], Rest, Rest) :- !.
flatten_([X|Xs], Leaves, Rest) :- !, flatten_(X, Leaves, Middle), flatten_(Xs, Middle, Rest).
flatten_(X, [X|Rest], Rest).

%! numlist/3
numlist(Low, High, L) :- between(Low, High, Low), numlist_(Low, High, L).

%! numlist_/3
numlist_(High, High, L) :- !, L = [High].
numlist_(Low, High, [Low|Rest]) :- Next is Low + 1, numlist_(Next, High, Rest).

%! sum_list/2
sum_list(L, Sum) :- sum_list_(L, 0, Sum).

%! sumlist/2
sumlist(L, Sum) :- sum_list_(L, 0, Sum).

%! sum_list_/3
sum_list_([], Sum, Sum).
sum_list_([X|Xs], Sum0, Sum) :- Sum1 is Sum0 + X, sum_list_(Xs, Sum1, Sum).

%! max_list/2
max_list([X|Xs], Max) :- max_list_(Xs, X, Max).

%! max_list_/3
max_list_([], Max, Max).
max_list_([X|Xs], Max0, Max) :- Max1 is max(Max0, X), max_list_(Xs, Max1, Max).

%! min_list/2
min_list([X|Xs], Min) :- min_list_(Xs, X, Min).

%! min_list_/3
min_list_([], Min, Min).
min_list_([X|Xs], Min0, Min) :- Min1 is min(Min0, X), min_list_(Xs, Min1, Min).

%! max_member/2
max_member(Max, L) :- sort(0, @>=, L, [Max|_]).

%! min_member/2
min_member(Min, L) :- msort(L, [Min|_]).

%! clumped/2
clumped([], []).
clumped([X|Xs], [X-N|Counts]) :- clumped_(Xs, X, 1, N, Rest), clumped(Rest, Counts).

%! clumped_/5
clumped_([Y|Ys], X, N0, N, Rest) :- X == Y, !, N1 is N0 + 1, clumped_(Ys, X, N1, N, Rest).
clumped_(Rest, _, N, N, Rest).
