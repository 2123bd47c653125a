kernel void get(global int *out) { *out = seven(); }
