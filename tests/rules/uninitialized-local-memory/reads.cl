kernel void never(global float *out) {
    local float t[64];
    out[get_global_id(0)] = t[get_local_id(0) % 64]; // want: error uninitialized-local-memory "reads `t[0]`"
}

kernel void accumulates(global float *out, local float *sum, int n) {
    int me = get_local_id(0);
    for (int k = 0; k < n; k++)
        sum[me] += k; // want: error uninitialized-local-memory
    out[get_global_id(0)] = sum[me];
}

__attribute__((reqd_work_group_size(64, 1, 1))) kernel void halo(global float *out) {
    local float left[65], both[66];
    int me = get_local_id(0);
    left[me + 1] = both[me + 1] = me;
    if (me < 2)
        both[me * 65] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = left[me]; // want: error uninitialized-local-memory "work-item 0 reads `left[0]`"
    out[get_global_id(0)] += both[me] + both[me + 2];
}

kernel void any_size(global float *out) {
    local float t[256];
    t[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 256; k++)
        out[get_global_id(0)] += t[k];
}

kernel void earlier_round(global float *out, int n) {
    local float t[64];
    for (int k = 0; k < n; k++) {
        if (k > 0)
            out[get_global_id(0)] += t[get_local_id(0)];
        t[get_local_id(0)] = k;
    }
}

kernel void copied(global float *in, global float *out) {
    local float t[64];
    event_t done = async_work_group_copy(t, in, 64, 0);
    wait_group_events(1, &done);
    out[get_global_id(0)] = t[get_local_id(0)];
}

kernel void flagged(global float *out, local float *t, int rounds) {
    int me = get_local_id(0);
    bool done = false;
    for (int k = 0; k < rounds; k++) {
        done = me > k;
        if (done)
            t[me] = k;
    }
    if (done)
        out[get_global_id(0)] = t[me];
}

kernel void flushed_when_full(global float *out, global const int *counts, local float *t, int n) {
    int me = get_local_id(0), held = 0;
    for (int k = 0; k < n; k++) {
        if (held + counts[k] > 64)
            out[get_global_id(0)] = t[me];
        t[me] = k;
        held += counts[k];
    }
}

kernel void exchanged(global int *out) {
    local int cleared, taken, counted;
    if (get_local_id(0) == 0) {
        atomic_xchg(&cleared, 0);
        out[0] = atomic_xchg(&taken, 0); // want: error uninitialized-local-memory
        atomic_inc(&counted); // want: error uninitialized-local-memory
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0) + 1] = cleared;
}

__attribute__((reqd_work_group_size(64, 1, 1))) kernel void dropped(global float *out) {
    local float selected[65], replaced[65], kept[65];
    int me = get_local_id(0);
    selected[me + 1] = replaced[me + 1] = kept[me + 1] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    float left = replaced[me];
    if (me == 0)
        left = 0;
    if (me < 32)
        left += kept[me]; // want: error uninitialized-local-memory
    out[get_global_id(0)] = left + select(selected[me], 0.f, me == 0);
}
