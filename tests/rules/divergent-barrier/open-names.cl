// The host defines these names, so no error may rest on their values.
__kernel void whole_tile(__local int *t) { // launch: none
    if (get_local_id(0) < TILE) barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void switched_off(__local int *t) { // launch: none
    if (ON_CPU && get_local_id(0) == 0) barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel __attribute__((reqd_work_group_size(WIDTH, 1, 1))) void one_row_a_group(__global int *v, int rows) { // launch: none
    if (get_global_id(1) >= rows) return;
    barrier(CLK_GLOBAL_MEM_FENCE);
}
