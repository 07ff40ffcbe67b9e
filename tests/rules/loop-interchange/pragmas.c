// Following the advice must leave every pragma true.
#define N 900
float a[N][N], b[N][N], c[N][N];

void collapsed(void) {
#pragma omp parallel for collapse(2)
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            for (int k = 0; k < N; k++) // want: loop-interchange "end the `collapse` above the `j` loop"
                c[i][j] += a[i][k] * b[k][j];
}

void forced(void) {
    for (int j = 0; j < N; j++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int k = 0; k < N; k++) // want: loop-interchange "drop the pragma on the `k` loop"
            sum += b[k][j];
        c[0][j] = sum;
    }
}

void threads_would_start_more_often(void) {
    for (int i = 0; i < N; i++)
#pragma omp parallel for
        for (int j = 0; j < N; j++)
            for (int k = 0; k < N; k++)
                c[i][j] += a[i][k] * b[k][j];
}

void on_a_gpu(void) {
#pragma omp target teams distribute parallel for collapse(2)
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            for (int k = 0; k < N; k++)
                c[i][j] += a[i][k] * b[k][j];
}

static void add(float *to, const float *from) { *to += *from; }

void through_a_callee(float *sums, const float *x, int n) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) // want: loop-interchange "writes through one pointer overlaps nothing"
            add(&sums[j], &x[i * n + j]);
}

long address(int);

void through_cast_integers(int n) {
    float *x = (float *)address(0), *m = (float *)address(1), *y = (float *)address(2);
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) // want: loop-interchange "`y` and `x` do not" "`y` and `m` do not"
            y[j] += x[i] * m[i * n + j];
}

void vectorized_further_out(int radius) {
#pragma omp simd
    for (int j = 0; j < N; j++)
        for (int r = 0; r < radius; r++)
            c[0][j] += a[r][j];
}
