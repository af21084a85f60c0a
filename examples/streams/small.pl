% The numbers below nine. The shortest hypothesis counts by running out of steps.

pos(small(0)).
pos(small(s(0))).
pos(small(s(s(0)))).
pos(small(s(s(s(0))))).
pos(small(s(s(s(s(0)))))).
pos(small(s(s(s(s(s(0))))))).
pos(small(s(s(s(s(s(s(0)))))))).
pos(small(s(s(s(s(s(s(s(0))))))))).
pos(small(s(s(s(s(s(s(s(s(0)))))))))).
neg(small(s(s(s(s(s(s(s(s(s(0))))))))))).
neg(small(s(s(s(s(s(s(s(s(s(s(0)))))))))))).
neg(small(s(s(s(s(s(s(s(s(s(s(s(0))))))))))))).
neg(small(s(s(s(s(s(s(s(s(s(s(s(s(0)))))))))))))).
