typedef struct { char tag; float value; } Shifted;
kernel void scale(global float *y, float a) {}
kernel void tiled(local float *tile) {}
kernel void points(global float3 *points) {}
kernel void show(read_only image2d_t image) {}
