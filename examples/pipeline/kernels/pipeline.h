#pragma once

/// How many pixels the blur reaches to each side.
#define RADIUS 12
/// The work-group size of the blur.
#define GROUP 64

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
