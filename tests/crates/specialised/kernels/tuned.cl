typedef struct { uint flags; int mode; } Params;

kernel void compute(global float *out, Params params)
{
    float x = MIX(params.flags, params.mode) * SCALE;
#ifdef BIAS
    x += BIAS;
#endif
#ifdef NEGATE
    x = -x;
#endif
    MORE;
    *out = x;
}
