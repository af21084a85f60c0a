:- modeh(1,ok(+t)).
:- modeb(1,small(+t)).
small(a). small(d).
example(ok(a),3). example(ok(c),-2). example(ok(d),0).
