void short_loops(float *restrict y, const float *restrict x) {
#pragma omp simd
    for (int i = 0; i < 3; i++) // want: note unprofitable-vectorization "3 iterations cannot fill one vector of 8"
        y[i] += x[i];
#pragma clang loop vectorize(enable)
    for (int i = 0; i < 2; i++) // want: note unprofitable-vectorization
        y[i] += x[i];
#pragma vector always
    for (int i = 0; i < 3; i++) // want: note unprofitable-vectorization
        y[i] += x[i];
#pragma omp simd simdlen(4)
    for (int i = 0; i < 4; i++)
        y[i] += x[i];
#pragma GCC ivdep
    for (int i = 0; i < 3; i++)
        y[i] += x[i];
#pragma omp simd if (0)
    for (int i = 0; i < 3; i++)
        y[i] += x[i];
}

void long_loops(double *restrict y, const double *restrict x, const int *from, const int *to, int n) {
#pragma omp simd
    for (int i = 0; i < n; i++)
        y[i] += 2 * x[i];
#pragma omp simd
    for (int i = 0; i < n; i++) // want: note unprofitable-vectorization "times the scalar speed"
        y[to[i]] = x[from[i]];
}

void one_lane_is_no_vector(int *a) {
#pragma omp simd simdlen(1)
    for (int i = 0; i < 1000; i++)
        a[i] += a[i];
}
