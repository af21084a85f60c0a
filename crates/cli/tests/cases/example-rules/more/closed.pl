pos(ripe(a)).
pos(ripe(b)).
neg(ripe(X)) :- (soft(X) ; sweet(X)), \+ pos(ripe(X)).
