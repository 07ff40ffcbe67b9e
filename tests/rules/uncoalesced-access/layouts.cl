// Scattered accesses beside the layouts that fix them.
__kernel void rows_on_zero(__global const float *in, __global float *out, int w) {
    int row = get_global_id(0), col = get_global_id(1);
    out[row * w + col] = in[mad24(row, w, col)]; // want: warning uncoalesced-access "swap the ids of dimensions 0 and 1"
}

__kernel void naive_transpose(__global const float *in, __global float *out, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    float v = in[y * w + x];
    out[x * h + y] = v; // want: warning uncoalesced-access "tile"
}

__kernel void product_rows_on_zero(__global const float *a, __global const float *b, __global float *c, int n) {
    int i = get_global_id(0), j = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j]; // want: warning uncoalesced-access "swap the ids"
    c[i * n + j] = sum;
}

__kernel void product(__global const float *a, __global const float *b, __global float *c, int n) {
    int j = get_global_id(0), i = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] = sum;
}

__kernel void row_sums(__global const float *m, __global float *sums, int w) {
    int row = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < w; k++)
        sum += m[row * w + k]; // want: warning uncoalesced-access "transposed"
    sums[row] = sum;
}

__kernel void chunks(__global float *v, int n) {
    int each = n / get_global_size(0), first = get_global_id(0) * each;
    for (int k = first; k < first + each; k++)
        v[k] *= 2; // want: warning uncoalesced-access "stride by the global size"
}

__kernel void column_of_split_id(__global const float *in, __global float *out, int w, int h) {
    int id = get_global_id(0), row = id % h, col = id / h;
    out[id] = in[row * w + col]; // want: warning uncoalesced-access "`w` elements"
}

__kernel void row_of_split_id(__global const float *in, __global float *out, int w, int pitch) {
    int id = get_global_id(0), col = id % w, row = id / w;
    out[row * w + col] = in[row * pitch + col];
}

__kernel void column_of_numbered_id(__global const float *in, __global float *out) {
    uint id = get_global_id(0);
    out[id] = in[(id & 255) * 256 + (id >> 8)]; // want: warning uncoalesced-access
}

__kernel void every_eighth(__global const float *in, __global float *out) {
    out[get_global_id(0)] = in[8 * get_global_id(0)]; // want: warning uncoalesced-access "8 elements" "32 transactions where 4"
}

__kernel void every_eighth_byte(__global const uchar *in, __global uchar *out) {
    out[get_global_id(0)] = in[64 * get_global_id(0)]; // want: warning uncoalesced-access
}

__kernel void channels(__global const float *rgb, __global const uchar *rgba, __global float *out) {
    int i = get_global_id(0);
    out[i] = rgb[3 * i] + rgb[3 * i + 1] + rgb[3 * i + 2] + rgba[4 * i + 3];
}

__kernel void whole_records(__global const float *in, __global float *out) {
    int i = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < 8; k++) sum += in[8 * i + k];
    out[i] = sum;
}

__kernel void vectors(__global const float *in, __global const float3 *padded, __global float *out) {
    int i = get_global_id(0);
    vstore3(vload3(i, in) + padded[i], i, out);
}

__kernel void edges(__global const float *in, __global float *out, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = in[y * w + (x + 1) % w] + in[y * w + w - 1 - x] + in[y / 2 * w + x / 2] + in[y * w + (x ^ 1)];
    for (int d = -2; d <= 2; d++) sum += in[clamp(y + d, 0, h - 1) * w + clamp(x + d, 0, w - 1)];
    out[y * w + x] = sum;
}

__kernel void halo_columns(__global const float *in, __global float *out, __local float *tile, int w) {
    int x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * w + get_global_id(0);
    tile[y * 18 + x + 1] = in[at];
    if (x == 0) tile[y * 18] = in[at - 1];
    if (x < 1) tile[y * 18 + 17] = in[at + 16];
}

__kernel void first_of_group(__global const float *in, __global float *out, int pitch) {
    if (get_local_id(0) == 0) out[get_global_id(0) * pitch] = in[get_global_id(0) * pitch];
}

__kernel void first_by_negation(__global const float *in, __global float *out, int pitch) {
    if (get_local_id(0)) return;
    out[get_global_id(0) * pitch] = 1;
}

__kernel void gather(__global const int *from, __global const float *in, __global float *out) {
    out[get_global_id(0)] = in[from[get_global_id(0)]]; // want: note uncoalesced-access "`from[get_global_id(0)]`"
}

__kernel void row_of_group(__global const int *start, __global const float *in, __global float *out) {
    for (int k = start[get_group_id(0)] + get_local_id(0); k < start[get_group_id(0) + 1]; k += get_local_size(0))
        out[k] = in[k];
}

__kernel void image(__read_only image2d_t in, __write_only image2d_t out, sampler_t s) {
    int x = get_global_id(0), y = get_global_id(1);
    write_imagef(out, (int2)(x, y), read_imagef(in, s, (int2)(y, x)));
}

__kernel __attribute__((reqd_work_group_size(1, 64, 1))) void tall_groups(__global float *m, int w) {
    m[get_global_id(0) * w + get_global_id(1)] = 0;
}

__kernel __attribute__((reqd_work_group_size(1, 64, 1))) void tall_groups_down_columns(__global float *m) {
    m[get_global_id(1) * 1024 + get_global_id(0)] = 0; // want: warning uncoalesced-access
}

__kernel __attribute__((reqd_work_group_size(16, 16, 1))) void square_groups(__global float *m, int w) {
    m[get_global_id(1) * w + get_global_id(0)] = 0;
}

__kernel __attribute__((reqd_work_group_size(16, 16, 1))) void square_groups_swapped(__global float *m, int w) {
    m[get_global_id(0) * w + get_global_id(1)] = 0; // want: warning uncoalesced-access "swap the ids"
}

__kernel void stride_of_the_caller(__global const float *x, int incx, __global float *y) {
    y[get_global_id(0)] += x[get_global_id(0) * incx];
}

__kernel void transpose_by_rows(__global const float *in, __global float *out, int w, int h) {
    int row = get_global_id(0);
    for (int k = 0; k < w; k++)
        out[k * h + row] = in[row * w + k]; // want: warning uncoalesced-access "tile"
}

__kernel void rows_of_two_lengths(__global const float *in, __global float *out, int from, int to, int n) {
    for (int k = 0; k < n; k++) {
        float v = in[get_global_id(0) * from + k]; // want: warning uncoalesced-access
        out[get_global_id(0) * to + k] = v;
    }
}

__kernel void groups_along_the_second_dimension(__global float *m, int w) {
    for (int x = get_local_id(1); x < w; x += get_local_size(1)) m[get_global_id(0) * w + x] = 0;
}
