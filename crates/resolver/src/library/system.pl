% Streams, operators, flags and random numbers.

%! write/2
write(S, X) :- '$stream'(S), write(X).

%! writeln/2
writeln(S, X) :- '$stream'(S), writeln(X).

%! print/2
print(S, X) :- '$stream'(S), print(X).

%! writeq/2
writeq(S, X) :- '$stream'(S), writeq(X).

%! write_canonical/2
write_canonical(S, X) :- '$stream'(S), write_canonical(X).

%! write_term/3
write_term(S, X, Options) :- '$stream'(S), write_term(X, Options).

%! portray_clause/2
portray_clause(S, X) :- '$stream'(S), portray_clause(X).

%! put_char/2
put_char(S, X) :- '$stream'(S), put_char(X).

%! tab/2
tab(S, X) :- '$stream'(S), tab(X).

%! nl/1
nl(S) :- '$stream'(S), nl.

%! flush_output/1
flush_output(S) :- '$stream'(S), flush_output.

%! current_output/1
current_output(user_output).

%! print_message/2
print_message(Kind, Message) :- ( Kind == silent -> true ; print(Message), nl ).

%! with_output_to/2
with_output_to(Sink, G) :-
    '$divert'(N),
    (   catch(G, Ball, true)
    ->  ( var(Ball) -> '$restore'(N, Sink) ; '$restore'(N, none), throw(Ball) )
    ;   '$restore'(N, none), fail
    ).

%! current_op/3
current_op(Priority, Kind, Name) :-
    '$operators'(Priority, Kind, Name, All), member(op(Priority, Kind, Name), All).

%! current_prolog_flag/2
current_prolog_flag(bounded, false).
current_prolog_flag(dialect, swi).
current_prolog_flag(max_arity, 16777215).
current_prolog_flag(max_integer, 9223372036854775807).
current_prolog_flag(min_integer, -9223372036854775808).
current_prolog_flag(occurs_check, false).
current_prolog_flag(unknown, error).
current_prolog_flag(version, 90000).

%! set_prolog_flag/2
% The proof takes its own copy of current_prolog_flag/2, and changes that.
set_prolog_flag(Flag, Value) :-
    must_be(atom, Flag), must_be(atomic, Value),
    (   '$binding_flag'(Flag, Fixed), Value \== Fixed
    ->  throw(error(permission_error(modify, flag, Flag), _))
    ;   findall(F-V, ( current_prolog_flag(F, V), F \== Flag ), Others),
        retractall(current_prolog_flag(_, _)),
        forall(each_item_(F-V, [Flag-Value|Others]), assertz(current_prolog_flag(F, V)))
    ).

%! $binding_flag/2
% The flags that would change what a goal means, with the one value that each has in a proof.
'$binding_flag'(Flag, Value) :- current_prolog_flag(Flag, Value).
'$binding_flag'(double_quotes, string).
'$binding_flag'(iso, false).
'$binding_flag'(prefer_rationals, false).
'$binding_flag'(float_overflow, error).
'$binding_flag'(float_undefined, error).
'$binding_flag'(float_zero_div, error).

%! garbage_collect/0
garbage_collect.

%! debug/3
debug(_, _, _).

%! atomics_to_string/2
atomics_to_string(Parts, String) :- atomics_to_string(Parts, '', String).

%! atomics_to_string/3
atomics_to_string(Parts, Between, String) :-
    atomic_list_concat(Parts, Between, Atom), atom_string(Atom, String).

%! divmod/4
divmod(X, Y, Quotient, Rest) :- Quotient is X div Y, Rest is X mod Y.

%! abs/2
abs(X, Y) :- Y is abs(X).

%! concat/3
concat(A, B, C) :- atom_concat(A, B, C).

%! set_random/1
% The goal alone seeds random numbers.
set_random(_).

%! random/1
random(X) :- X is random_float.

%! random/3
random(Low, High, X) :- integer(Low), integer(High), !, X is Low + random(High - Low).
random(Low, High, X) :- X is Low + (High - Low) * random_float.

%! random_between/3
random_between(Low, High, X) :- Low =< High, X is Low + random(High - Low + 1).

%! random_member/2
random_member(X, L) :- length(L, N), random_between(1, N, I), nth1(I, L, X).

%! randseq/3
randseq(K, N, L) :- numlist(1, N, All), random_permutation(All, Shuffled), length(L, K), prefix(L, Shuffled).

%! randset/3
randset(K, N, Set) :- randseq(K, N, L), sort(L, Set).

%! random_select/3
random_select(X, L, Rest) :-
    ( is_list(L) -> length(L, N) ; length([_|Rest], N) ), random_between(1, N, I), nth1(I, L, X, Rest).

%! random_permutation/2
random_permutation(L, Shuffled) :-
    same_length(L, Keys), random_each_(Keys), pairs_keys_values(Pairs, Keys, L),
    keysort(Pairs, Sorted), pairs_values(Sorted, Shuffled).

%! random_each_/1
random_each_([]).
random_each_([X|Xs]) :- X is random_float, random_each_(Xs).
