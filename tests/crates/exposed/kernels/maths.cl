typedef struct { float2 origin; float reach; } Ray;
typedef enum { MISS, NEAR } Verdict;
typedef struct { Verdict verdict; float3 place; } OnlyInTests;

kernel void cast(global Ray *rays) { rays->reach = 1; }

/// The bin that `x` falls in.
static uint bin_of(float x, uint bins) { return min((uint)(x * bins), bins - 1) + BIAS; }
bool is_wide(size_t width, bool strict) { return strict ? width > 4 : width >= 4; }
OnlyInTests hit_of(Ray ray)
{
    return (OnlyInTests){ray.reach > 1 ? NEAR : MISS, (float3)(ray.origin, ray.reach / 3)};
}
void shift(Ray *ray, float2 by, float *before) { *before = ray->origin.x; ray->origin += by; }
int sum(const int *input, int count) { int s = 0; while (count--) s += input[count]; return s; }
void rounds(uint state[4], constant uint *keys) { for (int i = 0; i < 4; i++) state[i] ^= keys[i]; }
float trace(float m[2][2]) { return m[0][0] + m[1][1]; }
void count_in(uchar bin, volatile global uint *bins) { atomic_inc(bins + bin); }
void turn(local int *pair) { int first = pair[0]; pair[0] = pair[1]; pair[1] = first; }
int answer(void) { return 42; }
int load(int on) { return -on; }
int peek(global const int *table, int at) { return table[at]; }
#ifndef __NV_CL_C_VERSION
int only_nvidia(int x) { return x; }
#endif
typedef struct { const int id; } Fixed;
Fixed from_half(const half *bits) { Fixed made = {vload_half(0, bits)}; return made; }
int shadowed(int x) { return 2 * x; }
#define shadowed(x) 0
