// `__constant` memory serves one address at a time.
__constant float GAIN[4] = {1, 2, 4, 8};

__kernel void by_id(__constant float *table, __global float *out) {
    out[get_global_id(0)] = table[get_local_id(0)]; // want: divergent-constant-access "pass `table` as"
}

__kernel void by_data(__global const uchar *in, __global float *out) {
    out[get_global_id(0)] = GAIN[in[get_global_id(0)] & 3]; // want: divergent-constant-access "copy `GAIN`"
}

__kernel void by_row_or_group(__constant float *table, __global float *out, int w) {
    out[get_global_id(1) * w + get_global_id(0)] = table[get_global_id(1)] * table[get_group_id(0)];
}

__kernel void by_warp(__constant float *table, __global float *out) {
    out[get_global_id(0)] = table[get_global_id(0) / 32];
}

__kernel void copied_once(__constant float *table, __global const uchar *in, __global float *out, __local float *copy) {
    for (int k = get_local_id(0); k < 256; k += get_local_size(0)) copy[k] = table[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = copy[in[get_global_id(0)]];
}
