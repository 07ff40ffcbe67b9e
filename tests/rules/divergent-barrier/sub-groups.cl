// Oclgrind has no sub-groups.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

__kernel void first_lane_sums(__global float *v) { // launch: none
    if (get_sub_group_local_id() == 0)
        v[get_global_id(0)] = sub_group_reduce_add(v[get_global_id(0)]); // want: error divergent-barrier sub-group
}

__kernel void positive_lanes_sum(__global const float *v, __global float *out) { // launch: none
    float mine = v[get_global_id(0)];
    if (mine > 0)
        out[get_global_id(0)] = sub_group_reduce_add(mine); // want: error divergent-barrier sub-group
}

__kernel void odd_lanes_wait(__global float *v) { // launch: none
    if (get_local_id(0) & 1)
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE); // want: error divergent-barrier
}

__kernel void whole_sub_groups(__global const float *v, __global float *out, int rows) { // launch: none
    size_t me = get_global_id(0);
    if (get_sub_group_id() == 0)
        out[me] = sub_group_reduce_add(v[me]);
    if (get_local_id(0) < 32)
        out[me] += sub_group_reduce_max(v[me]);
    if (me / 32 < rows && v[me / 32] > 0)
        out[me] += sub_group_reduce_min(v[me]);
    if (v[get_sub_group_id()] > 0)
        out[me] += sub_group_broadcast(v[me], 0);
}

__kernel void lower_half_sums(__global float *v) { // launch: none
    if (get_sub_group_local_id() < 16)
        v[get_global_id(0)] = sub_group_reduce_add(v[get_global_id(0)]); // want: warning divergent-barrier "32 lanes"
}
