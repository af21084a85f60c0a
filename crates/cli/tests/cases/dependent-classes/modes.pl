:- set(dependent, 1).
:- modeh(1, kind(#k, +o)).
:- modeb(1, size(+o, -n)).
:- modeb(1, +n >= #n).
:- modeb(1, colour(+o, #c)).
