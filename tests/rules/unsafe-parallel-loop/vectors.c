void backward(float *x, int n) {
#pragma omp simd
    for (int i = 8; i < n; i++)
        x[i] = x[i - 1] + 1; // want: error unsafe-parallel-loop
#pragma omp simd if (0)
    for (int i = 8; i < n; i++)
        x[i] = x[i - 1] + 1;
#pragma omp simd safelen(1)
    for (int i = 8; i < n; i++)
        x[i] = x[i - 1] + 1;
#pragma GCC ivdep
    for (int i = 8; i < n; i++)
        x[i] = x[i - 1] + 1; // want: error unsafe-parallel-loop
#pragma ivdep
    for (int i = 8; i < n; i++)
        x[i] = x[i - 1] + 1;
#pragma simd
    for (int i = 8; i < n; i++)
        x[i] = x[i - 1] + 1; // want: error unsafe-parallel-loop
#pragma vector always
    for (int i = 8; i < n; i++)
        x[i] = x[i - 1] + 1;
#pragma clang loop vectorize(enable)
    for (int i = 8; i < n; i++)
        x[i] = x[i - 1] + 1;
#pragma clang loop vectorize(assume_safety)
    for (int i = 8; i < n; i++)
        x[i] = x[i - 1] + 1; // want: error unsafe-parallel-loop
#pragma GCC unroll 4
    for (int i = 8; i < n; i++)
        x[i] = x[i - 1] + 1;
}

void forward(float *x, int n) {
#pragma omp simd
    for (int i = 8; i < n; i++)
        x[i] = x[i + 1] + 1;
#pragma omp simd order(concurrent)
    for (int i = 8; i < n; i++)
        x[i] = x[i + 1] + 1; // want: error unsafe-parallel-loop
#pragma GCC ivdep
    for (int i = 8; i < n; i++)
        x[i] = x[i + 1] + 1;
#pragma clang loop vectorize(assume_safety)
    for (int i = 8; i < n; i++)
        x[i] = x[i + 1] + 1; // want: error unsafe-parallel-loop
#pragma omp for simd
    for (int i = 8; i < n; i++)
        x[i] = x[i + 1] + 1; // want: error unsafe-parallel-loop
}

void far_apart(float *x, int n, int k) {
#pragma omp simd safelen(8)
    for (int i = 8; i < n; i++)
        x[i] = x[i - 8] + 1;
#pragma omp simd safelen(9)
    for (int i = 8; i < n; i++)
        x[i] = x[i - 8] + 1; // want: error unsafe-parallel-loop "safelen(8)"
#pragma omp simd simdlen(4)
    for (int i = 8; i < n; i++)
        x[i] = x[i - 8] + 1; // want: error unsafe-parallel-loop "safelen(8)"
#pragma omp parallel for simd safelen(8)
    for (int i = 8; i < n; i++)
        x[i] = x[i - 8] + 1; // want: error unsafe-parallel-loop
#pragma simd vectorlength(4, 8)
    for (int i = 8; i < n; i++)
        x[i] = x[i - 8] + 1;
#pragma ivdep safelen(8)
    for (int i = 8; i < n; i++)
        x[i] = x[i - 8] + 1;
#pragma ivdep safelen(16)
    for (int i = 8; i < n; i++)
        x[i] = x[i - 8] + 1; // want: error unsafe-parallel-loop
#pragma omp simd
    for (int i = 8; i < n; i++)
        x[i] = x[i - k] + 1;
}

float scalars(float *y, const float *x, int n) {
    float t, sum = 0, before = 0;
    int k = 0;
#pragma omp simd
    for (int i = 0; i < n; i++) {
        t = x[i] * 2;
        y[i] = t;
    }
#pragma omp simd
    for (int i = 0; i < n; i++)
        sum += x[i]; // want: error unsafe-parallel-loop "reduction(+ : sum)"
#pragma GCC ivdep
    for (int i = 0; i < n; i++)
        sum += x[i];
#pragma omp simd
    for (int i = 0; i < n; i++) {
        y[i] = x[i] - before; // want: error unsafe-parallel-loop before
        before = x[i];
    }
#pragma omp simd
    for (int i = 0; i < n; i++)
        y[k++] = x[i]; // want: error unsafe-parallel-loop "linear(k : 1)"
#pragma omp simd linear(k) linear(x : 2)
    for (int i = 0; i < n; i++) {
        y[k++] = *x;
        x += 2;
    }
#pragma omp simd
    for (int i = 0; i < n; i++) {
#pragma omp ordered simd
        sum += x[i];
    }
    return sum;
}

void collapsed(float (*a)[16], int n) {
#pragma omp simd collapse(2) safelen(16)
    for (int i = 1; i < n; i++)
        for (int j = 0; j < 16; j++)
            a[i][j] += a[i - 1][j];
#pragma omp simd collapse(2) safelen(32)
    for (int i = 1; i < n; i++)
        for (int j = 0; j < 16; j++)
            a[i][j] += a[i - 1][j]; // want: error unsafe-parallel-loop
}

void scratch_in_registers(float *y, const float *x, int n) {
    float pair[2], window[8] = {0};
#pragma GCC ivdep
    for (int i = 0; i < n; i++) {
        pair[0] = x[i] + 1;
        pair[1] = x[i] - 1;
        y[i] = pair[0] * pair[1];
    }
#pragma GCC ivdep
    for (int i = 0; i < n; i++) {
        y[i] = window[0]; // want: error unsafe-parallel-loop
        window[0] = x[i];
    }
}
