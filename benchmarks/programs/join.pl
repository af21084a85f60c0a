% Joins over a table of facts, looked up by different arguments, as coverage tests are.

:- dynamic(link/3).
:- dynamic(kind/2).

node(N) :-
    Kind is N * N mod 7,
    assertz(kind(N, Kind)),
    forall(between(1, 4, Label), (To is (N * (2 * Label + 1) + Label) mod 500, assertz(link(N, To, Label)))).

:- forall(between(0, 499, N), node(N)).

% Two paths that meet, from nodes of one kind.
meeting(A, E) :- link(A, B, _), link(B, C, L), link(D, C, _), link(E, D, L), kind(A, K), kind(E, K).

bench :- forall(between(1, 30, _), (findall(A-E, meeting(A, E), Pairs), Pairs = [_|_])).
