% ulearn theory: format 2, cost table 1, bound 100000*n
%: form = "scorecard"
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
% churned is yes if the points that apply add up to more than 0, and otherwise no. Each point multiplies the odds by 2.53.
%
%   -1.75  to start with
%      +5  support_calls >= 4
%      +4  months < 12 and plan is basic
%      -1  monthly_spend >= 37.5

churned(A,B) :-
    aggregate_all(max(C,D),score(A,D,C),max(_,E)),
    B = E.

base(no,0).

base(yes,-1.75).

points(A,yes,5) :-
    support_calls(A,B),
    B >= 4.

points(A,yes,4) :-
    months(A,B),
    B < 12,
    plan(A,basic).

points(A,yes,-1) :-
    monthly_spend(A,B),
    B >= 37.5.

unit(0.929).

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

% 4 conditions, from 400 examples.
% Held out: accuracy 94.0% (guessing gets 69.8%), ROC area 0.905.
% Training: accuracy 94.8% (guessing gets 69.8%), ROC area 0.940.
% Validation chose --form scorecard --set items=3
