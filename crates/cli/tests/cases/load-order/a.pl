part(a).
