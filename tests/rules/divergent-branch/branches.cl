// Branches at which warps diverge at some cost, and those that do not.
#define HEAVY(a) (sin(a) * exp(a) + sqrt(a + 3.0f))
#define OTHER(a) (cos(a) * log(a + 2.0f) - tanh(a))
#define I get_global_id(0)

__kernel void odd_even(__global float *v) {
    if (I & 1) v[I] = HEAVY(v[I]); // want: divergent-branch
    else v[I] = OTHER(v[I]);
}

__kernel void odd_ones_only(__global float *v) {
    if (I % 2) v[I] = HEAVY(v[I]) + OTHER(v[I]); // want: divergent-branch
}

__kernel void chessboard(__global float *v, int w) {
    int at = get_global_id(1) * w + I;
    if ((I + get_global_id(1)) % 2 == 0) v[at] = HEAVY(v[at]); // want: divergent-branch
    else v[at] = OTHER(v[at]);
}

__kernel void odd_rows(__global float *v, int w) {
    int at = get_global_id(1) * w + I;
    if (get_global_id(1) % 2) v[at] = HEAVY(v[at]);
    else v[at] = OTHER(v[at]);
}

__kernel void whole_warps(__global float *v) {
    if (I / 32 % 2) v[I] = HEAVY(v[I]);
    else v[I] = OTHER(v[I]);
}

__kernel void cheap(__global float *v) {
    float a = v[I];
    if (I % 2) a += 1;
    else a -= 1;
    v[I] = a;
}

__kernel void by_kind(__global float *v) {
    float a = v[I];
    switch (I % 3) { // want: divergent-branch
    case 0: a = HEAVY(a); break;
    case 1: a = OTHER(a); break;
    default: a = pow(a, 1.5f);
    }
    v[I] = a;
}

__kernel void by_data(__global const int *kind, __global float *v) {
    float a = v[I];
    if (kind[I]) a = HEAVY(a); // want: divergent-branch "may take" sort
    else a = OTHER(a);
    v[I] = a;
}

__kernel void edge(__global float *v, int n) {
    if (I >= n) return;
    if (I == 0 || I == n - 1) v[I] = HEAVY(v[I]);
    else v[I] = OTHER(v[I]);
}

__kernel void triangle(__global const float *in, __global float *out) {
    float sum = 0;
    for (int k = 0; k <= I; k++) sum += in[k]; // want: divergent-branch "different numbers of iterations"
    out[I] = sum;
}

__kernel void upper_triangle(__global const float *in, __global float *out, int n) {
    float sum = 0;
    for (int k = I + 1; k < n; k++) sum += in[k]; // want: divergent-branch
    out[I] = sum;
}

__kernel void window(__global const float *in, __global float *out, int r, int n) {
    int i = I;
    float sum = 0;
    for (int k = i - r; k <= i + r; k++) sum += in[k];
    for (int k = max(i - r, 0); k <= min(i + r, n - 1); k++) sum += in[k];
    out[i] = sum;
}

__kernel void strides(__global float *v, __local float *t, int n) {
    for (int k = I; k < n; k += get_global_size(0)) v[k] = HEAVY(v[k]);
    for (int k = 0; k * get_local_size(0) + get_local_id(0) < n; k++) t[k * get_local_size(0) + get_local_id(0)] = 0;
}

__kernel void chunk_with_guard(__global float *v, int n, int each) {
    for (int k = 0; k < each && I * each + k < n; k++) v[I * each + k] *= 2;
}

__kernel void sparse_rows(__global const int *start, __global const float *a, __global float *out) {
    float sum = 0;
    for (int k = start[I]; k < start[I + 1]; k++) sum += a[k]; // want: divergent-branch "may run"
    out[I] = sum;
}

__kernel void tree(__local float *t) {
    for (uint s = get_local_size(0) / 2; s; s /= 2) {
        if (get_local_id(0) < s) t[get_local_id(0)] = HEAVY(t[get_local_id(0) + s]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

__kernel void tree_by_remainder(__local float *t) {
    uint me = get_local_id(0);
    for (uint s = 1; s < get_local_size(0); s *= 2) {
        if (me % (2 * s) == 0) t[me] += t[me + s]; // want: divergent-branch "lowest ids"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

__kernel void escape_time(__global int *out, float scale, int most) {
    float c = I * scale, z = 0;
    int k = 0;
    while (k < most && z * z < 4) {
        z = z * z + c;
        k++;
    }
    out[I] = k;
}

__kernel void search(__global const int *keys, __global int *v, int n) {
    int k = 0, wanted = v[I];
    for (; k < n; k++)
        if (keys[k] == wanted) break;
    v[I] = k;
}

__kernel void by_a_value_that_is_given(__global float *v, float level) {
    float a = v[I];
    if (a > level) a = HEAVY(a); // want: divergent-branch "may take"
    else a = OTHER(a);
    if (a > level) a = HEAVY(a);
    else a = OTHER(a);
    v[I] = a;
}

__kernel void edge_of_a_block(__global float *v, int w) {
    int x = get_group_id(0) * 32 + get_local_id(0) % 8 * 4, y = get_local_id(0) / 8;
    if (x < w) v[y * w + x] = HEAVY(v[y * w + x]) + OTHER(v[y * w + x]);
}

__kernel void a_team_for_each_row(__global const int *start, __global float *a) {
    for (int k = start[I / TEAM] + I % TEAM; k < start[I / TEAM + 1]; k += TEAM) a[k] = HEAVY(a[k]);
}

__kernel void up_to_the_id_by_any_step(__global float *v, int step) {
    for (int k = 0; k < I; k += step) v[I] = HEAVY(v[I]); // want: divergent-branch "estimated gain"
}

__kernel void inside_a_disc(__global float *v, float radius) {
    float x = I % 16 - 7.5f, y = I / 16 - 7.5f;
    if (x * x + y * y < radius) v[I] = HEAVY(v[I]) + OTHER(v[I]);
}
