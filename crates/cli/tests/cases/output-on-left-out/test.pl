pos(ok(e)).
