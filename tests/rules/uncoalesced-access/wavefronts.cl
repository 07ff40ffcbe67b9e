// flags: --device amd-gcn
__kernel void columns(__global const float *in, __global float *out) {
    out[get_global_id(0)] = in[64 * get_global_id(0)]; // want: warning uncoalesced-access "64 work-items need 64 transactions where 4"
}
