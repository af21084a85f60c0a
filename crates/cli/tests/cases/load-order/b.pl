part(b).
