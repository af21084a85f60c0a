kind(e,x). kind(f,x).
