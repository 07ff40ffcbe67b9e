// Only the work-items that make an access together can queue for it.
__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void down_from_the_root(__local int *t) {
    int me = get_local_id(0);
    for (int span = 32; span > 0; span /= 2) {
        if (me < 32 / span) t[(2 * me + 1) * span - 1] += 1;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

__kernel __attribute__((reqd_work_group_size(1, 32, 1))) void rows_along_the_second(__global int *out, __local int *t) {
    out[get_global_id(1)] = t[get_local_id(1) * 32]; // want: bank-conflict "neighbours use neighbouring elements"
}
