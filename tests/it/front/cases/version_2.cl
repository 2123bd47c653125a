// What OpenCL C 2.0 adds.
typedef struct list { global struct list *next; atomic_uint users; atomic_int total; } list;
global int program_scope = 1;

kernel void later(global list *a, uint b, global atomic_float *c, volatile local atomic_flag *d,
                  global float *global *e, read_write image2d_t f, image2d_depth_t g,
                  write_only image2d_array_depth_t h, write_only image3d_t i) {
    int (^block)(int) = ^(int x) { return x; };
}
