#include "pipeline.h"

/// A glowing ring.
typedef struct {
    /// Its colour, which may be far brighter than white.
    float3 colour;
    /// Its middle, in units of the picture's height.
    float2 centre;
    /// Its radius, in the same units.
    float radius;
} Lamp;

/// Draws the lamps on a night sky.
PIXEL_KERNEL void draw(global float4 *picture, constant Lamp *lamps, uint count, Params params)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (!is_inside(x, y, params.size))
        return;
    float2 place = (float2)(x, y) / params.size.y;
    float3 light = (float3)(0.004f, 0.006f, 0.02f) * (1.0f + place.y);
    for (uint i = 0; i < count; i++) {
        float off = 150.0f * (distance(place, lamps[i].centre) - lamps[i].radius);
        light += lamps[i].colour / (1.0f + off * off * off * off);
    }
    picture[y * params.size.x + x] = (float4)(light, 1.0f);
}
