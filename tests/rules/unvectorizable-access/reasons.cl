// Each reason that keeps an access from being one wide access.
#define SIMD __kernel __attribute__((num_simd_work_items(4))) __attribute__((reqd_work_group_size(64, 1, 1)))
#define I get_global_id(0)
typedef struct { float x, y, z, w; } Point;

SIMD void consecutive(__global const float *restrict a, __global const float4 *restrict b, __global float *restrict out, int n) {
    float sum = a[0] + a[get_group_id(0)] + b[I].x + b[I].y + b[I].z + b[I].w;
    for (int k = 0; k < n; k++) sum += a[k * n + I];
    if (n > 4) out[I] = sum;
}

SIMD void strided(__global const float *restrict in, __global float *restrict out, int n) {
    float a = in[2 * I]; // want: unvectorizable-access "2 elements apart"
    float b = in[n * I]; // want: unvectorizable-access "`n` elements apart"
    out[I] = a + b;
}

SIMD void pairs(__global const float *restrict in, __global float *restrict out) {
    out[I] = in[2 * I] + in[2 * I + 1];
}

SIMD void member(__global const Point *restrict in, __global float *restrict out) {
    out[I] = in[I].x; // want: unvectorizable-access
}

SIMD void loaded(__global const int *restrict to, __global float *restrict out) {
    out[to[I]] += 1; // want: unvectorizable-access "`to[I]`" "load and store"
}

SIMD void clamped(__global const float *restrict in, __global float *restrict out, int n) {
    out[I] = in[min((int)I + 1, n)]; // want: unvectorizable-access "fixed step"
}

SIMD void guarded(__global float *restrict out, int n) {
    if (I < n)
        out[I] = 0; // want: unvectorizable-access "`I < n`"
}

SIMD void guard_has_ended(__global float *restrict out, int n) {
    float v = 0;
    if (I < n) v = 1;
    out[I] = v;
}

SIMD void first_of_group(__global float *restrict out, int n) {
    if (I < n && get_local_id(0) == 0)
        out[get_group_id(0)] = 0; // want: unvectorizable-access "one work-item of each group"
}

SIMD void first_of_all(__global float *restrict out) {
    if (I == 0)
        out[0] = 0; // want: unvectorizable-access "one work-item runs it"
}

__kernel __attribute__((num_simd_work_items(4))) __attribute__((reqd_work_group_size(16, 4, 1)))
void whole_rows(__global float *restrict out, int h) {
    if (get_global_id(1) < h) out[get_global_id(1) * 64 + I] = 0;
}

__kernel void asks_for_none(__global float *restrict out) {
    if (get_local_id(0) == 0) out[get_group_id(0)] = 0;
}

SIMD void one_guard(__global const float *restrict in, __global float *restrict out, int n) {
    if (I >= n) return;
    float v = in[I]; // want: unvectorizable-access
    out[I] = v;
}

SIMD void one_stride(__global const float *restrict in, __global float *restrict out, int n) {
    float v = in[I * n]; // want: unvectorizable-access
    out[I * n] = v;
}

SIMD void both_edges(__global const float *restrict in, __global float *restrict out, int n) {
    float left = in[I == 0 ? I : I - 1]; // want: unvectorizable-access
    out[I] = left + in[I == n - 1 ? I : I + 1];
}
