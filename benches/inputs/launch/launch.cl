#define FOUR(n) global float *y##n, global const float *x##n, float a##n, uint i##n
#define STEP(n) y##n[i##n] = a##n * x##n[i##n]

kernel void four(FOUR(0))
{
    STEP(0);
}

kernel void twenty(FOUR(0), FOUR(1), FOUR(2), FOUR(3), FOUR(4))
{
    STEP(0), STEP(1), STEP(2), STEP(3), STEP(4);
}
