% ulearn theory: format 2, cost table 1, bound 100000*n
%: form = "rules"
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
% The first rule that applies gives churned.
%
%   1. if support_calls >= 4: yes  (84 rows, 96% right)
%   2. if months < 12 and plan is basic: yes  (22 rows, 100% right)
%   otherwise: no  (294 rows, 94% right)

churned(A,B) :-
    once(rule(A,C,_)),
    B = C.

rule(A,yes,[3,81]) :-
    support_calls(A,B),
    B >= 4.

rule(A,yes,[0,22]) :-
    months(A,B),
    B < 12,
    plan(A,basic).

rule(_,no,[276,18]).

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
% Held out: accuracy 94.5% (guessing gets 69.8%), ROC area 0.892.
% Training: accuracy 94.8% (guessing gets 69.8%), ROC area 0.921.
% Validation chose --form rules --set literalcost=4 --set exceptions=0
