rule(1, 2, 3).
classes(mine).
probability(a, b, c).
