/// Writes the sum of the lanes of `*in`, or -1 if it is null.
kernel void total(global float *out, global const float4 *in, local float *room, float bias)
{
    room[0] = in ? dot(*in, (float4)(1.0f)) : -1.0f;
    *out = room[0] + bias;
}
