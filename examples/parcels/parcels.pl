% How is a parcel sent? The second argument of send/2 is the class.

:- set(dependent, 2).
:- modeh(1, send(+parcel, #service)).
:- modeb(1, weight(+parcel, -kg)).
:- modeb(1, +kg >= #kg).
:- modeb(*, holds(+parcel, -item)).
:- modeb(1, fragile(+item)).

fragile(vase). fragile(mirror). fragile(lamp).

weight(p1, 3). weight(p2, 10). weight(p3, 6). weight(p4, 2). weight(p5, 6).
weight(p6, 10). weight(p7, 6). weight(p8, 3). weight(p9, 7). weight(p10, 8).
weight(p11, 10). weight(p12, 3). weight(p13, 8). weight(p14, 17). weight(p15, 13).
weight(p16, 10). weight(p17, 5). weight(p18, 3). weight(p19, 24). weight(p20, 27).
weight(p21, 2). weight(p22, 8). weight(p23, 8). weight(p24, 10). weight(p25, 3).
weight(p26, 5). weight(p27, 8). weight(p28, 9). weight(p29, 7). weight(p30, 14).
weight(p31, 6). weight(p32, 9). weight(p33, 18). weight(p34, 24). weight(p35, 8).
weight(p36, 32). weight(p37, 2). weight(p38, 8). weight(p39, 11). weight(p40, 23).

holds(p1, kettle). holds(p2, rug). holds(p2, book). holds(p3, mirror). holds(p4, kettle).
holds(p5, boots). holds(p6, mirror). holds(p7, vase). holds(p8, book). holds(p9, kettle).
holds(p10, boots). holds(p11, book). holds(p11, mirror). holds(p12, kettle). holds(p13, kettle).
holds(p13, vase). holds(p14, kettle). holds(p14, rug). holds(p15, rug). holds(p16, kettle).
holds(p16, book). holds(p17, book). holds(p18, vase). holds(p19, anvil). holds(p20, anvil).
holds(p20, boots). holds(p21, book). holds(p22, book). holds(p23, lamp). holds(p24, boots).
holds(p25, boots). holds(p26, book). holds(p27, book). holds(p27, vase). holds(p28, kettle).
holds(p29, vase). holds(p30, mirror). holds(p30, lamp). holds(p31, boots). holds(p32, lamp).
holds(p33, mirror). holds(p33, lamp). holds(p34, anvil). holds(p35, kettle). holds(p36, lamp).
holds(p36, anvil). holds(p37, boots). holds(p38, lamp). holds(p39, kettle). holds(p40, anvil).

pos(send(p1, post)). pos(send(p2, post)). pos(send(p3, courier)). pos(send(p4, post)).
pos(send(p5, post)). pos(send(p6, courier)). pos(send(p7, courier)). pos(send(p8, post)).
pos(send(p9, post)). pos(send(p10, post)). pos(send(p11, courier)). pos(send(p12, post)).
pos(send(p13, courier)). pos(send(p14, freight)). pos(send(p15, post)). pos(send(p16, post)).
pos(send(p17, post)). pos(send(p18, courier)). pos(send(p19, freight)). pos(send(p20, freight)).
pos(send(p21, post)). pos(send(p22, post)). pos(send(p23, courier)). pos(send(p24, post)).
pos(send(p25, post)). pos(send(p26, post)). pos(send(p27, courier)). pos(send(p28, post)).
pos(send(p29, courier)). pos(send(p30, courier)). pos(send(p31, post)). pos(send(p32, courier)).
pos(send(p33, freight)). pos(send(p34, freight)). pos(send(p35, post)). pos(send(p36, freight)).
pos(send(p37, post)). pos(send(p38, courier)). pos(send(p39, post)). pos(send(p40, freight)).
