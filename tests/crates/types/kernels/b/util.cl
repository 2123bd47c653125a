#define LIMIT 2
typedef struct { char c; long n; } Config;
kernel void get(global int *out, Config config) { *out = config.n + LIMIT; }
