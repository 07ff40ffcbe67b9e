// flags: --local-size 32,8
__kernel void pitch_of_group(__global float *out, __local float *t) {
    out[get_global_id(1) * 32 + get_local_id(0)] = t[get_local_id(0) * get_local_size(0) + get_local_id(1)]; // want: bank-conflict "32 work-items"
}
