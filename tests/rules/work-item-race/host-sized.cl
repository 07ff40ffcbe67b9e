__kernel void first_of_tile(__global int *g) { // launch: none
    __local int s[N];
    s[get_local_id(0)] = g[get_global_id(0)];
    g[get_global_id(0)] = s[0]; // want: error work-item-race
}

__kernel void rows_of_pixels(__global uchar *image, int step) { // launch: none
    int x = get_global_id(0), y = get_global_id(1);
    for (int c = 0; c < CHANNELS; c++)
        image[y * step + x * DEPTH * CHANNELS + c] = x;
}

__kernel void index_packed_by_the_host(__global const int *jobs, __global float *sizes) { // launch: none
    int job = jobs[get_global_id(0)];
    sizes[job & INDEX_BITS] *= job & FLAG_BIT ? 2.0f : 0.5f; // want: note work-item-race "never repeats"
}
