__kernel void shades(__global const uchar *pixel, __global int *bin) {
    bin[pixel[get_global_id(0)]]++; // want: warning work-item-race narrow
}

__kernel void degrees(__global const int *target, __global int *degree) {
    degree[target[get_global_id(0)]] += 1; // want: warning work-item-race count
}

__kernel void scatter_add(__global const int *to, __global const float *v, __global float *sum) {
    sum[to[get_global_id(0)]] += v[get_global_id(0)]; // want: note work-item-race never
}

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void few_bins(__global const uint *v, __global int *bin) {
    bin[v[get_global_id(0)] % 16]++; // want: error work-item-race 16
}

__kernel void own_bins(__global const int *v, __global int *bin) {
    bin[get_global_id(0) * 16 + v[get_global_id(0)]]++;
}

__kernel void marks(__global const uchar *v, __global int *seen) {
    seen[v[get_global_id(0)]] = 1;
}

__kernel void tickets(__global const int *v, __global int *next, __global int *queue) {
    queue[atomic_inc(next)] += v[get_global_id(0)];
}

__kernel void positives(__global const int *v, __global int *count) {
    if (v[get_global_id(0)] > 0)
        count[0]++; // want: warning work-item-race both
}

__kernel void any_positive(__global const int *v, __global int *flag) {
    if (v[get_global_id(0)] > 0)
        *flag = 1;
}

__kernel void owner_stores(__global const int *owner, __global int *out) {
    for (int j = 0; j < 8; j++)
        if (owner[j] == get_global_id(0))
            out[j] = get_global_id(0);
}

__kernel void after_shared_test(__global const int *skip, __global int *v, __local int *t) {
    if (skip[get_group_id(0)] < 0)
        return;
    t[get_local_id(0)] = v[get_global_id(0)];
    v[get_global_id(0)] = t[0]; // want: error work-item-race
}

__kernel void one_arm_each(__global const int *mode, __global int *v, __local int *t) {
    if (mode[get_group_id(0)])
        t[get_local_id(0)] = v[get_global_id(0)];
    else
        v[get_global_id(0)] = t[0];
}

__kernel void bins_read_early(__global const int *v, __global int *out, __local int *bin) {
    bin[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bin[v[get_global_id(0)]]);
    out[get_global_id(0)] = bin[get_local_id(0)]; // want: warning work-item-race atomically
}

__kernel void table_read_early(__global const int *v, __global int *out, __local int *table) {
    table[get_local_id(0)] = v[get_local_id(0)];
    out[get_global_id(0)] = table[v[get_global_id(0)]]; // want: warning work-item-race points
}

__kernel void rounds(__global int *heat, __local int *busy) {
    int mine = heat[get_global_id(0)] + 8;
    do {
        mine /= 2;
        if (get_local_id(0) == 0)
            *busy = mine; // want: warning work-item-race
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (*busy);
    heat[get_global_id(0)] = mine;
}

__kernel void barrier_for_wait(__global const int *in, __global int *out) { // launch: none
    __local int t[64];
    event_t done = async_work_group_copy(t, in + 64 * get_group_id(0), 64, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = t[get_local_id(0)]; // want: error work-item-race wait_group_events
    wait_group_events(1, &done);
}

__kernel void last_group_stores(__global const int *v, __global int *done, __global int *out) { // launch: none
    __local int ticket;
    if (get_local_id(0) == 0)
        ticket = atomic_inc(done);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ticket == get_num_groups(0) - 1)
        out[get_local_id(0)] = v[get_global_id(0)];
}

__kernel void keeps_last_of_run(__global const int *at, __global int *out) { // launch: none
    int i = get_global_id(0), to = max(at[i], 0);
    if (to < at[i + 1])
        out[to] = i;
}

__kernel void looks_up(__global const int *keys, __global const int *wanted, __global int *where) {
    if (keys[get_local_id(0)] == wanted[get_group_id(0)])
        where[get_group_id(0)] = get_local_id(0); // want: note work-item-race unique
}

__kernel void all_repair(__global const int *v, __local int *n) { // launch: none
    if (get_local_id(0) == 0)
        *n = v[get_group_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (*n < 0)
        *n = 0;
}

__kernel void one_sub_group(__global const int *tiles, __global int *v, __local int *t) { // launch: none
    if (get_global_id(1) >= tiles[0])
        return;
    t[get_local_id(0)] = v[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    tiles += t[0]; // want: note work-item-race "is one sub-group"
}

// The host makes each row as long as the longest count.
__kernel void fills_its_own_row(__global float *rows, __global const int *counts, int capacity) { // launch: none
    int me = get_global_id(0);
    for (int k = 0; k < counts[me]; k++)
        rows[me * capacity + k] = me;
}

__kernel void fills_one_row_for_all(__global float *row, __global const int *counts) { // launch: none
    int me = get_global_id(0);
    for (int k = 0; k < counts[me]; k++)
        row[k] = me; // want: warning work-item-race
}

__kernel void handle_kept_in_a_float(__global const float4 *boxes, __global int *sizes) { // launch: none
    sizes[as_int(boxes[get_global_id(0)].w)] *= 2; // want: note work-item-race "never repeats"
}

__kernel void cell_rounded_from_a_float(__global const float4 *boxes, __global int *sizes) { // launch: none
    sizes[convert_int_rte(boxes[get_global_id(0)].w)] *= 2; // want: warning work-item-race "its rounding suggests"
}

__kernel void index_packed_with_a_flag(__global const int *jobs, __global float *sizes) { // launch: none
    int job = jobs[get_global_id(0)];
    sizes[job & 0xfff] *= job & 0x1000 ? 2.0f : 0.5f; // want: note work-item-race "never repeats"
}

__kernel void index_cut_from_a_hash(__global const int *hashes, __global float *sizes) { // launch: none
    int hash = hashes[get_global_id(0)];
    sizes[hash & 0xfff] *= hash & 0x1 ? 2.0f : 0.5f; // want: warning work-item-race "mask suggests"
}
