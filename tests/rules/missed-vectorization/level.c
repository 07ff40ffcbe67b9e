// flags: -- -O2
void scaled(float *restrict a, const float *restrict b, int n) {
    for (int i = 0; i < n; i++) // want: note missed-vectorization "but gcc leaves" "`-O3`"
        a[i] = a[i] * b[i] + 1;
}

void forced(float *restrict a, const float *restrict b, int n) {
    #pragma omp simd
    for (int i = 0; i < n; i++)
        a[i] = a[i] * b[i] + 1;
}
