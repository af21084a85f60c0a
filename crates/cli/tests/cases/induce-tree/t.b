:- set(dependent, 2).
:- set(classes, [20, 10]).
:- set(minpos, 2).
:- set(prune_tree, true).
:- set(confidence, 0.25).
:- set(mingain, 0.01).
:- set(evalfn, entropy).
:- set(lookahead, 2).
:- model(line/3).
:- modeh(1, fare(+stop, -fare)).
:- modeb(1, far(+stop)).
:- modeb(1, line(+stop, -fare, #slope)).
far(5). far(6). far(7). far(8).
line(X, Y, Slope) :- Y is Slope * X.
:- induce_tree.
