# Sixty rows of five classes, about which the background says nothing.
BEGIN {
    print ":- modeh(1,class(+e,#c)). :- modeb(1,f(+e))."
    for (row = 0; row < 60; row++) {
        print "f(e" row ")."
        for (class = 0; class < 5; class++)
            print (class == row % 5 ? "pos" : "neg") "(class(e" row ",c" class "))."
    }
}
