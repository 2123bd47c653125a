// The source of lines-v1.clpack and lines-v2.clpack, which are kept as they were made:
//   OCLGRIND_BUILD_OPTIONS=-w clforge compile lines.cl -o PACK --emit source,spirv,binary --device oclgrind:
#define BASE 100
enum mode { ADD, SUBTRACT };
typedef struct { enum mode mode; } Params;

kernel void answer(global int *out) { *out = BASE + __LINE__; }
kernel void unused(Params p) {}
