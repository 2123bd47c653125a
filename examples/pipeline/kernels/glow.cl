#include "pipeline.h"

/// Keeps the light above the threshold.
PIXEL_KERNEL void highlights(global float4 *out, global const float4 *picture, Params params)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * params.size.x + x;
    if (!is_inside(x, y, params.size))
        return;
    out[i] = fmax(picture[i] - params.threshold, 0.0f);
}

/// Blurs each row and writes it as a column, so that two launches blur both ways.
///
/// `weights` has `2 * RADIUS + 1` elements, and `tile` has `GROUP + 2 * RADIUS`.
PIXEL_KERNEL void blur_and_turn(global float4 *out, global const float4 *in,
                                constant float *weights, local float4 *tile, int2 size)
{
    int x = get_global_id(0), y = get_global_id(1), lane = get_local_id(0);
    for (int i = lane; i < GROUP + 2 * RADIUS; i += GROUP)
        tile[i] = in[y * size.x + clamp(x - lane + i - RADIUS, 0, size.x - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);

    if (is_inside(x, y, size)) {
        float4 sum = 0.0f;
        for (int i = 0; i <= 2 * RADIUS; i++)
            sum += weights[i] * tile[lane + i];
        out[x * size.y + y] = sum;
    }
}
