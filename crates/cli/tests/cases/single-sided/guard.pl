sign(X,S), X > 0 => S = up.
sign(X,S), X < 0 => S = down.
