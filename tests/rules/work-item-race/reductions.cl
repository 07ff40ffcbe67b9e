// Tree reductions and scans, each with a barrier too few and then as it should be.
__kernel void sum_unstaged(__global const int *in, __global int *out, __local int *part) {
    uint me = get_local_id(0);
    part[me] = in[get_global_id(0)];
    for (uint s = get_local_size(0) / 2; s > 0; s >>= 1) {
        if (me < s)
            part[me] += part[me + s]; // want: error work-item-race "before line 6"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0) out[get_group_id(0)] = part[0];
}

__kernel void sum_unfenced_iterations(__global const int *in, __global int *out, __local int *part) {
    uint me = get_local_id(0);
    part[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint s = get_local_size(0) / 2; s > 0; s >>= 1)
        if (me < s)
            part[me] += part[me + s]; // want: error work-item-race "end of the loop that"
    if (me == 0) out[get_group_id(0)] = part[0];
}

__kernel void sum(__global const int *in, __global int *out, __local int *part) {
    uint me = get_local_id(0);
    part[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint s = get_local_size(0) / 2; s > 0; s >>= 1) {
        if (me < s) part[me] += part[me + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0) out[get_group_id(0)] = part[0];
}

__kernel void sum_read_too_soon(__global int *data, __local int *part) {
    uint me = get_local_id(0);
    part[me] = data[get_global_id(0)];
    for (uint s = get_local_size(0) / 2; s > 0; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < s) part[me] += part[me + s];
    }
    data[get_global_id(0)] -= part[0]; // want: error work-item-race
}

__kernel void sum_read_by_first(__global const int *in, __global int *out, __local int *part) {
    uint me = get_local_id(0);
    part[me] = in[get_global_id(0)];
    for (uint s = get_local_size(0) / 2; s > 0; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < s) part[me] += part[me + s];
    }
    if (me == 0) out[get_group_id(0)] = part[0];
}

__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void sum_in_lockstep(__global const int *in, __global int *out) {
    __local volatile int part[64];
    uint me = get_local_id(0);
    part[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < 32) part[me] += part[me + 32];
    if (me < 16) part[me] += part[me + 16]; // want: error work-item-race
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < 16) out[get_group_id(0) * 16 + me] = part[me];
}

__kernel void sum_interleaved(__global const int *in, __global int *out, __local int *part) {
    uint me = get_local_id(0);
    part[me] = in[get_global_id(0)];
    for (uint s = 1; s < get_local_size(0); s *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me % (2 * s) == 0) part[me] += part[me + s];
    }
    if (me == 0) out[get_group_id(0)] = part[0];
}

__kernel void sum_interleaved_unfenced(__global const int *in, __global int *out, __local int *part) {
    uint me = get_local_id(0);
    part[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint s = 1; s < get_local_size(0); s *= 2)
        if (me % (2 * s) == 0) part[me] += part[me + s]; // want: error work-item-race
    if (me == 0) out[get_group_id(0)] = part[0];
}

__kernel void scan_in_place(__global int *data, __local int *run) {
    int me = get_local_id(0);
    run[me] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = 1; d < get_local_size(0); d <<= 1) {
        if (me >= d) run[me] += run[me - d]; // want: error work-item-race "private variable"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    data[get_global_id(0)] = run[me];
}

__kernel void scan(__global int *data, __local int *run) {
    int me = get_local_id(0);
    run[me] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = 1; d < get_local_size(0); d <<= 1) {
        int left = me >= d ? run[me - d] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        run[me] += left;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    data[get_global_id(0)] = run[me];
}

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void scan_two_buffers(__global int *data) {
    __local int run[2][64];
    int me = get_local_id(0), from = 0;
    run[0][me] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = 1; d < 64; d *= 2) {
        run[1 - from][me] = run[from][me] + (me >= d ? run[from][me - d] : 0);
        from = 1 - from;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    data[get_global_id(0)] = run[from][me];
}

__kernel void scan_swapped_pointers(__global int *data, __local int *from, __local int *to) {
    int me = get_local_id(0);
    from[me] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = 1; d < get_local_size(0); d *= 2) {
        to[me] = from[me] + (me >= d ? from[me - d] : 0);
        __local int *old = from;
        from = to;
        to = old;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    data[get_global_id(0)] = from[me];
}

__kernel void sort_pairs(__global int *data, __local int *key) {
    uint me = get_local_id(0), size = get_local_size(0);
    key[me] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 2; k <= size; k <<= 1)
        for (uint j = k >> 1; j > 0; j >>= 1) {
            uint partner = me ^ j;
            if (partner > me) {
                int a = key[me], b = key[partner];
                key[me] = min(a, b);
                key[partner] = max(a, b);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    data[get_global_id(0)] = key[me];
}

__kernel void butterfly(__global int *data, __local int *key) {
    uint me = get_local_id(0);
    key[me] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint j = 1; j < get_local_size(0); j <<= 1) {
        key[me] += key[me ^ j]; // want: error work-item-race
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    data[get_global_id(0)] = key[me];
}

__kernel void odd_even_unfenced(__global int *data, __local int *key) {
    int me = get_local_id(0), size = get_local_size(0);
    key[me] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int round = 0; round < size; round++) {
        int at = 2 * me + (round & 1);
        if (at + 1 < size) {
            int a = key[at], b = key[at + 1];
            key[at] = min(a, b); // want: error work-item-race
            key[at + 1] = max(a, b);
        }
    }
}

__kernel void idle_first_round(__global int *v, __local int *t) {
    int me = get_local_id(0), size = get_local_size(0);
    t[me] = v[get_global_id(0)];
    for (int span = size; span > 0; span /= 2)
        if (span < size) {
            if (me < span)
                t[me] += t[me + span]; // want: error work-item-race
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    v[get_global_id(0)] = t[me];
}

__kernel void after_inner_rounds(__global int *v, __local int *t) {
    int me = get_local_id(0);
    for (int size = 2; size < 16; size *= 2) {
        for (int span = size; span > 1; span /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            t[me + span] = v[get_global_id(0)];
        }
        v[get_global_id(0)] += t[me]; // want: error work-item-race
    }
}
