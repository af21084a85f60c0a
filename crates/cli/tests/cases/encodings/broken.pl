word('café').
