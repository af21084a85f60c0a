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
current_op(Priority, Kind, Name) :- '$operators'(All), member(op(Priority, Kind, Name), All).

%! current_prolog_flag/2
current_prolog_flag(bounded, false).
current_prolog_flag(dialect, swi).
current_prolog_flag(max_arity, 16777215).
current_prolog_flag(max_integer, 9223372036854775807).
current_prolog_flag(min_integer, -9223372036854775808).
current_prolog_flag(occurs_check, false).
current_prolog_flag(unknown, error).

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

%! random_permutation/2
random_permutation(L, Shuffled) :-
    same_length(L, Keys), random_each_(Keys), pairs_keys_values(Pairs, Keys, L),
    keysort(Pairs, Sorted), pairs_values(Sorted, Shuffled).

%! random_each_/1
random_each_([]).
random_each_([X|Xs]) :- X is random_float, random_each_(Xs).
