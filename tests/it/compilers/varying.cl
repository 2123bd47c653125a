// Each part of this interface could differ on some device, so each is checked at every load.

#ifdef NARROW
typedef short number;
typedef short4 quad;
#else
typedef int number;
typedef int4 quad;
#endif

enum mode {
#ifdef WIDE
    HUGE = 1L << 40,
#endif
    SLOW,
    FAST
};

typedef struct {
#ifdef SWAPPED
    int second, first;
#else
    int first, second;
#endif
#ifdef UNSIGNED
    uint4 grid[2][3];
#else
    int4 grid[2][3];
#endif
} pair;

#ifdef RETYPED
#define float3 int3
#endif

#ifndef SPACE
#define SPACE global
#endif

kernel void answer(global number *out) { *out = 42; }

kernel void mix_up(SPACE const pair *pairs, global quad *out, enum mode mode, float3 scale
#ifdef LONGER
                   , int extra
#endif
) {
    *out = (quad)(pairs->first + mode + (int)scale.x);
}
