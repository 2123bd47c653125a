kernel void add(global REAL *y, REAL a) { y[get_global_id(0)] += a; }
