#pragma once

/// Linear light.
typedef struct {
    float r, g, b;
} Rgb;

static float luminance(Rgb c)
{
    return 0.25f * c.r + 0.625f * c.g + 0.125f * c.b;
}
