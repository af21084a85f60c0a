% Association lists: balanced trees, either t or t(Key, Value, Height, Left, Right).

%! empty_assoc/1
empty_assoc(t).

%! is_assoc/1
is_assoc(A) :- nonvar(A), ( A == t -> true ; A = t(_, _, _, L, R), is_assoc(L), is_assoc(R) ).

%! $assoc/1
'$assoc'(A) :- var(A), !, throw(error(instantiation_error, _)).
'$assoc'(t) :- !.
'$assoc'(t(_, _, _, _, _)) :- !.
'$assoc'(A) :- throw(error(type_error(assoc, A), _)).

%! get_assoc/3
get_assoc(Key, A, Value) :-
    '$assoc'(A), A = t(K, V, _, L, R),
    ( Key == K -> Value = V ; Key @< K -> get_assoc(Key, L, Value) ; get_assoc(Key, R, Value) ).

%! get_assoc/5
get_assoc(Key, A, Old, B, New) :- get_assoc(Key, A, Old), put_assoc(Key, A, New, B).

%! put_assoc/4
put_assoc(Key, A, Value, B) :-
    '$assoc'(A),
    (   A = t(K, V, H, L, R)
    ->  (   Key == K -> B = t(K, Value, H, L, R)
        ;   Key @< K -> put_assoc(Key, L, Value, L1), '$balanced'(K, V, L1, R, B)
        ;   put_assoc(Key, R, Value, R1), '$balanced'(K, V, L, R1, B)
        )
    ;   B = t(Key, Value, 1, t, t)
    ).

%! del_assoc/4
del_assoc(Key, A, Value, B) :-
    '$assoc'(A), A = t(K, V, _, L, R),
    (   Key == K
    ->  Value = V, ( del_min_assoc(R, K1, V1, R1) -> '$balanced'(K1, V1, L, R1, B) ; B = L )
    ;   Key @< K -> del_assoc(Key, L, Value, L1), '$balanced'(K, V, L1, R, B)
    ;   del_assoc(Key, R, Value, R1), '$balanced'(K, V, L, R1, B)
    ).

%! del_min_assoc/4
del_min_assoc(t(K, V, _, L, R), Key, Value, B) :-
    ( L == t -> Key = K, Value = V, B = R ; del_min_assoc(L, Key, Value, L1), '$balanced'(K, V, L1, R, B) ).

%! del_max_assoc/4
del_max_assoc(t(K, V, _, L, R), Key, Value, B) :-
    ( R == t -> Key = K, Value = V, B = L ; del_max_assoc(R, Key, Value, R1), '$balanced'(K, V, L, R1, B) ).

%! $levels/2
'$levels'(t, 0) :- !.
'$levels'(t(_, _, H, _, _), H).

%! $node/5
'$node'(K, V, L, R, t(K, V, H, L, R)) :- '$levels'(L, HL), '$levels'(R, HR), H is max(HL, HR) + 1.

%! $balanced/5
% A tree of two balanced ones whose heights differ by two at most.
'$balanced'(K, V, L, R, A) :-
    '$levels'(L, HL), '$levels'(R, HR),
    (   HL > HR + 1
    ->  L = t(K1, V1, _, Outer, Inner), '$levels'(Outer, HO),
        (   HO > HR -> '$node'(K, V, Inner, R, R1), '$node'(K1, V1, Outer, R1, A)
        ;   Inner = t(K2, V2, _, X, Y),
            '$node'(K1, V1, Outer, X, L1), '$node'(K, V, Y, R, R1), '$node'(K2, V2, L1, R1, A)
        )
    ;   HR > HL + 1
    ->  R = t(K1, V1, _, Inner, Outer), '$levels'(Outer, HO),
        (   HO > HL -> '$node'(K, V, L, Inner, L1), '$node'(K1, V1, L1, Outer, A)
        ;   Inner = t(K2, V2, _, X, Y),
            '$node'(K, V, L, X, L1), '$node'(K1, V1, Y, Outer, R1), '$node'(K2, V2, L1, R1, A)
        )
    ;   '$node'(K, V, L, R, A)
    ).

%! list_to_assoc/2
list_to_assoc(Pairs, A) :-
    keysort(Pairs, _), sort(1, @<, Pairs, Sorted),
    ( same_length(Pairs, Sorted) -> put_pairs_(Sorted, t, A) ; domain_error(unique_key_pairs, Pairs) ).

%! ord_list_to_assoc/2
ord_list_to_assoc(Pairs, A) :- list_to_assoc(Pairs, A).

%! put_pairs_/3
put_pairs_([], A, A).
put_pairs_([K-V|Pairs], A, C) :- put_assoc(K, A, V, B), put_pairs_(Pairs, B, C).

%! assoc_to_list/2
assoc_to_list(A, Pairs) :- '$assoc'(A), assoc_pairs_(A, Pairs, []).

%! assoc_pairs_/3
assoc_pairs_(t, Rest, Rest).
assoc_pairs_(t(K, V, _, L, R), Pairs, Rest) :- assoc_pairs_(L, Pairs, [K-V|More]), assoc_pairs_(R, More, Rest).

%! assoc_to_keys/2
assoc_to_keys(A, Keys) :- assoc_to_list(A, Pairs), pairs_keys(Pairs, Keys).

%! assoc_to_values/2
assoc_to_values(A, Values) :- assoc_to_list(A, Pairs), pairs_values(Pairs, Values).

%! gen_assoc/3
gen_assoc(Key, A, Value) :-
    '$assoc'(A), A = t(K, V, _, L, R),
    ( gen_assoc(Key, L, Value) ; Key = K, Value = V ; gen_assoc(Key, R, Value) ).

%! min_assoc/3
min_assoc(t(K, V, _, L, _), Key, Value) :- ( L == t -> Key = K, Value = V ; min_assoc(L, Key, Value) ).

%! max_assoc/3
max_assoc(t(K, V, _, _, R), Key, Value) :- ( R == t -> Key = K, Value = V ; max_assoc(R, Key, Value) ).

%! map_assoc/2
map_assoc(G, A) :- assoc_to_values(A, Values), maplist(G, Values).

%! map_assoc/3
map_assoc(_, t, t).
map_assoc(G, t(K, V, H, L, R), t(K, W, H, L1, R1)) :- map_assoc(G, L, L1), call(G, V, W), map_assoc(G, R, R1).
