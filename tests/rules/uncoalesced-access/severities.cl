// A stride that may be small is a note, or nothing if it is the innermost. One outside the main loop is held back.
__kernel void distances(__global float *d, __global const float *p, int n) {
    int i = get_global_id(0), j = get_global_id(1);
    float apart = fabs(p[i] - p[j]);
    d[i * n + j] = apart; // want: uncoalesced-access
    d[j * n + i] = apart;
}

__kernel void a_few_work_items_once(__global uint *counts) {
    if (get_local_id(0) < 16)
        counts[get_local_id(0) * 4096 + get_group_id(0)] = 0; // want: uncoalesced-access "16 work-items"
}

__kernel void any_layout(__global const float *from, int from_step, __global float *to, int to_step) {
    float v = from[get_global_id(0) * from_step];
    to[get_global_id(0) * to_step] = v;
}

__kernel void channels_of_the_host(__global float *image, int w, int channels) {
    int at = (get_global_id(1) * w + get_global_id(0)) * channels;
    for (int c = 0; c < channels; c++)
        image[at + c] *= 2; // want: note uncoalesced-access
}

__kernel void sizes_of_the_build(__global const float *in, __global float *out) {
    float sum = in[get_global_id(0) * CHANNELS];
    for (int k = 0; k < EACH; k++)
        out[get_global_id(0) * EACH + k] = sum; // want: note uncoalesced-access
}

__kernel void rows_of_the_build_on_zero(__global float *m) {
    m[get_global_id(0) * WIDTH + get_global_id(1)] = 0; // want: warning uncoalesced-access "swap the ids"
}

__kernel void set_up_before_a_long_loop(__global const float *seeds, __global float *out, int n) {
    float v = seeds[get_global_id(0) * 16];
    for (int k = 0; k < n; k++) out[k * get_global_size(0) + get_global_id(0)] += v;
}

__kernel void alternate_planes(__global float *planes, int size) {
    int x = get_global_id(0);
    planes[x % 2 * size + x] = 0;
}

__kernel void turned_or_not(__global const float *tile, __global float *out, int side, int turned) {
    int x = get_global_id(0) % side;
    out[get_global_id(0)] = tile[turned ? x * side : x];
}

__kernel void hashed(__global const float *noise, __global float *out, int length) {
    out[get_global_id(0)] = noise[get_global_id(0) * 9007199254741L % length];
}

__kernel void windows_of_a_split_id(__global const float *in, __global float *out, int across, int step, int w) {
    int id = get_global_id(0);
    out[id] = in[id / across * w + id % across * step];
}

__kernel void shuffled_bits(__global float *v) {
    uint i = get_local_id(0);
    v[(i | i << 8) * 8 & 0x5555] = 0; // want: note uncoalesced-access "is scattered"
}

__kernel void every_seventh(__global float *v) {
    if (get_global_id(0) % 7 == 0)
        v[get_global_id(0) * 100] = 0; // want: warning uncoalesced-access "5 work-items"
}

__kernel void one_cause_in_two_loops(__global float *m, int w) {
    float sum = m[get_global_id(0) * w];
    for (int k = 0; k < w; k++) sum += m[get_global_id(0) * w + k]; // want: warning uncoalesced-access "transposed"
    for (int k = 0; k < w; k++) m[get_global_id(0) * w + k] = sum;
}

__kernel void increment_in_a_loop_over_the_range(__global float *x, int x_inc, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        x[i * x_inc] *= 2;
}

__kernel void third_id_for_the_channel(__global uchar *image, int w, int c) {
    image[(get_global_id(1) * w + get_global_id(0)) * c + get_global_id(2)] = 0; // want: note uncoalesced-access "if `c` is more than a few, swap"
}

__kernel void ids_in_the_order_of_the_subscripts(__global float *cube, int h, int w) {
    cube[(get_global_id(0) * h + get_global_id(1)) * w + get_global_id(2)] = 0; // want: warning uncoalesced-access "swap"
}

__kernel void all_the_columns_by_number(__global const float *points, __global float *out, int size) {
    int at = get_global_id(0) * size;
    out[get_global_id(0)] = points[at] + points[at + 1] + points[at + 2];
}

__kernel void a_column_of_counts_for_each_group(__global uint *counts) {
    counts[get_local_id(0) * get_num_groups(0) + get_group_id(0)] = 0;
}

// The name of a stride decides nothing.
__kernel void stride_named_like_an_increment(__global float *m, int inc) {
    for (int k = 0; k < inc; k++) m[get_global_id(0) * inc + k] *= 2; // want: warning uncoalesced-access
}

__kernel void stride_named_like_a_width(__global float *v, int width) {
    v[get_global_id(0) * width] *= 2;
}

__kernel void stride_named_like_channels(__global float *v) {
    v[get_global_id(0) * CHANNELS] *= 2;
}

__kernel void stride_whose_range_is_large(__global float *v, uchar extra) {
    v[get_global_id(0) * (64 + extra)] *= 2; // want: warning uncoalesced-access
}

__kernel void a_byte_stride_for_each_dimension(__global char *p, ulong across, ulong down) {
    *(__global float *)(p + get_global_id(1) * down + get_global_id(0) * across) += 1;
}

typedef struct { float scale; char codes[60]; } Block;
__kernel void one_cause_in_blocks_of_any_size(__global const Block *in, __global char *low, __global short *wide) {
    int i = get_global_id(0);
    for (int k = 0; k < 30; k++) low[i * 30 + k] = in[i].codes[k] * in[i].scale;
    for (int k = 0; k < 60; k++) wide[i * 60 + k] = in[i].codes[k]; // want: warning uncoalesced-access "estimated gain"
}

__kernel void channels_of_the_build(__global float *image, int w) {
    for (int c = 0; c < CHANNELS; c++)
        image[(get_global_id(1) * w + get_global_id(0)) * CHANNELS + c] *= 2;
}
