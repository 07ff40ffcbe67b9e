// Work-items that load their index from one address go to one place.
__kernel void a_run_for_each_sixteen(__global const float *bins, __global const int *bin, __global float *out) {
    int me = get_local_id(0);
    __global const float *run = bins + 32 * bin[me >> 4];
    out[get_global_id(0)] = run[me & 15] + run[(me & 15) + 16];
}

__kernel void one_for_each_four(__global const float *table, __global const int *key, __global float *out) {
    int i = get_global_id(0);
    out[i] = table[key[i / 4]]; // want: note uncoalesced-access "up to 8 transactions where 1 would do"
}

__kernel void one_for_each(__global const float *table, __global const int *key, __global float *out) {
    int i = get_global_id(0);
    out[i] = table[key[i]]; // want: note uncoalesced-access "up to 32 transactions where 4 would do"
}

// The same subscript of a private array holds something else in each work-item.
__kernel void private_keys(__global const float *table, __global const int *key, __global float *out, int k) {
    int i = get_global_id(0), mine[8];
    for (int j = 0; j < k; j++) mine[j] = key[j * get_global_size(0) + i];
    out[i] = table[mine[i % 2]];
}

__kernel void strides_that_grow(__global float *a) {
    for (int gap = 1; gap < 32; gap *= 2)
        a[(get_global_id(0) * gap) + (gap << 20)] = 0; // want: uncoalesced-access "up to 32 transactions where 4 would do"
}

// No order of the input helps where the kernel works the address out.
__kernel void histogram(__global int *bins, __global const int *key, __global const float *v, __global int *out) {
    int i = get_global_id(0);
    atomic_inc(&bins[key[i]]);
    out[(int)(v[i] * 1e6f)] = 1;
}

__kernel void a_row_for_each(__global const int *start, __global const float *a, __global float *out) {
    int i = get_global_id(0);
    float sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) sum += a[k]; // want: note uncoalesced-access "let a warp share"
    out[i] = sum;
}

__kernel void sparse_product(__global const int *column, __global const float *x, __global float *y, int n, int most) {
    int i = get_global_id(0);
    for (int k = 0; k < most; k++) y[i] += x[column[k * n + i]];
}
