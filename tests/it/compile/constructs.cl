// What offline compilers have been seen to get wrong, and each sort of argument.

typedef struct { char shift; float3 tint; short steps[3]; long offset; } Look;
typedef struct { float gain; } Small;
typedef union { float real; uint bits; uchar bytes[4]; } Pun;

constant float table[2][3] = { { 1, 2, 3 }, { 4, 0, 6 } };

inline float square(float x) { return x * x; }

float apply(Look look, float x) {
    look.shift++;
    return x * look.tint.z + look.shift + look.steps[2] + look.offset;
}

kernel void by_value(global float *out, global const float *in, Look look, Small small, float4 v) {
    size_t i = get_global_id(0);
    out[i] = apply(look, in[i]) * small.gain + look.shift + v.w + get_global_offset(0);
}

kernel void sampled(global float *out, read_only image2d_t in, sampler_t given) {
    const sampler_t fixed = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    int i = get_global_id(0);
    out[i] = read_imagef(in, given, (float2)(i / 20.0f, 0.3f)).y + read_imagef(in, fixed, (int2)(i, 1)).x;
}

kernel __attribute__((reqd_work_group_size(8, 1, 1)))
void grouped(global float *out, global const float *in) {
    local float tile[8];
    local int count;
    size_t i = get_global_id(0), lane = get_local_id(0);
    if (lane == 0) count = 0;
    event_t copy = async_work_group_copy(tile, in + i - lane, 8, 0);
    wait_group_events(1, &copy);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&count, (int)lane);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[7 - lane] + count;
}

kernel void language(global float *out, global const float *in) {
    int i = get_global_id(0);
    float4 chosen = i & 1 ? (float4)(1, 2, 3, 4) : (float4)(0);
    int3 picked = i & 2 ? (int3)(5, 6, 7) : (int3)(1);
    float zeros[9] = { 0 };
    zeros[i % 9] = in[i];
    Pun pun = { .real = in[i] };
    switch (i % 3) {
    case 0: pun.bytes[2] ^= 3;
    case 1: chosen[i & 3] += 1; break;
    default: chosen = ldexp(chosen, 2);
    }
    out[i] = chosen.y + picked.z + square(zeros[4]) + pun.bytes[2] + table[i & 1][i % 3]
        + any(chosen > 2) + all(i - 20);
}
