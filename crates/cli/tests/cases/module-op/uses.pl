:- use_module(words).
ann likes bob.
text("a").
