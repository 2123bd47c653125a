#include <shared.h>
#define LIMIT 1
typedef struct { int n; } Config;
kernel void get(global int *out, Config config, Ray ray) { *out = config.n + LIMIT; }
