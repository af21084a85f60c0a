# awk -v zones=400 -f make.awk > t.pl: each zone needs a clause of its own.
BEGIN {
    print ":- modeh(1,zone(+house,#zone)).\n:- modeb(1,street(+house,#street))."
    for (house = 0; house < 10 * zones; house++) {
        own = house % zones; other = (house + 1 + int(house / zones)) % zones
        printf "street(h%d,s%d). pos(zone(h%d,z%d)). neg(zone(h%d,z%d)).\n", house, own, house, own, house, other
    }
}
