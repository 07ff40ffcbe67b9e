// Tests at which a group diverges, beside those that only look as if they might.
__kernel void barrier_in_iteration(__global int *v, __local int *t) {
    uint me = get_local_id(0);
    for (uint s = get_local_size(0) / 2; s > 0; s >>= 1)
        if (me < s) {
            t[me] = s;
            barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier "`me < s`"
        }
}

__kernel void one_in_each_arm(__global int *v) {
    if (get_local_id(0) & 1)
        barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
    else
        barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void range_stride(__global int *v, int n) { // launch: n=300
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
}

__kernel void range_stride_by_base(__global int *v, int n) { // launch: n=300
    for (int base = get_group_id(0) * get_local_size(0); base < n; base += get_global_size(0)) {
        if (base + get_local_id(0) < n) v[base + get_local_id(0)] += 1;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void whole_iterations(__global int *v) {
    for (int k = get_local_id(0); k < 256; k += 64) barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void broken_iteration(__global int *v) {
    for (int k = get_local_id(0); k < 200; k += 64)
        barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
}

__kernel void whole_iterations_unstated(__global int *v) {
    for (int k = get_local_id(0); k < 256; k += get_local_size(0)) barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void guard_on_group_edge(__global int *v) {
    if (get_global_id(0) >= 128) return;
    barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void guard_inside_group(__global int *v) {
    if (get_global_id(0) >= 1000) return; // launch: groups=16
    barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
}

__kernel void always_true(__global int *v) {
    if (get_local_id(0) < get_local_size(0)) barrier(CLK_LOCAL_MEM_FENCE);
    if (get_global_id(0) < get_global_size(0)) barrier(CLK_LOCAL_MEM_FENCE);
    if (get_global_id(0) - get_local_id(0) == 0) barrier(CLK_LOCAL_MEM_FENCE);
    if (get_global_id(0) / get_local_size(0) == 1) barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void rows_leave(__global int *v, int w, int h) { // launch: h=13
    if (get_global_id(0) >= w || get_global_id(1) >= h) return;
    barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
}

__kernel __attribute__((reqd_work_group_size(8, 1, 1))) void flat_rows_leave(__global int *v, int h) { // launch: h=3
    if (get_global_id(1) >= h) return;
    barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void skips_a_iteration(__global int *v, int n) { // launch: n=3
    for (int r = 0; r < n; r++) {
        if (r == get_local_id(0)) continue;
        barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
    }
}

__kernel void leaves_when_done(__global int *v) {
    uint me = get_local_id(0);
    for (uint s = get_local_size(0) / 2; s > 0; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
        if (me >= s) break;
    }
}

__kernel void in_a_switch(__global int *v) {
    switch (get_local_id(0) % 3) {
    case 0: barrier(CLK_LOCAL_MEM_FENCE); break; // want: error divergent-barrier
    default: break;
    }
}

__kernel void after_the_join(__global int *v, int n) {
    int i = get_global_id(0);
    if (i >= n) goto done;
    for (int k = 0; k < i; k++) v[i] += k;
done:
    barrier(CLK_GLOBAL_MEM_FENCE);
}

__kernel void first_one_copies(__global const int *in, __local int *t) {
    if (get_local_id(0) == 0) {
        event_t done = async_work_group_copy(t, in, 16, 0); // want: error divergent-barrier async_work_group_copy
        wait_group_events(1, &done);
    }
}

void meet(void) { barrier(CLK_LOCAL_MEM_FENCE); } // want: error divergent-barrier

__kernel void helper_under_test(__global int *v) {
    meet();
    if (get_local_id(0) < 4) meet();
}

int early(int i, int n) {
    if (i >= n) return 0;
    return i;
}

__kernel void helper_returns_early(__global int *v, int n) {
    v[get_global_id(0)] = early(get_global_id(0), n);
    barrier(CLK_GLOBAL_MEM_FENCE);
}

__kernel void through_a_float(__global int *v, float radius) { // launch: radius=10
    float x = get_global_id(0);
    if (x * x > radius * radius) return;
    barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
}

__kernel void through_a_vector(__global int *v, int w) { // launch: w=13
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (at.x >= w) return;
    barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
}

__kernel void own_share(__global int *v, int n) { // launch: n=1001
    int first = get_global_id(0) * 4, last = min(first + 4, n);
    for (int k = first; k < last; k++)
        barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
}

__kernel void equal_shares(__global int *v, int each) {
    int first = get_global_id(0) * each;
    for (int k = first; k < first + each; k++) barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void first_sixteen(__global int *v) {
    __local int t[16];
    if (get_local_id(0) < 16) {
        t[get_local_id(0)] = 1;
        barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
    }
}

// A bound that the kernel computes in a way that the solver cannot follow may be a multiple of the group size.
__kernel void padded_as_a_vector(__global int2 *size) {
    int2 padded = (size[0] + 255) & ~255;
    for (int i = get_global_id(0); i < padded.x; i += get_global_size(0)) barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void padded_as_a_real(int n) {
    int padded = ceil(n / 256.0f) * 256.0f;
    if (get_global_id(0) >= padded) return;
    barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void padded_by_doubling(int n) {
    int padded = get_local_size(0);
    while (padded < n) padded *= 2;
    if (get_global_id(0) >= padded) return;
    barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void padded_by_choice(int is_long) {
    if (get_global_id(0) >= (is_long ? 1024 : 256)) return;
    barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void padded_by_the_first(__local int *bound, int n) {
    if (get_local_id(0) == 0) *bound = (n + 255) / 256 * 256;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_global_id(0) >= *bound) return;
    barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void broadcast_by_the_first(__local int *bound, int n) { // launch: n=70
    if (get_local_id(0) == 0) *bound = n;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_global_id(0) >= *bound) return;
    barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
}

__kernel void scaled_by_an_argument(int n, float zoom) { // launch: none
    if (get_global_id(0) >= (int)(n * zoom)) return;
    barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
}

__kernel void row_is_never_null(__global int *v) { // launch: none
    __global int *row = v + get_global_id(0) * 4;
    if (row) barrier(CLK_GLOBAL_MEM_FENCE);
}

__kernel void bound_that_may_be_the_group_size(__global int *out, int n) { // launch: n=13 groups=1
    __local int order[64];
    if (get_local_id(0) >= n || get_local_id(0) >= 64) return;
    order[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE); // want: warning divergent-barrier "less than the size of the group"
    out[order[get_local_id(0)]] = 1;
}

// A global id indexes local memory, so one group covers its dimension, and the bound may be just that group's size.
__kernel void one_group_a_row(__global float *rows, int width) { // launch: width=60 groups=1
    __local float row[256];
    int x = get_global_id(0);
    if (x >= width)
        return;
    row[x] = rows[x];
    barrier(CLK_LOCAL_MEM_FENCE); // want: warning divergent-barrier "less than the size of the group"
    rows[x] = row[0];
}

// The global id picks no work, so its bound guards no access. Hosts pass the size of the launch like that.
__kernel void bound_of_the_launch(__global float *rows, __local float *t, int launched, int width) { // launch: launched=13 width=64
    if (get_global_id(0) >= launched) return;
    int row = get_global_id(0) / get_local_size(0), me = get_local_id(0);
    t[me] = rows[row * width + me];
    barrier(CLK_LOCAL_MEM_FENCE); // want: note divergent-barrier "unless that bound is a multiple"
    rows[row * width + me] = t[0];
}

__kernel void bound_of_the_data(__global float *v, __local float *t, int n) { // launch: n=13
    if (get_global_id(0) >= n) return;
    t[get_local_id(0)] = v[get_group_id(0) * 64 + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE); // want: error divergent-barrier
    if (get_local_id(0) == 0) v[get_group_id(0) * 64] = t[0];
}
