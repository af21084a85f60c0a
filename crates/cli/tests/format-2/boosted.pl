% ulearn theory: format 2, cost table 1, bound 100000*n
%: form = "boosted"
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
% churned comes from 2 trees together, which are too many to read. These columns are tested most.
%
%   months: 2 tests
%   plan: 2 tests
%   support_calls: 2 tests

churned(A,B) :-
    aggregate_all(max(C,D),score(A,D,C),max(_,E)),
    B = E.

base(no,0).

base(yes,-833).

points(A,yes,B) :-
    (support_calls(A,C), C >= 4 -> B = 619 ; months(A,D), D < 12 -> (plan(A,basic) -> B = 633 ; B = -209) ; B = -229).

points(A,yes,B) :-
    (support_calls(A,C), C >= 4 -> B = 415 ; months(A,D), D < 12 -> (plan(A,basic) -> B = 429 ; B = -187) ; B = -206).

unit(0.001).

score(A,B,C) :-
    base(B,D),
    aggregate_all(sum(E),points(A,B,E),F),
    C is float(D+F).

probability(A,B,C) :-
    unit(D),
    findall(E-F,score(A,E,F),G),
    aggregate_all(max(H),member(_-H,G),I),
    aggregate_all(sum(exp(D*(J-I))),member(_-J,G),K),
    member(B-L,G),
    C is exp(D*(L-I))/K.

% 6 conditions, from 400 examples.
% Held out: accuracy 94.5% (guessing gets 69.8%), ROC area 0.888.
% Training: accuracy 94.8% (guessing gets 69.8%), ROC area 0.923.
