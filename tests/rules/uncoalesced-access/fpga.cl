// flags: --device intel-fpga
// An FPGA has no warps.
__kernel void every_eighth(__global const float *in, __global float *out) {
    out[get_global_id(0)] = in[8 * get_global_id(0)];
}
