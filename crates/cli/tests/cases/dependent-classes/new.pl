size(x, 11). colour(x, red).
size(y, 1). colour(y, red).
