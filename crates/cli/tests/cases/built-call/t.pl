:- use_module(m).
lim(1).
