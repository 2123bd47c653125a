// The source of v1.clpack, which is kept as it was made and never made again:
//   clforge compile v1.cl -o v1.clpack --emit source,spirv,spir,binary --device oclgrind: \
//       -D OFFSET=1 --runtime-define SCALE=2 --option -cl-mad-enable
enum mode { ADD, SUBTRACT };
typedef struct { char tag; float3 tint; enum mode mode; short steps[3]; } Params;

kernel __attribute__((reqd_work_group_size(2, 1, 1)))
void ramp(global int *out) { out[get_global_id(0)] = SCALE * get_global_id(0) + OFFSET; }

kernel void everything(constant Params *p, local half *t, Params q, read_only image2d_t i, sampler_t s) {}

#ifdef cl_khr_fp64
kernel void wide(global double *x) { *x = 1; }
#endif
