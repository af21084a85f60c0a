% ulearn theory: format 2, cost table 1, bound 100000*n
%: form = "tree"
%: table.name = "customers"
%: table.key = ["customer"]
%: table.target = { name = "churned", type = "category" }
%: table.columns = [
%:   { name = "last_login", type = "date" },
%:   { name = "monthly_spend", type = "number" },
%:   { name = "months", type = "number" },
%:   { name = "plan", type = "category" },
%:   { name = "region", type = "category" },
%:   { name = "support_calls", type = "number" },
%: ]
%
% Follow the branches that apply to find churned.
%
%   if support_calls >= 4: yes  (84 rows, 96% right)
%   otherwise
%     if months < 12
%       if plan is basic: yes  (22 rows, 100% right)
%       otherwise: no  (27 rows, 93% right)
%     otherwise: no  (267 rows, 94% right)

churned(A,B) :-
    once(rule(A,C,_)),
    B = C.

rule(A,B,C) :-
    (support_calls(A,D), D >= 4 -> B = yes, C = [3,81] ; months(A,E), E < 12 -> (plan(A,basic) -> B = yes, C = [0,22] ; B = no, C = [25,2]) ; B = no, C = [251,16]).

classes([no,yes]).

probability(A,B,C) :-
    once(rule(A,_,D)),
    classes(E),
    nth1(F,E,B),
    nth1(F,D,G),
    length(E,H),
    sum_list(D,I),
    C is (G+1/H)/(I+1).

% 3 conditions, from 400 examples.
% Held out: accuracy 94.5% (guessing gets 69.8%), ROC area 0.886.
% Training: accuracy 94.8% (guessing gets 69.8%), ROC area 0.923.
% Validation chose --form tree --set leaves=4
