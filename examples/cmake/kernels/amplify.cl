#include "gain.h"

/// Multiplies each sample by the gain.
kernel void amplify(global int *samples) {
    samples[get_global_id(0)] *= GAIN;
}
