typedef struct { int lane[4]; } Row;

__kernel __attribute__((max_global_work_dim(0)))
void each_iteration_fills_it(__global const int *restrict in, __global int *restrict out, int n, int wide) {
    Row row;
#pragma ivdep
    for (int i = 0; i < n; i++)
        for (int v = 0; v < 4; v++) {
            if (wide) row.lane[v] = in[4 * i + v]; else row.lane[v] = 0;
            out[4 * i + v] = row.lane[v];
        }
}

typedef struct { int tap[24]; } Window; // too large for registers

__kernel __attribute__((max_global_work_dim(0)))
void longer_and_local(__global const short *restrict in, __global int *restrict out, int n, int gain) {
    Window window;
    __local int sums[24];
#pragma ivdep
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < 24; k++) {
            if (gain == 1) window.tap[k] = in[24 * i + k]; else window.tap[k] = gain * in[24 * i + k];
            sums[k] = window.tap[k] + (k ? sums[k - 1] : 0);
        }
        out[i] = sums[23];
    }
#pragma ivdep
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < 23; k++) window.tap[k] = window.tap[k + 1]; // want: error unsafe-parallel-loop
        window.tap[23] = in[i];
        out[i] = window.tap[0];
    }
}
