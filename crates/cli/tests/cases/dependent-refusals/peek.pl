:- modeb(1, peek(+n, #k)).
peek(N, K) :- t(N, K).
t(1, a). t(2, b). t(3, a). t(4, b). t(5, a). t(6, b). t(7, a). t(8, b).
