// The arguments are spelt out, since the null driver counts them in the text.

#define STEP(n) y##n[i##n] = a##n * x##n[i##n]

kernel void four(global float *y0, global const float *x0, float a0, uint i0)
{
    STEP(0);
}

kernel void twenty(global float *y0, global const float *x0, float a0, uint i0,
                   global float *y1, global const float *x1, float a1, uint i1,
                   global float *y2, global const float *x2, float a2, uint i2,
                   global float *y3, global const float *x3, float a3, uint i3,
                   global float *y4, global const float *x4, float a4, uint i4)
{
    STEP(0), STEP(1), STEP(2), STEP(3), STEP(4);
}
