typedef struct { int a; } Pair;
typedef struct { Pair pair; } Outer;
kernel void k(Outer outer) {}
