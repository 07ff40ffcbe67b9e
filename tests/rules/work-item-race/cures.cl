uint next(__global uint *seed) { *seed = *seed * 1664525 + 1; return *seed; } // want: work-item-race "its own element"

__kernel void one_seed(__global uint *seed, __global uint *out) {
    out[get_global_id(0)] = next(seed);
}

__kernel void zeroes_its_own_total(__global int *total, __global const int *in) {
    if (get_global_id(0) == 0)
        *total = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_add(total, in[get_global_id(0)]); // want: work-item-race "set `*total` from the host"
}
