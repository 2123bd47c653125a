#include <colour/rgb.h>

/// Multiplies each pixel by `gain`.
kernel void brighten(global Rgb *pixels, float gain)
{
    global Rgb *p = pixels + get_global_id(0);
    *p = (Rgb){gain * p->r, gain * p->g, gain * p->b};
}
