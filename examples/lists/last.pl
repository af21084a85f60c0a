% The last element of a list. No single clause can say it, so the theory must call itself.

:- modeh(1, last_of(+list, -element)).
:- modeb(1, head(+list, -element)).
:- modeb(1, tail(+list, -list)).
:- modeb(1, empty(+list)).
:- modeb(1, last_of(+list, -element)).

head([Head|_], Head).
tail([_|Tail], Tail).
empty([]).

pos(last_of([a,b,c,d], d)).
pos(last_of([b,c,d], d)).
pos(last_of([c,d], d)).
pos(last_of([d], d)).
pos(last_of([e,a,b], b)).
pos(last_of([a,b], b)).
pos(last_of([b], b)).
pos(last_of([c,e,d,b,a], a)).
pos(last_of([e], e)).

neg(last_of([a,b,c,d], a)).
neg(last_of([a,b,c,d], c)).
neg(last_of([e,a,b], a)).
neg(last_of([c,d], c)).
neg(last_of([b], a)).
neg(last_of([], a)).
