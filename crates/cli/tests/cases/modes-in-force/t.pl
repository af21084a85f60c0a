size(o1, 7). size(o2, 2). size(o3, 9). size(o4, 4). size(o5, 11). size(o6, 6).
size(o7, 1). size(o8, 8). size(o9, 3). size(o10, 10). size(o11, 5). size(o12, 0).
size(o13, 7). size(o14, 2). size(o15, 9). size(o16, 4). size(o17, 11). size(o18, 6).
size(o19, 1). size(o20, 8). size(o21, 3). size(o22, 10). size(o23, 5). size(o24, 0).
size(o25, 7). size(o26, 2). size(o27, 9). size(o28, 4). size(o29, 11). size(o30, 6).
size(o31, 1). size(o32, 8). size(o33, 3). size(o34, 10). size(o35, 5). size(o36, 0).
colour(o1, red). colour(o2, blue). colour(o3, blue). colour(o4, blue). colour(o5, red).
colour(o6, red). colour(o7, blue). colour(o8, blue). colour(o9, blue). colour(o10, red).
colour(o11, red). colour(o12, blue). colour(o13, blue). colour(o14, blue). colour(o15, red).
colour(o16, red). colour(o17, blue). colour(o18, blue). colour(o19, blue). colour(o20, red).
colour(o21, red). colour(o22, blue). colour(o23, blue). colour(o24, blue). colour(o25, red).
colour(o26, red). colour(o27, blue). colour(o28, blue). colour(o29, blue). colour(o30, red).
colour(o31, red). colour(o32, blue). colour(o33, blue). colour(o34, blue). colour(o35, red).
colour(o36, red).
pos(hot(o1)). neg(hot(o2)). neg(hot(o3)). neg(hot(o4)). pos(hot(o5)). pos(hot(o6)).
neg(hot(o7)). neg(hot(o8)). neg(hot(o9)). pos(hot(o10)). pos(hot(o11)). neg(hot(o12)).
neg(hot(o13)). neg(hot(o14)). pos(hot(o15)). pos(hot(o16)). neg(hot(o17)). neg(hot(o18)).
neg(hot(o19)). pos(hot(o20)). neg(hot(o21)). neg(hot(o22)). neg(hot(o23)). neg(hot(o24)).
pos(hot(o25)). neg(hot(o26)). neg(hot(o27)). neg(hot(o28)). neg(hot(o29)). pos(hot(o30)).
neg(hot(o31)). neg(hot(o32)). neg(hot(o33)). neg(hot(o34)). pos(hot(o35)). neg(hot(o36)).
