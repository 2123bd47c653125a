#pragma once

/// How many pixels the blur reaches to each side.
#define RADIUS 12
/// How many pixels of a row make a work-group.
#define GROUP 64

// With a fixed work-group size, a driver's binary needs no more compiling at the first launch.
#define PIXEL_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))

/// The size of the picture, and how it is developed.
typedef struct {
    /// Width and height in pixels.
    int2 size;
    /// The colour of the glow.
    float3 tint;
    /// The brightness above which a pixel glows.
    float threshold;
    /// The factor on all light before it is mapped to the display's range.
    float exposure;
} Params;

static bool is_inside(int x, int y, int2 size)
{
    return x < size.x && y < size.y;
}
