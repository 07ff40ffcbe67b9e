__kernel void shift(__global float *restrict x, __global float *restrict y, int n) {
#pragma ivdep
    for (int i = 8; i < n; i++)
        x[i] = x[i + 1] + 1; // want: error unsafe-parallel-loop
#pragma ivdep safelen(8)
    for (int i = 8; i < n; i++)
        x[i] = x[i - 8] + 1;
#pragma ivdep array(y)
    for (int i = 8; i < n; i++)
        x[i] = x[i - 1] + 1;
#pragma ivdep array(x)
    for (int i = 8; i < n; i++)
        x[i] = x[i - 1] + 1; // want: error unsafe-parallel-loop
}
