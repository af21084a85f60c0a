% ulearn theory: format 1, cost table 1, bound 100000*n

% covers 140 positives and 0 negatives
rich(A) :-
    aggregate_all(sum(B),points(rich(A),B),C),
    C >= -12.

points(rich(A),6) :-
    once(divides(5,A)).

points(rich(A),6) :-
    once(divides(3,A)).

points(rich(A),5) :-
    once((divides(2,A), divides(3,A))).

points(rich(A),5) :-
    once(divides(7,A)).

points(rich(A),-7) :-
    \+ divides(2,A).

points(rich(A),-7) :-
    \+ divides(2,A),
    \+ divides(7,A).

points(rich(A),-7) :-
    \+ divides(2,A),
    \+ divides(3,A).

points(rich(A),-7) :-
    \+ divides(2,A),
    \+ divides(5,A).

points(rich(A),-8) :-
    \+ divides(3,A),
    \+ divides(7,A).

points(rich(A),-8) :-
    \+ divides(3,A),
    \+ divides(5,A).

points(rich(A),-10) :-
    \+ divides(5,A),
    \+ divides(7,A).

% 12 clauses, 31 literals.
% Training: covers 140 of 140 positives and 0 of 280 negatives; accuracy 100.0%.
