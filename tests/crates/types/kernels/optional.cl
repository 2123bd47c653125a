kernel void single(global float *out) { *out = 1.5f; }
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef struct { double value; } Wide;
kernel void wide(global float *out, Wide x) { *out = x.value; }
#endif
