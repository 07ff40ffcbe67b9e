// A guard against a named constant shows a size, if it covers every store.
#define N 1000

kernel void neighbour(global const float *in, global float *out) {
    int i = get_global_id(0);
    if (i < N)
        out[i] = in[i] + in[i + 1]; // want: warning out-of-bounds
}

kernel void neighbour_cured(global const float *in, global float *out) {
    int i = get_global_id(0);
    if (i < N - 1)
        out[i] = in[i] + in[i + 1];
}

kernel void early(global const float *in, global float *out) {
    int i = get_global_id(0);
    float x = in[i]; // want: warning out-of-bounds "lacks the guard"
    if (i < N)
        out[i] = x;
}

kernel void first_few(global float *out) {
    int i = get_global_id(0);
    if (i < N)
        out[i] = 0;
    out[i] += 1;
}
