kernel __attribute__((reqd_work_group_size(TILE, 1, 1)))
void group_size(global int *out, local int *scratch)
{
    scratch[get_local_id(0)] = get_local_size(0);
    out[get_global_id(0)] = scratch[get_local_id(0)];
}
