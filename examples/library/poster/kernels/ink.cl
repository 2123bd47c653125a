#include <colour/rgb.h>

/// Gives 1 for each pixel that is darker than `limit`, and else 0.
kernel void ink(global uchar *out, global const Rgb *pixels, float limit)
{
    size_t i = get_global_id(0);
    out[i] = luminance(pixels[i]) < limit;
}
