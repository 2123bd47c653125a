kernel void halve(global double *out, double x) { *out = x / 2; }
