#include <shared.h>

/// Hostile to rustdoc: [link], <b>, a * b * c, "quotes" and */.
///
///     panic!("indented");
///
/// ```
/// panic!("fenced");
/// ```
/// ~~~
/// -     panic!("in a list");
kernel void echo(global float *out, Ray ray, Packed packed, Mixed mixed, Camera camera,
                 enum mode mode)
{
    out[0] = ray.to.z * ray.weight;
    out[1] = packed.tag + packed.colour.w + packed.depth;
    out[2] = mixed.mode + mixed.high + mixed.cell.real + mixed.type + mixed.self + mixed.table[39];
    out[3] = camera.zoom * camera.centre.y;
    out[4] = mode == REPLACE ? GAIN * LANES : 0;
}

kernel void fill(global Mixed *mixed, global Packed *packed, global void *hidden)
{
    mixed[1].mode = MULTIPLY;
    mixed[1].high = BIG;
    mixed[1].cell.bytes[5] = 9;
    packed[1].colour = (float4)(1, 2, 3, 4);
    ((global Hidden *)hidden)->count = width;
}

kernel void match(global int *in, int ref, int self, int args, int None, uchar3 fn)
{
    *in = ref + self + args + None + fn.z;
}

kernel void clone(global float4 *out, global const float4 *in)
{
    *out = in ? TWICE(*in) : -1.0f;
}

kernel void sample(global float4 *out, read_only image2d_t image, sampler_t sampler)
{
    *out = read_imagef(image, sampler, (int2)(9, 0));
}
