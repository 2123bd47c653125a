#include "pipeline.h"

/// Maps any amount of light to a brightness from 0 to 1.
static float brightness(float light)
{
    return sqrt(light / (1.0f + light));
}

/// Adds the glow to the picture, and maps its light to 8 bits a channel.
PIXEL_KERNEL void develop(global uchar4 *pixels, global const float4 *picture,
                          global const float4 *glow, Params params)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * params.size.x + x;
    if (!is_inside(x, y, params.size))
        return;
    float3 light = params.exposure * (picture[i].xyz + params.tint * glow[i].xyz);
    float3 shown = (float3)(brightness(light.x), brightness(light.y), brightness(light.z));
    pixels[i] = convert_uchar4_sat_rte(255.0f * (float4)(shown, 1.0f));
}
