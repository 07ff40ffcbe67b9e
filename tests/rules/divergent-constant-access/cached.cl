// flags: --device amd-rdna
// Here it is an ordinary load.
__kernel void by_data(__constant float *table, __global const uchar *in, __global float *out) {
    out[get_global_id(0)] = table[in[get_global_id(0)]];
}
