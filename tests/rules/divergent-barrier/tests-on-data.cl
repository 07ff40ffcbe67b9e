// A test of input is evidence only where the work-items load it from different addresses.
typedef struct { int mine, ours; } Limits;

__kernel void row_lengths(__global const int *start) {
    int row = get_global_id(0);
    for (int k = start[row]; k < start[row + 1]; k++)
        barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier "`start[row"
}

__kernel void row_of_group(__global const int *start) {
    int row = get_group_id(0);
    for (int k = start[row]; k < start[row + 1]; k++) barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void row_of_group_by_division(__global const int *start) {
    if (start[get_global_id(0) / get_local_size(0)] > 3) barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void halved_index(__global const int *flag) {
    if (flag[get_global_id(0) / 2] > 3)
        barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
}

__kernel void staged_input(__global const int *in, __local int *t) {
    t[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t[get_local_id(0)] > 3)
        barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
}

__kernel void all_made_alike(__global const int *in, __local int *t) {
    t[get_local_id(0)] = in[get_group_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t[get_local_id(0)] > 3) barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void overwritten_input(__global int *v, int n) {
    v[get_global_id(0)] = n;
    if (v[get_global_id(0)] > 3) barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void until_all_settle(__global int *v) {
    __local int again;
    int mine = v[get_global_id(0)];
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) again = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (mine > 0) { mine /= 2; again = 1; }
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (again);
}

__kernel void until_i_settle(__global int *v) {
    int mine = v[get_global_id(0)];
    bool again = true;
    while (again) {
        mine /= 2;
        again = mine > 0;
        barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
    }
}

__kernel void struct_members(__global const int *in, int n) {
    Limits limits = {in[get_global_id(0)], n};
    if (limits.ours > 3) barrier(CLK_LOCAL_MEM_FENCE);
    if (limits.mine > 3) barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
}

__kernel void private_array(__global const int *in) {
    int seen[4];
    for (int k = 0; k < 4; k++) seen[k] = in[4 * get_global_id(0) + k];
    if (seen[2] > 3) barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
}

__kernel void private_array_overwritten(__global const int *in, int n) {
    int seen[4];
    for (int k = 0; k < 4; k++) seen[k] = in[4 * get_global_id(0) + k];
    for (int k = 0; k < 4; k++) seen[k] = n + k;
    if (seen[n & 3] > 3) barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void cancels_out(__global const int *in, int n) {
    int mine = in[get_global_id(0)];
    for (int k = mine; k < mine + n; k++) barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void both_ways_lead_on(__global int *v, int n) {
    if (v[get_global_id(0)] > 3) {
        if (n < 0) return;
        v[get_global_id(0)] = 0;
    } else if (n < 0)
        return;
    barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void never_negative(__global const uchar *in) {
    if (in[get_global_id(0)] > 255) return;
    barrier(CLK_LOCAL_MEM_FENCE);
}

int unseen(int);

__kernel void unseen_call(__global const int *in) { // launch: none
    if (unseen(in[get_global_id(0)])) barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void ticket_for_group(__global int *next, int n) {
    __local int ticket;
    for (;;) {
        if (get_local_id(0) == 0) ticket = atomic_inc(next);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (ticket >= n) break;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

__kernel void a_row_for_each_group(__global const int *skip, __global int *m, __local int *t) { // launch: none
    int me = get_local_id(0), row = get_global_id(1);
    if (skip[row]) return;
    t[me] = m[row * get_local_size(0) + me];
    barrier(CLK_LOCAL_MEM_FENCE);
    m[row * get_local_size(0) + me] = t[0];
}

__kernel void several_rows_in_a_group(__global const int *skip, __global int *m, __local int *t) { // launch: none
    int me = get_local_id(1) * get_local_size(0) + get_local_id(0), row = get_global_id(1);
    if (skip[row]) return;
    t[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier "`skip[row]`"
    m[row * get_global_size(0) + get_global_id(0)] = t[0];
}

__kernel void own_input_only_when_alone(__global const int *in, __global int *out) {
    int go = get_local_size(0) == 1 ? in[get_global_id(0)] * 7 % 5 : in[0];
    if (go) barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = go;
}

// Each work-item takes its own copy of one offset, so all test the same element.
__kernel void copied_offset(__global const int *in, __global int *out) {
    // launch: none
    __local int offsets[64], keys[256];
    int me = get_local_id(0);
    offsets[me] = in[0] & 127;
    for (int j = me; j < 256; j += 64)
        keys[j] = in[j];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (keys[offsets[me % 32]] < 0)
        return;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = keys[me];
}

// `volatile` keeps the sum in private memory, where the group's total replaces the work-item's own.
float total_of(__global const float *in, __local float *t) {
    volatile float sum = in[get_global_id(0)];
    t[get_local_id(0)] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = t[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum;
}

__kernel void replaced_by_the_total(__global const float *in, __local float *t, int rounds) {
    float total = total_of(in, t);
    for (int round = 0; round < rounds && total > 0; round++)
        total = total_of(in + round, t);
}
