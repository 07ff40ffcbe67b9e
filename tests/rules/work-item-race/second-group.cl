// Where the source suggests that a second group is not meant, or that it does no harm.
__kernel void one_sum_a_block(__global const int *in, __global int *sums, uint block) { // launch: block=256
    if (get_local_id(0) == 0)
        sums[get_global_id(0) / block] = in[get_global_id(0)] + get_global_id(0); // want: note work-item-race "unless `block` is the size of a work-group"
}

__kernel void one_sum_for_two_blocks(__global int *sums, uint block) {
    if (get_local_id(0) == 0)
        sums[get_global_id(0) / block / 2] = get_global_id(0); // want: warning work-item-race "different groups"
}

__kernel void all_of_a_block_store(__global int *sums, uint block) {
    sums[get_global_id(0) / block] = get_global_id(0); // want: error work-item-race
}

__kernel void global_id_bounds_the_work(__global int *v, int n) { // launch: n=200
    if (get_global_id(0) < n)
        v[get_local_id(0)] += 1; // want: warning work-item-race "if there is more than one work-group"
}

// The groups along the second dimension fill `t` alike, and so store the same keys.
__kernel void keys_of_each_batch(__global const int *keys, __global int *sorted, __global int *seen, __local int *t) { // launch: none
    int me = get_local_id(0), i = get_global_id(0);
    t[me] = keys[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    sorted[i] = t[get_local_size(0) - 1 - me];
    seen[get_group_id(1) * get_global_size(0) + i] = 1;
}

__kernel void values_of_each_batch(__global const int *values, __global int *sorted, __local int *t) { // launch: none
    int me = get_local_id(0), i = get_global_id(0);
    t[me] = values[me * get_group_id(1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    sorted[i] = t[get_local_size(0) - 1 - me]; // want: error work-item-race "different groups"
}

__kernel void batch_decides_whether_to_fill(__global int *sorted, __local int *t) { // launch: none
    int me = get_local_id(0);
    t[me] = 0;
    if (get_group_id(1) > 0) t[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    sorted[get_global_id(0)] = t[get_local_size(0) - 1 - me]; // want: error work-item-race "different groups"
}

__kernel void alike_along_one_dimension_only(__global const int *keys, __global int *first, __global int *seen, __local int *t) { // launch: none
    t[get_local_id(0)] = keys[get_group_id(1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    first[0] = t[0]; // want: error work-item-race "different groups" "dimension 1"
    seen[get_group_id(1) * get_global_size(0) + get_global_id(0)] = 1;
}

__kernel void filled_by_a_copy(__global const int *values, __global int *sorted, __local int *t) { // launch: none
    event_t copied = async_work_group_copy(t, values + 64 * get_group_id(1), 64, 0);
    wait_group_events(1, &copied);
    sorted[get_global_id(0)] = t[get_local_id(0)]; // want: warning work-item-race "different groups"
}
