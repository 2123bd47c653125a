/// Reads an image into a buffer, row by row, and multiplies each pixel by `gain`.
kernel void amplify(read_only image2d_t image, sampler_t sampler, global float4 *pixels, float4 gain)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    pixels[at.y * get_image_width(image) + at.x] = gain * read_imagef(image, sampler, at);
}

/// Adds up the channels of each pixel.
kernel void brightness(global const float4 *pixels, global float *sums)
{
    size_t i = get_global_id(0);
    sums[i] = dot(pixels[i], (float4)(1.0f));
}
