% ulearn theory: format 1, cost table 1, bound 90*n
% This theory relies on its bound: a Prolog without one may not end on some negatives.
% The hypothesis after 13 examples. It agrees with them all.

small(0).

small(s(A)) :-
    small(A),
    small(A).
