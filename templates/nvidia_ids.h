#define CLFORGE_WIDE inline __attribute__((always_inline, overloadable)) size_t
CLFORGE_WIDE clforge_global_id(uint d) {
    size_t place = get_local_size(d) * get_group_id(d) + get_local_id(d);
    return place + (int)((uint)get_global_id(d) - (uint)place);
}
CLFORGE_WIDE clforge_global_size(uint d) { return get_local_size(d) * get_num_groups(d); }
#define get_global_id clforge_global_id
#define get_global_size clforge_global_size
#if __OPENCL_C_VERSION__ >= 200
CLFORGE_WIDE clforge_global_linear_id(void) {
    size_t id = 0;
    for (int d = 2; d >= 0; d--)
        id = id * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    return id;
}
#define get_global_linear_id clforge_global_linear_id
#endif
#undef CLFORGE_WIDE
