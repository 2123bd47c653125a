/* Built-in functions for kernels that the fake driver runs on the host, one work-item at a time. */

#define __OPENCL_VERSION__ 120

size_t fake_global_id(void);
int fake_image_width(read_only image2d_t image);
uint fake_channel(read_only image2d_t image, int x, int y, int channel);

static uint4 fake_pixel(read_only image2d_t image, int2 at)
{
    return (uint4)(fake_channel(image, at.x, at.y, 0), fake_channel(image, at.x, at.y, 1),
                   fake_channel(image, at.x, at.y, 2), fake_channel(image, at.x, at.y, 3));
}

#define get_global_id(dimension) fake_global_id()
#define get_image_width(image) fake_image_width(image)
#define read_imageui(image, sampler, at) fake_pixel(image, at)
#define atomic_add(place, value) (*(place) += (value))
