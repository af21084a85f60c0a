head_pred(hot, 1). type(hot, (o,)). direction(hot, (in,)).
body_pred(size, 2). type(size, (o, n)). direction(size, (in, out)).
