% ulearn theory: format 1, cost table 1, bound 100000*n
% layer        seen  trained on   tested on       error   predicted
% 1             500         500         500     7.4000%     7.5697%
% 2            1000         437        2000     1.3000%     3.8593%
% 3            2682         257        3318     0.0000%     1.4568%
% Layering ended because the examples ran out.

% covers 2486 positives and 0 negatives
flies(A) :-
    bird(A),
    \+ flies_exception_1(A).

flies_exception_1(A) :-
    penguin(A),
    \+ flies_exception_1_1(A).

flies_exception_1_1(A) :-
    rocket(A).

% 3 clauses, 8 literals.
% Training: covers 2486 of 2486 positives and 0 of 3514 negatives; accuracy 100.0%.
