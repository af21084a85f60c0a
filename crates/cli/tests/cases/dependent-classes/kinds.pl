pos(kind('Hot one', o1)). pos(kind(plain, o2)). pos(kind(big, o3)). pos(kind(plain, o4)).
pos(kind(big, o5)). pos(kind('Hot one', o6)). pos(kind(plain, o7)). pos(kind(big, o8)).
pos(kind(plain, o9)). pos(kind(big, o10)). pos(kind('Hot one', o11)). pos(kind(plain, o12)).
pos(kind(plain, o13)). pos(kind(plain, o14)). pos(kind(big, o15)). pos(kind('Hot one', o16)).
pos(kind(big, o17)). pos(kind(plain, o18)). pos(kind(plain, o19)). pos(kind(big, o20)).
pos(kind('Hot one', o21)). pos(kind(big, o22)). pos(kind(plain, o23)). pos(kind(plain, o24)).
pos(kind('Hot one', o25)). pos(kind('Hot one', o26)). pos(kind(big, o27)). pos(kind(plain, o28)).
pos(kind(big, o29)). pos(kind('Hot one', o30)). pos(kind('Hot one', o31)). pos(kind(big, o32)).
pos(kind(plain, o33)). pos(kind(big, o34)). pos(kind('Hot one', o35)). pos(kind('Hot one', o36)).
