// The ways to write a kernel's heading.
typedef unsigned int u32;
typedef u32 word;
typedef __global word *words;
typedef const words fixed_words;
typedef float row[4];
typedef image2d_t picture;
typedef enum { OFF, ON } toggle;
struct hidden;

kernel void declared_first(words, int);
int helper(int (parenthesised), global int *(pointer)) { return parenthesised + *pointer; }
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;

__kernel void no_arguments() {}
void kernel void_arguments(void) {}
__attribute__((reqd_work_group_size(2, 2, 1))) kernel __attribute__((vec_type_hint(float4))) void
attributes(__attribute__((unused)) int a, global int *__attribute__((aligned(8))) restrict b, int c __attribute__((unused))) {}
__kernel_exec(4, float4) void hinted(fixed_words a) {}
kernel void declared_first(words a, int b) { *a = b; }
kernel void calls_a_kernel(words a) { declared_first(a, 1); }

kernel void qualifiers(float const global *const restrict a, volatile __global unsigned *b,
                       unsigned short int const c, signed char d, long signed e, toggle f,
                       constant toggle *g, global void *h, global const struct hidden *i) {}
kernel void arrays(global float a[], local int b[4][8], global row *c, global short (*d)[2][3], constant row e) {}
kernel void storage(global half *a, global size_t *b, global bool *c, uchar16 d, long3 e) {}
kernel void images(picture a, __write_only image2d_t b, read_only image1d_t c, image1d_array_t d,
                   image1d_buffer_t e, image2d_array_t f, image3d_t g, const sampler_t h) {}
