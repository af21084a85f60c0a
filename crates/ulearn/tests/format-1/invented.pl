% ulearn theory: format 1, cost table 1, bound 100000*n

% covers 7 positives and 0 negatives
grandparent(A,B) :-
    inv1(A,C),
    inv1(C,B).

inv1(A,B) :-
    father(A,B).

inv1(A,B) :-
    mother(A,B).

% 3 clauses, 7 literals, proved to be the fewest in this language.
% Training: covers 7 of 7 positives and 0 of 93 negatives; accuracy 100.0%.
