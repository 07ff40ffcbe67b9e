// What counts as one address, one value and an atomic.
typedef struct { int heat, charge; } Cell;

__kernel void bins_unfenced(__global const uchar *in, __global int *out) {
    __local int bins[64];
    int me = get_local_id(0);
    bins[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[me / 2]);
    out[get_global_id(0)] = bins[me]; // want: error work-item-race
}

__kernel void bins(__global const uchar *in, __global int *out) {
    __local int bins[256];
    for (int b = get_local_id(0); b < 256; b += get_local_size(0)) bins[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[in[get_global_id(0)]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int b = get_local_id(0); b < 256; b += get_local_size(0)) atomic_add(&out[b], bins[b]);
}

__kernel void scatter_rests_on_data(__global const int *to, __global int *out) {
    out[to[get_global_id(0)]] += 1; // want: warning work-item-race
}

__kernel void best_rests_on_data(__global const int *in, __global int *where) {
    if (in[get_global_id(0)] == 7) where[0] = get_global_id(0); // want: warning work-item-race
}

__kernel void maximum_by_test(__global const int *in, __global int *top) {
    top[0] = max(top[0], in[get_global_id(0)]); // want: error work-item-race atomic
}

__kernel void slots(__global const int *in, __global int *count, __global int *out) {
    int v = in[get_global_id(0)];
    if (v > 3) out[atomic_inc(count)] = v;
}

__kernel void slots_plain(__global const int *in, __global int *count, __global int *out) {
    int slot = (*count)++; // want: error work-item-race
    out[slot] = in[get_global_id(0)];
}

__kernel void add_by_retry(__global const int *in, volatile __global int *total) { // launch: none
    int seen;
    do seen = *total;
    while (atomic_cmpxchg(total, seen, seen + in[get_global_id(0)]) != seen);
}

__kernel void all_clear_counter(__global int *out) {
    __local int count;
    count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = atomic_inc(&count);
}

__kernel void clear_then_count(__global int *out) {
    __local int count;
    count = 0;
    out[get_global_id(0)] = atomic_inc(&count); // want: error work-item-race
}

__kernel void all_copy_table(__global const int *table, __global int *v) {
    __local int copy[8];
    for (int k = 0; k < 8; k++) copy[k] = table[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    v[get_global_id(0)] *= copy[get_local_id(0) & 7];
}

__kernel void all_store_result(__global const int *in, __global int *out, __local int *t) {
    t[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int k = 0; k < get_local_size(0); k++) sum += t[k];
    out[get_group_id(0)] = sum;
}

__kernel void all_store_argument(__global int *v, __global int *size, int n) {
    v[get_global_id(0)] = 0;
    size[0] = n * 2;
}

__kernel void clamped_store_of_one_value(__global const int *in, __global int *out, int n) {
    int i = min((int)get_global_id(0), n - 1);
    out[i] = in[i] * 2;
}

__kernel void halves_collide(__global const int *in, __global int *out) {
    int i = get_global_id(0);
    out[i / 2] = in[i]; // want: error work-item-race
}

__kernel void even_ones_store(__global const int *in, __global int *out) {
    int i = get_global_id(0);
    if (i % 2 == 0) out[i / 2] = in[i];
}

__kernel void bits_of_one_word(__global const int *in, __global uint *mask) {
    uint i = get_global_id(0);
    mask[i >> 5] |= (in[i] > 3) << (i & 31); // want: error work-item-race atomic
}

__kernel void row_total(__global const int *m, __global int *total, int w) {
    total[get_global_id(1)] += m[get_global_id(1) * w + get_global_id(0)]; // want: error work-item-race
}

__kernel void forgot_the_pitch(__global const int *m, __global int *out, int w) {
    int x = get_global_id(0), y = get_global_id(1);
    out[y + x] = m[y * w + x]; // want: error work-item-race
}

__kernel void members(__global Cell *c) {
    int i = get_global_id(0);
    c[i].heat = c[i + 1].charge;
}

__kernel void members_collide(__global Cell *c) {
    int i = get_global_id(0);
    c[i].heat = c[i + 1].heat + 1; // want: error work-item-race
}

// Oclgrind stores the whole vector for one lane.
__kernel void lanes(__global int4 *v) { // launch: none
    int i = get_global_id(0);
    v[i].x = v[i + 1].y;
}

__kernel void vectors_overlap(__global const int4 *in, __global int *out) {
    vstore4(in[get_global_id(0)], 0, out + get_global_id(0)); // want: error work-item-race
}

__kernel void triples(__global int *v) {
    vstore3(vload3(get_global_id(0), v) * 2, get_global_id(0), v);
}

__kernel void runs_overlap(__global const int *in, __global int *out) {
    int i = get_global_id(0);
    for (int k = 0; k <= 4; k++)
        out[4 * i + k] = in[i]; // want: error work-item-race
}

__kernel void runs(__global const int *in, __global int *out, int length) {
    int i = get_global_id(0);
    for (int k = 0; k < length; k++) out[length * i + k] = in[i];
}

__kernel void runs_one_too_long(__global const int *in, __global int *out, int length) {
    int i = get_global_id(0);
    for (int k = 0; k <= length; k++)
        out[length * i + k] = in[i]; // want: error work-item-race
}

__kernel void split_id(__global int *v, int w, int pitch) {
    int id = get_global_id(0), x = id % w, y = id / w;
    v[y * pitch + x] += 1;
}

__kernel void second_half(__global int *v, int n) { // launch: n=256
    int i = get_global_id(0);
    v[i] += v[i + n];
}

__kernel void private_scratch(__global int *v) {
    int scratch[4];
    for (int k = 0; k < 4; k++) scratch[k] = v[get_global_id(0)] + k;
    v[get_global_id(0)] = scratch[get_global_id(0) & 3];
}

__kernel void task(__global int *count) { // launch: local=1 groups=1
    for (int k = 0; k < 8; k++) count[k] += 1;
}

__kernel void eliminate(__global int *m, int n, int k) { // launch: k=3
    int x = get_global_id(0), y = get_global_id(1);
    if (x > k && y > k && x < n && y < n) m[y * n + x] -= m[y * n + k] * m[k * n + x];
}

__kernel void scale_pivot_row(__global int *m, int n, int k) { // launch: k=3
    int x = get_global_id(0);
    if (x < n) m[k * n + x] /= m[k * n + k] + 1; // want: error work-item-race
}

__kernel void guarded_second_buffer(__global int *v, int n, int offset) {
    int i = get_global_id(0);
    if (i < n) v[i + offset] = v[i] + 1;
}

__kernel void pitches_of_the_host(__global int *v, int across, int down, int w, int h) { // launch: none
    int x = get_global_id(0), y = get_global_id(1);
    if (x < w && y < h) v[x * across + y * down] = x;
}

__kernel void id_that_is_only_named(__global int *v, __local int *column) { // launch: none
    int x = get_local_id(0), y = get_local_id(1);
    column[y] = v[get_global_id(1) * 64 + get_global_id(0)];
}

__kernel void under_a_lock(volatile __global int *lock, __global int *total) { // launch: none
    if (get_local_id(0) == 0) {
        while (atomic_cmpxchg(lock, 0, 1)) {}
        total[0] += get_group_id(0);
        atomic_xchg(lock, 0);
    }
}

__kernel void volatile_result(__global int *out, volatile __local int *t) {
    t[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_group_id(0)] = t[0];
}

__kernel void neighbours_agree(__global int *out) {
    out[get_group_id(0)] = get_local_id(0) / 4; // want: error work-item-race "work-item 4"
}

__kernel void two_rows_each(__global int *m, int w) {
    int x = get_global_id(0), y = get_global_id(1);
    m[2 * y * (w / 4) + x] = x;
    m[(2 * y + 1) * (w / 4) + x] = y;
}

__kernel void step_of_the_hosts_loop(__global int *sum, __global const int *v, int k) { // launch: local=1 groups=1
    sum[0] += v[k];
}

__kernel void roll_call(__global int *count) {
    count[0] += 1; // want: warning work-item-race "if a work-group has more than one work-item"
}

__kernel void rows_in_blocks(__global int *m, int w) { // launch: local=32
    m[(get_group_id(0) * 32 + get_local_id(0)) * w] += 1;
}

__kernel void all_copy_table_then_read(__global const int *table, __global int *v) { // launch: none
    __local int copy[8];
    for (int k = 0; k < 8; k++) copy[k] = table[k];
    v[get_global_id(0)] *= copy[3];
}

__kernel void twins_store_one_sum(__global const float *in, __global float *out, int n) { // launch: groups=1 n=4
    int cell = get_local_id(0) % 9;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += in[k * 9 + cell];
    out[cell] = sum;
}

__kernel void own_sums_in_one_cell(__global const float *in, __global float *out, int n) { // launch: groups=1 n=4
    int me = get_local_id(0);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += in[k * me] + me;
    out[me % 9] = sum; // want: error work-item-race
}

__kernel void adds_reals_through_a_union(__global const float *in, volatile __global float *total) { // launch: none
    union { uint bits; float real; } now, before, after;
    now.real = *total;
    do {
        before.real = now.real;
        after.real = now.real + in[get_global_id(0)];
        now.bits = atomic_cmpxchg((volatile __global uint *)total, before.bits, after.bits);
    } while (now.bits != before.bits);
}

__kernel void all_of_a_row_store_its_sum(__global const float *in, __global float *sums, int n) { // launch: none
    int row = get_global_id(0) / n;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += in[row * n + k];
    sums[row] = sum;
}

__kernel void each_of_a_row_stores_its_tail(__global const int *in, __global int *sums, int n) {
    int row = get_global_id(0) / n, sum = 0;
    for (int k = get_global_id(0) % n; k < n; k++) sum += in[row * n + k];
    sums[row] = sum; // want: error work-item-race
}

__kernel void all_store_the_first_again(__global const float *in, __global float *out) { // launch: none
    out[get_global_id(0)] = sqrt(in[get_global_id(0)]) + 1;
    out[0] = sqrt(in[0]) + 1;
}

__kernel void all_store_another_first(__global const int *in, __global int *out) {
    out[get_global_id(0)] = in[get_global_id(0)] + 1;
    out[0] = in[0] + 2; // want: error work-item-race
}

__kernel void vectors_stored_by_their_lanes(__global int4 *v) {
    vstore4((int4)(get_global_id(0)), 0, (__global int *)(v + get_global_id(0)));
}

__kernel void shift_by_the_width(__global int *v) { // launch: none
    uint i = get_global_id(0);
    v[i >> 32] = i;
}

// No name is left for the start of the buffer, so the element is quoted as it is written.
__kernel void pointer_moved_on(__global int *out, int offset) { // launch: offset=1
    out += offset + get_group_id(0);
    *out = get_local_id(0); // want: error work-item-race "writes `*out`"
}

#define TEN(x) x x x x x x x x x x
__kernel void one_constant_stored_twice(__global float *flag, __constant int *limit, __global int *w) { // launch: none
    int i = get_global_id(0);
    *flag = *limit * 0.5f;
    TEN(TEN(w[i] = 1; w[i] = 2;))
    *flag = *limit * 0.5f;
}
