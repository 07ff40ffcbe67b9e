// A barrier that stands between the accesses and lacks a flag needs that flag, and no second barrier.
__kernel void halves(__global float *out, __global const float *in) { // launch: local=64
    __local float tile[64];
    int me = get_local_id(0);
    tile[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 2; step >= 1; step /= 2) {
        if (me < step)
            tile[me] += tile[me + step]; // want: error work-item-race "add `CLK_LOCAL_MEM_FENCE` to the flags of the barrier on line 10"
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    if (me == 0)
        out[get_group_id(0)] = tile[0];
}

__kernel void barrier_first(__global float *out) { // launch: local=64
    __local float tile[128];
    int me = get_local_id(0);
    for (int i = 0; i < 4; i++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        tile[me + i] = me; // want: error work-item-race "add `CLK_LOCAL_MEM_FENCE` to the flags of the barrier on line 20"
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[me];
}

__kernel void takes_turns(__global float *out) { // launch: local=64
    __local float total;
    int me = get_local_id(0);
    if (me == 0)
        total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 64; i++) {
        if (me == i)
            total += out[get_global_id(0)]; // want: error work-item-race "add `CLK_LOCAL_MEM_FENCE` to the flags of the barrier on line 37"
        mem_fence(CLK_LOCAL_MEM_FENCE);
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = total;
}

// The flag would not help where the barrier is on the other arm.
__kernel void other_arm(__global float *out, int mode) { // launch: local=64 mode=1
    __local float tile[64];
    int me = get_local_id(0);
    if (mode)
        tile[me] = me;
    else
        barrier(CLK_GLOBAL_MEM_FENCE);
    out[get_global_id(0)] = tile[63 - me]; // want: error work-item-race "put `barrier(CLK_LOCAL_MEM_FENCE)` before line 51"
}
