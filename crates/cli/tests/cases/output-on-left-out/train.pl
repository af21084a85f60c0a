pos(ok(a)). pos(ok(b)). neg(ok(c)). neg(ok(d)).
