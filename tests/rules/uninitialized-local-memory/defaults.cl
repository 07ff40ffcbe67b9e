#ifndef GROUP
#define GROUP 1
#endif

__attribute__((reqd_work_group_size(GROUP, 1, 1))) kernel void placeholder(global float *out) {
    local float t[4];
    t[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 4; k++)
        out[get_global_id(0)] += t[k]; // want: warning uninitialized-local-memory "if `GROUP` keeps its default"
}

kernel void by_width(global float *out) {
    local float t[128];
    int me = get_local_id(0);
#if WIDTH == 1
    t[me] = 1;
#elif WIDTH == 2
    t[2 * me] = t[2 * me + 1] = 1;
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = t[0];
}
