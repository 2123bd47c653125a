// Another program has a struct of this name.
#define load 1
kernel void k(void) {}
