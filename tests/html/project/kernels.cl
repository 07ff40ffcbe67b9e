__kernel void transpose(__global const float *in, __global float *out, int n) {
    __local float tile[32][32];
    int x = get_local_id(0);
    tile[x][0] = in[get_global_id(0) * 8];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (x < n)
        out[get_global_id(0)] = tile[0][0];
}

__kernel void vectors(__local float4 *pairs) {
    pairs[2 * get_local_id(0)] = 0;
}

__kernel void odd(__global float *out) {
    int x = get_global_id(0);
    if (x % 2)
        out[64 * x] = 0;
}

__kernel void phases(__global float *out, __global const int *key, __local double *wide, __local float *t) {
    int x = get_local_id(0);
    if (x >= 12 && x < 20) wide[16 * x] = 0;
    for (int s = 1; s < 8; s *= 2) t[s * x] = 0;
    out[get_global_id(0)] = key[key[x / 16] + x % 16];
}

__kernel void records(__global const float *in, __global float *out) {
    int x = get_global_id(0);
    out[x] = in[64 * x] + in[64 * x + 8];
}
