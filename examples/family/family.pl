% Four generations of a made-up family. What makes someone a grandparent?

% The theory may use these. `+` is a value already known, `-` a new one, and the first argument
% says how many answers of the call to consider.
:- modeh(1, grandparent(+person, +person)).
:- modeb(*, parent(+person, -person)).
:- modeb(1, female(+person)).
:- modeb(1, male(+person)).

parent(ada, cleo). parent(ada, dev).
parent(bo, cleo). parent(bo, dev).
parent(cleo, gil). parent(cleo, hana).
parent(eli, gil). parent(eli, hana).
parent(dev, ivo).
parent(fay, ivo). parent(fay, jun).
parent(hana, kit).
parent(ivo, lia). parent(ivo, max).

female(ada). female(cleo). female(fay). female(hana). female(jun). female(lia).
male(bo). male(dev). male(eli). male(gil). male(ivo). male(kit). male(max).

pos(grandparent(ada, gil)).
pos(grandparent(ada, ivo)).
pos(grandparent(bo, hana)).
pos(grandparent(cleo, kit)).
pos(grandparent(dev, lia)).
pos(grandparent(fay, max)).

neg(grandparent(ada, cleo)).
neg(grandparent(ada, kit)).
neg(grandparent(bo, dev)).
neg(grandparent(cleo, lia)).
neg(grandparent(dev, hana)).
neg(grandparent(gil, ada)).
neg(grandparent(fay, jun)).
neg(grandparent(eli, max)).
