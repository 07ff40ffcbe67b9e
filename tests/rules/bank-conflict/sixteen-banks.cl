// flags: --device intel-gpu
__kernel void column(__global float *out, int k) {
    __local float tile[16][16];
    out[get_global_id(0)] = tile[get_local_id(0)][k]; // want: bank-conflict "16 work-items" "from 16 to 17"
}

__kernel void one_word(__global float *out) {
    __local float flag[4];
    flag[0] = 1; // want: bank-conflict "let one work-item"
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = flag[0];
}
