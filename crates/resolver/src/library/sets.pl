% Lists as sets, ordered sets, and lists of pairs.

%! subtract/3
subtract([], _, []).
subtract([X|Xs], Ys, L) :- ( memberchk(X, Ys) -> L = Rest ; L = [X|Rest] ), subtract(Xs, Ys, Rest).

%! intersection/3
intersection([], _, []) :- !.
intersection([X|Xs], Ys, L) :-
    ( memberchk(X, Ys) -> L = [X|Rest] ; L = Rest ), intersection(Xs, Ys, Rest).

%! union/3
union([], Ys, L) :- !, L = Ys.
union([X|Xs], Ys, L) :- ( memberchk(X, Ys) -> L = Rest ; L = [X|Rest] ), union(Xs, Ys, Rest).

%! subset/2
subset([], _) :- !.
subset([X|Xs], Ys) :- memberchk(X, Ys), subset(Xs, Ys).

%! is_set/1
is_set(L) :- is_list(L), sort(L, Set), length(L, N), length(Set, N).

%! list_to_set/2
list_to_set(L, Set) :-
    number_items_(L, 0, Numbered), sort(1, @<, Numbered, Firsts), sort(2, @<, Firsts, Ordered),
    pairs_keys(Ordered, Set).

%! number_items_/3
number_items_([], _, []).
number_items_([X|Xs], N, [X-N|Rest]) :- M is N + 1, number_items_(Xs, M, Rest).

%! list_to_ord_set/2
list_to_ord_set(L, Set) :- sort(L, Set).

%! is_ordset/1
is_ordset(L) :- is_list(L), sort(L, Set), L == Set.

%! ord_empty/1
ord_empty([]).

%! ord_memberchk/2
ord_memberchk(X, [Y|Ys]) :- ( X @> Y -> ord_memberchk(X, Ys) ; X == Y ).

%! ord_union/2
ord_union(Sets, Union) :- append(Sets, All), sort(All, Union).

%! ord_union/3
ord_union(Xs, Ys, Union) :- append(Xs, Ys, All), sort(All, Union).

%! ord_add_element/3
ord_add_element(Set, X, Larger) :- sort([X|Set], Larger).

%! ord_insert/3
ord_insert(Set, X, Larger) :- sort([X|Set], Larger).

%! ord_del_element/3
ord_del_element(Set, X, Smaller) :- ord_subtract(Set, [X], Smaller).

%! ord_subtract/3
ord_subtract([], _, []) :- !.
ord_subtract(Xs, [], L) :- !, L = Xs.
ord_subtract([X|Xs], [Y|Ys], L) :-
    (   X @< Y -> L = [X|Rest], ord_subtract(Xs, [Y|Ys], Rest)
    ;   X == Y -> ord_subtract(Xs, Ys, L)
    ;   ord_subtract([X|Xs], Ys, L)
    ).

%! ord_intersection/3
ord_intersection(Xs, Ys, Both) :- ord_subtract(Xs, Ys, Only), ord_subtract(Xs, Only, Both).

%! ord_symdiff/3
ord_symdiff(Xs, Ys, Either) :- ord_subtract(Xs, Ys, A), ord_subtract(Ys, Xs, B), ord_union(A, B, Either).

%! ord_subset/2
ord_subset(Xs, Ys) :- ord_subtract(Xs, Ys, []).

%! ord_disjoint/2
ord_disjoint(Xs, Ys) :- ord_intersection(Xs, Ys, []).

%! ord_intersect/2
ord_intersect(Xs, Ys) :- ord_intersection(Xs, Ys, [_|_]).

%! ord_intersect/3
ord_intersect(Xs, Ys, Both) :- ord_intersection(Xs, Ys, Both).

%! ord_intersection/2
ord_intersection([Set], Set) :- !.
ord_intersection([Xs, Ys|Sets], All) :- ord_intersection(Xs, Ys, Both), ord_intersection([Both|Sets], All).

%! ord_union/4
ord_union(Xs, Ys, Union, New) :- ord_union(Xs, Ys, Union), ord_subtract(Ys, Xs, New).

%! ord_seteq/2
ord_seteq(Xs, Ys) :- Xs == Ys.

%! ord_selectchk/3
ord_selectchk(X, Set, Rest) :- ord_memberchk(X, Set), ord_del_element(Set, X, Rest).

%! pairs_keys_values/3
pairs_keys_values([], [], []).
pairs_keys_values([K-V|Pairs], [K|Ks], [V|Vs]) :- pairs_keys_values(Pairs, Ks, Vs).

%! pairs_keys/2
pairs_keys(Pairs, Ks) :- pairs_keys_values(Pairs, Ks, _).

%! pairs_values/2
pairs_values(Pairs, Vs) :- pairs_keys_values(Pairs, _, Vs).

%! transpose_pairs/2
transpose_pairs(Pairs, Sorted) :-
    pairs_keys_values(Pairs, Ks, Vs), pairs_keys_values(Flipped, Vs, Ks), keysort(Flipped, Sorted).

%! map_list_to_pairs/3
map_list_to_pairs(G, Vs, Pairs) :- maplist(G, Vs, Ks), pairs_keys_values(Pairs, Ks, Vs).

%! group_pairs_by_key/2
group_pairs_by_key([], []).
group_pairs_by_key([K-V|Pairs], [K-[V|Vs]|Groups]) :-
    same_key_(Pairs, K, Vs, Rest), group_pairs_by_key(Rest, Groups).

%! same_key_/4
same_key_([J-V|Pairs], K, Vs, Rest) :- J == K, !, Vs = [V|More], same_key_(Pairs, K, More, Rest).
same_key_(Rest, _, [], Rest).
