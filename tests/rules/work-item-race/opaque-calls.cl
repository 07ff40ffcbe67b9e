// A function with no body may hold a barrier or a lock. That lowers a race, and does not hide it.
void elsewhere(void);

kernel void across_a_call(global float *data, local float *tile) {
    size_t me = get_local_id(0);
    tile[me] = data[get_global_id(0)];
    elsewhere();
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - me]; // want: note work-item-race "unless `elsewhere`"
}

kernel void after_a_call(global float *sums, global const float *in) {
    elsewhere();
    if (get_local_id(0) == 0)
        sums[0] += in[get_group_id(0)]; // want: error work-item-race "different groups"
}

kernel void between_two_calls(global float *sums, global const float *in) {
    if (get_local_id(0) == 0) {
        elsewhere();
        sums[0] += in[get_group_id(0)]; // want: note work-item-race "unless `elsewhere`"
        elsewhere();
    }
}

kernel void ordered_anyway(global float *data, local float *tile) {
    size_t me = get_local_id(0);
    tile[me] = data[get_global_id(0)];
    elsewhere();
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - me];
}

float converted(float);

// All store what one function makes of one value.
__kernel void all_store_the_total(__global float *out, __local float *t) { // launch: none
    t[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_group_id(0)] = converted(t[0]); // want: note work-item-race "unless the two store the same value"
}

__kernel void all_store_their_own(__global float *out) { // launch: none
    out[get_group_id(0)] = converted(get_local_id(0)); // want: error work-item-race
}
