__kernel void tuned(__global float *out) {
    out[STEP * get_global_id(0)] = 0;
}
