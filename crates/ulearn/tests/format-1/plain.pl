% ulearn theory: format 1, cost table 1, bound 100000*n

% covers 6 positives and 0 negatives
grandparent(A,B) :-
    parent(A,C),
    parent(C,B).

% 1 clause, 3 literals.
% Training: covers 6 of 6 positives and 0 of 8 negatives; accuracy 100.0%.
