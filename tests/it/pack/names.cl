// The source of names-v1.clpack, which is kept as it was made:
//   clforge compile names.cl -o names-v1.clpack --emit source,spir
kernel void k(global int *out) {
    local int hushTile[4];
    hushTile[*out] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    *out = hushTile[1];
}
