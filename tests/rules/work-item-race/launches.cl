// Races that depend on the launch: what the ids and the subscripts show of it, and what is left as a condition.
__kernel void scans_the_totals(__global int *sums, __local int *t, int n) {
    int me = get_local_id(0);
    t[me] = sums[me];
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[me] = t[me] + t[0]; // want: note work-item-race "if there is more than one work-group"
    if (get_global_id(0) == 0) sums[n] = t[1];
}

__kernel void either_id_for_one_buffer(__global int *v) {
    int me = get_local_id(0), all = get_global_id(0);
    for (int span = get_local_size(0) / 2; span > 0; span /= 2) {
        if (me < span) v[all] += v[me + span]; // want: warning work-item-race "if there is more than one work-group"
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

__kernel void either_id_by_mistake(__global int *v) {
    v[get_global_id(0)] += v[get_local_id(0)]; // want: warning work-item-race "different groups"
}

__kernel void global_id_for_local_memory(__global int *v) { // launch: groups=1
    __local int t[64];
    int i = get_global_id(0);
    t[i] = v[i];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    v[63 - i] = t[i];
}

__kernel void one_group_still_needs_its_barrier(__global int *v) { // launch: groups=1
    __local int t[64];
    int i = get_global_id(0);
    t[i] = v[i];
    v[i] = t[63 - i]; // want: error work-item-race
}

__kernel void groups_along_one_dimension(__global int *v, __local int *t, int n) { // launch: none
    ushort x = get_global_id(0), y = get_global_id(1);
    t[y] = v[y * n + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    v[y * n + x] = t[0];
}

__kernel void starts_at_one(__global const int *in, __global int *out) { // launch: offset=1
    int i = get_global_id(0);
    out[i] = in[i] - in[i - 1];
    if (i == 1) out[0] = in[0];
}

__kernel void starts_at_one_in_place(__global int *v) { // launch: offset=1
    int i = get_global_id(0);
    v[i] -= v[i - 1]; // want: error work-item-race "work-item 1"
}

__kernel void starts_past_its_pivot(__global int *v) {
    v[get_global_id(0)] += v[0] * get_global_offset(0); // want: note work-item-race "unless the launch has a global offset"
}

__kernel void moves_down_by_its_offset(__global int *v) { // launch: offset=1
    size_t i = get_global_id(0) - get_global_offset(0);
    v[i] += v[i + 1]; // want: error work-item-race
}

__kernel void two_rows_of_vectors(__global int *m, int bytes, int columns) { // launch: bytes=256
    int x = get_global_id(0) * 4, y = get_global_id(1) * 2;
    if (x * 4 >= columns) return;
    vstore4((int4)x, 0, m + y * (bytes / 4) + x);
    vstore4((int4)y, 0, m + (y + 1) * (bytes / 4) + x);
}

__kernel void left_and_right_halves(__global int *m, int w) {
    int x = get_global_id(0), y = get_global_id(1);
    m[y * w + x + w / 2] = y;
    if (x < w / 2) m[y * w + x] = x;
}

__kernel void planes_of_a_cube(__global int *m, int n) { // launch: none
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    m[(z * n + 4 * y) * n + x] = y;
}

__kernel void square_tiles_of_flat_groups(__global int *m, int w) { // launch: none
    int side = get_local_size(0), y = get_group_id(0) * side + 4 * get_local_id(1);
    for (int k = 0; k < 4; k++) m[(y + k) * w + get_group_id(1) * side + get_local_id(0)] = get_local_id(1);
}

__kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void tiles_less_their_halo(__global float *out, int w, int h, int radius, int rows) { // launch: none
    int me = get_local_id(0), y = get_global_id(1) * rows;
    int x = get_group_id(0) * (256 - 2 * radius) + me - radius;
    for (int k = 0; k < rows && y + k != h; k++)
        if (x < w) out[(y + k) * w + x] = y + me;
}

__kernel void mirrors_the_left_edge(__global int *m, int w) { // launch: none
    int x = get_global_id(0), y = get_global_id(1);
    m[y * w + 1 - x] = m[y * w + 2 + x];
}

__kernel void one_group_from_each_end(__global int *v, int n) {
    for (int k = 0; k < n / 2; k++)
        v[(get_group_id(0) == 0 ? k : n - 1 - k) * 64 + get_local_id(0)] += 1; // want: warning work-item-race "more than 2 work-groups"
}

__kernel void rows_while_they_fit(__global int *m, int w, int size) { // launch: w=64 size=4096
    int at = get_global_id(1) * 4 * w + get_global_id(0) * 4;
    int4 mark = (int4)(at);
    if (at < size) { vstore4(mark, 0, m + at); at += w; }
    if (at < size) { vstore4(mark, 0, m + at); at += w; }
    if (at < size) { vstore4(mark, 0, m + at); at += w; }
    if (at < size) vstore4(mark, 0, m + at);
}

__kernel void second_local_id_leads_nowhere(__global int *m, __local int *t, int w) { // launch: none
    int me = get_local_id(0), at = get_global_id(1) * w + get_global_id(0);
    int spare = get_local_id(1) * w + me;
    t[me] = m[at];
    barrier(CLK_LOCAL_MEM_FENCE);
    m[at] = t[0];
}

__kernel void scales_one_cell(__global float *v) {
    v[0] *= 0.5f; // want: warning work-item-race "more than one work-item"
}

__kernel void scratch_for_groups_of_one(__global int *v, __local int *t) {
    int i = get_global_id(0) * 4;
    for (int k = 0; k < 4; k++) t[k] = v[i + k]; // want: warning work-item-race "more than one work-item"
    for (int k = 0; k < 4; k++) v[i + k] = t[3 - k];
}

__kernel void local_array_for_private(__global int *v) {
    __local int t[4];
    int i = get_global_id(0) * 4;
    for (int k = 0; k < 4; k++) t[k] = v[i + k] + i; // want: error work-item-race
    for (int k = 0; k < 4; k++) v[i + k] = t[3 - k];
}

__kernel void windows_side_by_side(__global int *m, int rows, int pitch, int window) { // launch: none
    for (int i = get_local_id(0); i < get_local_size(0) * window; i += get_local_size(0)) {
        int patch = get_group_id(0) * get_local_size(0) + i / window;
        m[patch % rows * pitch + patch / rows * window + i % window] = i + patch;
    }
}

__kernel void local_memory_for_one_row(__global const int *in, __global int *out, __local int *t) { // launch: none
    t[get_local_id(0)] = in[get_local_id(1) * 4096 + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(1) * 4096 + get_global_id(0)] = t[0];
}

__kernel void first_row_fills_local_memory(__global const int *in, __global int *out, __local int *t) {
    if (get_local_id(1) == 0) t[get_local_id(0)] = in[get_global_id(0)];
    out[get_global_id(1) * 64 + get_global_id(0)] = t[get_local_id(0)]; // want: error work-item-race
}

__kernel void pitch_counted_in_scalars(__global int4 *m, uint w) { // launch: none
    m[get_global_id(1) * w / 4 + get_global_id(0)] = (int4)(get_global_id(0));
}

__kernel void rows_of_a_tile_by_remainder(__global int *out) { // launch: none
    __local int t[64][16];
    uint row = (get_group_id(1) * 64 + get_local_id(1) * 16) % 64;
    t[row][get_local_id(0)] = get_local_id(1);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(1) * 4096 + get_global_id(0)] = t[0][0];
}

__kernel void group_by_division(__global int *out) { // launch: local=128
    out[get_global_id(0) / 128 * 256 + get_local_id(0)] = get_global_id(0);
}

__kernel void group_by_division_overlaps(__global int *out) { // launch: local=128
    out[get_global_id(0) / 128 + get_local_id(0)] = get_global_id(0); // want: warning work-item-race "more than one work-group"
}

__kernel __attribute__((reqd_work_group_size(1, 1, 4)))
void a_plane_of_one_cell(__global const int *in, __global int *out) { // launch: none
    __local int t[4];
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    t[get_local_id(2)] = in[z];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[z + y + x] = t[y + x] + z;
}

__kernel void steps_on_only_inside(__global int *v, uint n) { // launch: local=8
    uint i = get_group_id(0) * 32 + get_local_id(0);
    for (int k = 0; k < 4; k++)
        if (i < n) { v[i] += 1; i += 8; }
}

__kernel void a_column_for_each_group(__global const float *in, __global float *out, __local float *t, int n) { // launch: none
    int2 me = (int2)(get_local_id(0), get_local_id(1));
    t[me.y] = 0;
    if (get_global_id(0) < n) t[me.y] = in[get_global_id(0) * 64 + me.y];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me.y == 0) out[get_global_id(0)] = t[0] + t[1];
}

__kernel void group_by_an_argument(__global const int *in, __global int *out, uint size) { // launch: none
    int group = get_global_id(0) / size;
    if (get_local_id(0) == 0) out[get_local_id(0)] = in[group]; // want: warning work-item-race "more than one work-group"
}

__kernel void long_rows(__global int *out, __local int *t) { // launch: none
    int y = get_local_id(1), me = get_local_id(0) * get_local_size(1) + y;
    t[me] = y;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (y < 32) t[me] += t[me + 32];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (y == 0) out[get_global_id(0)] = t[me];
}

__kernel void every_dimension_there_is(__global uint *out) { // launch: none
    for (uint d = 0; d < get_work_dim(); d++) out[get_global_id(0) * 3 + d] = get_global_id(d);
}

__kernel void scratch_of_a_group_of_one(__global int *rows, __global int *sums) {
    __local int row[4];
    for (int k = 0; k < 4; k++)
        row[k] += rows[4 * get_group_id(0) + k]; // want: warning work-item-race "if a work-group has more than one work-item"
    sums[get_global_id(0)] = row[3];
}
