typedef struct { float price[256], tax[256]; } Tables;

__kernel void one_argument(__global const uchar *zone, __constant Tables *tables, __global float *due) {
    size_t i = get_global_id(0);
    float price = tables->price[zone[i]]; // want: divergent-constant-access "pass `tables` as"
    due[i] = price + tables->tax[zone[i]];
}
