// maplint: launch groups=1
__kernel void one_group(__global int *total, __global const int *in) { // launch: groups=1
    if (get_local_id(0) == 0)
        total[0] += in[get_global_id(0)];
}

/* maplint: launch local-size=64 groups=[4] */
__attribute__((vec_type_hint(int)))
__kernel void
four_groups(__global int *total, __global const int *in) {
    if (get_local_id(0) == 0)
        total[0] += in[get_global_id(0)]; // want: error work-item-race "different groups"
}

__kernel void not_under_a_comment(__global int *total, __global const int *in) {
    if (get_local_id(0) == 0)
        total[0] += in[get_global_id(0)]; // want: warning work-item-race "more than one work-group"
}

// maplint: launch local-size=64 groups=1 arguments={step=4}
__kernel void short_step(__global int *v, int step) {
    v[get_global_id(0)] += v[get_global_id(0) + step]; // want: error work-item-race "`v[4]`"
}

// maplint: launch local-size=64 groups=1 arguments.step=64
__kernel void long_step(__global int *v, int step) { // launch: groups=1
    v[get_global_id(0)] += v[get_global_id(0) + step];
}

// maplint: launch local-size=32 groups=1
// maplint: launch local-size=128 groups=1
__kernel void either_launch(__global int *v) {
    v[get_local_id(0) % 64] += 1; // want: error work-item-race "work-item 64"
}

// maplint: launch local-size=64 groups=4 arguments={n=256}
__kernel void all_reach_the_barrier(__global int *v, __local int *t, int n) {
    if (get_global_id(0) >= n)
        return;
    t[get_local_id(0)] = v[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    v[get_global_id(0)] = t[0];
}

// maplint: launch local-size=64 groups=4 arguments={n=250}
__kernel void some_reach_the_barrier(__global int *v, __local int *t, int n) { // launch: n=250
    if (get_global_id(0) >= n)
        return;
    t[get_local_id(0)] = v[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier "work-item 250 does not"
    v[get_global_id(0)] = t[0];
}
