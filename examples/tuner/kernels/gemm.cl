/// Multiplies square matrices. A work-item makes one `VECTOR` of a row of the product.
///
/// # Safety
/// Each matrix has `n` × `n` numbers, `TILE` divides `n`, and there is one work-item for each `VECTOR`.
__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void multiply(global VECTOR *c, // the product
                     global const float *a, global const VECTOR *b, uint n)
{
    local float a_tile[TILE][TILE];
    local VECTOR b_tile[TILE][TILE];
    size_t x = get_local_id(0), y = get_local_id(1);
    size_t column = get_global_id(0), row = get_global_id(1), columns = get_global_size(0);
    VECTOR sum = 0;
    for (uint start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * columns + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * columns + column] = sum;
}
