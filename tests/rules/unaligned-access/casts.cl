typedef float4 loose4 __attribute__((aligned(4)));

kernel void casts(global const float *in, global float4 *out, int pitch) {
    int i = get_global_id(0);
    float4 sum = *(global const float4 *)(in + i); // want: error unaligned-access "work-item 1" "4 bytes past a 16-byte"
    sum += *(global const float4 *)(in + 4 * i + 2); // want: error unaligned-access "8 bytes past"
    sum += *(global const float4 *)(in + 4 * i) + *(global const float4 *)(in + pitch * i) + vload4(0, in + i);
    sum += *(global const loose4 *)(in + i);
    if (i % 4 == 0)
        sum += *(global const float4 *)(in + i);
    out[i] = sum;
}
