ok(a). ok(b).
