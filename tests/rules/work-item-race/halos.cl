// A filter's width is an argument that must fit in the group, and its tile is filled again for each plane.
__kernel void filters_rows(__global float *in, __global float *out, __local float *t, int taps, int planes) {
    // launch: taps=3 planes=2
    int me = get_local_id(0), inner = get_local_size(0) - taps + 1;
    float sum = 0;
    for (int p = 0; p < planes; p++) {
        t[me] = in[p * get_global_size(0) + get_global_id(0)]; // want: error work-item-race "in the next iteration"
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < inner)
            for (int k = 0; k < taps; k++) sum += t[me + k];
    }
    out[get_global_id(0)] = sum;
}

__kernel void waits_before_the_next_plane(__global float *in, __global float *out, __local float *t, int taps, int planes) {
    // launch: taps=3 planes=2
    int me = get_local_id(0), inner = get_local_size(0) - taps + 1;
    float sum = 0;
    for (int p = 0; p < planes; p++) {
        t[me] = in[p * get_global_size(0) + get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < inner)
            for (int k = 0; k < taps; k++) sum += t[me + k];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
}

// Neither a square tile nor rows of `w - 1` make the group one wide.
__kernel void square_tile(__global float *out, __local float *t) {
    int x = get_local_id(0), y = get_local_id(1), side = get_local_size(0);
    t[x * side + y] = y;
    if (y == 1)
        out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = t[x * side]; // want: error work-item-race
}

__kernel void shortened_rows(__global float *in, __global float *out, __local float *t, int w) {
    int x = get_local_id(0), y = get_local_id(1), side = get_local_size(0);
    t[y * side + x] = in[get_global_id(0) * (w - 1) + get_global_id(1)];
    if (x == 1)
        out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = t[y * side]; // want: error work-item-race
}
