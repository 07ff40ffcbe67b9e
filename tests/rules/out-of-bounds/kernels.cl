__attribute__((reqd_work_group_size(64, 1, 1))) kernel void stated(global float *out, int n) {
    local float small[32], tile[64];
    int me = get_local_id(0);
    if (get_global_id(0) < n)
        small[me] = 1; // want: error out-of-bounds "work-item 32 writes `small[32]`"
    tile[me] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = tile[me + 1]; // want: error out-of-bounds
    for (int step = 32; step > 0; step /= 2)
        if (me <= step)
            sum += tile[me + step]; // want: error out-of-bounds
    out[get_global_id(0)] = sum + tile[min(me - 1u, 63u)];
}

// The host is trusted to choose a group that fits.
kernel void unstated(global float *out) {
    local float tile[32];
    float own[1];
    int me = get_local_id(0);
    tile[me] = 1;
    for (int k = 0; k < 256 / get_local_size(0); k++)
        own[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = tile[me - 1]; // want: error out-of-bounds "before the start"
    for (int k = 0; k <= 32; k++)
        sum += tile[k]; // want: error out-of-bounds
    out[get_global_id(0)] = sum + own[0];
}

kernel void passes(global const float *in, global float *out, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    float right = in[i + 1]; // want: warning out-of-bounds "if that ends at `n`"
    float left = in[i - 1]; // want: warning out-of-bounds "global offset"
    out[i] = in[i] + left + right + in[min(i + 1, n - 1)] + (i > 0 ? in[i - 1] : 0);
}

kernel void loose(global float *v, int n) {
    if (get_global_id(0) <= n)
        v[get_global_id(0)] = 0; // want: warning out-of-bounds
}

kernel void turns(global float *v, int n) {
    if (get_global_id(0) < n)
        for (int k = 0; k < 4; k++)
            v[k * get_global_size(0) + get_global_id(0)] = 0; // want: warning out-of-bounds "`k = 1`"
}

kernel void lacks(global const float *in, global float *out, int n) {
    int i = get_global_id(0);
    float x = in[i]; // want: warning out-of-bounds "lacks the guard"
    if (i < n)
        out[i] = x;
}

kernel void pads(global const float *in, global float *out, int n) {
    int i = get_global_id(0);
    if (i < n)
        out[i] = in[i];
    else
        out[i] = 0;
}

kernel void halo(global const float *in, global float *out, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < w && y < h)
        out[y * w + x] = in[y * (w + 2) + x] + in[(y + 2) * (w + 2) + x + 2];
}

kernel void window(global const float *in, global float *out, int n) {
    int i = get_global_id(0);
    float sum = 0;
    if (i >= n)
        return;
    for (int k = 0; k < 3; k++)
        sum += in[i + k];
    out[i] = sum;
}

kernel void offsets(global const int *starts, global int *lengths, int rows) {
    int i = get_global_id(0);
    if (i < rows)
        lengths[i] = starts[i + 1] - starts[i];
}

constant float taps[] = { TAPS };

kernel void listed_by_the_host(global float *out) {
    out[get_global_id(0)] = taps[0] + taps[2];
}

kernel void range(global float *v, int first, int end) {
    int i = get_global_id(0);
    float x = v[i];
    if (first <= i && i < end)
        v[i] = x + 1;
}

kernel void strides(global float *v, global float *w, int n) {
    for (int i = get_global_id(0); i <= n; i += get_global_size(0))
        v[i] = 0; // want: warning out-of-bounds
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        w[i] = 0;
}

kernel void row_ends(global const float *v, global float *out, int w, int h) {
    int y = get_global_id(0);
    if (y < h) {
        out[y] = v[y * w] + v[y * w + w - 1];
        out[y] = v[(y + 1) * w]; // want: warning out-of-bounds
    }
}

__attribute__((reqd_work_group_size(64, 1, 1))) kernel void counted_by_data(global const int *counts) {
    local int tile[32];
    if (get_local_id(0) < (uint)counts[get_group_id(0)])
        tile[get_local_id(0)] = 0;
}

__kernel void guard_off_by_one(__global const float *in, __global float *out, uint n) {
    uint i = get_global_id(0);
    if (i > n)
        return;
    float twice = 2 * in[i]; // want: warning out-of-bounds "and the launch is rounded up" "stop the work-item whose id is `n`"
    out[i] = twice + out[i];
}

__kernel void lanes_of_one_element(__global float4 *out) {
    float4 rows[2] = {out[0], out[1]};
    float first = rows[2].x; // want: error out-of-bounds "past the end of `rows`"
    float second = rows[2].y;
    float third = rows[3].x; // want: error out-of-bounds "past the end of `rows`"
    out[get_global_id(0) + 2] = first + second + third;
}

__kernel void one_row_too_many(__global float *image, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < w && y <= h)
        image[y * w + x] = 0; // want: warning out-of-bounds "if that ends after `h` rows"
}
