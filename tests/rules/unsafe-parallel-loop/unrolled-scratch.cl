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
