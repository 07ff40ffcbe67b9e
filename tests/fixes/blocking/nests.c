#define AT(row, column) ((row) * n + (column))

void collapsed(int n, const float *restrict a, const float *restrict b, float *restrict c)
{
#pragma omp parallel for collapse(2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float sum = 0; // of one pair of rows
            for (int k = 0; k < n; k++)
                sum += a[AT(i, k)] * b[AT(j, k)];
            c[AT(i, j)] = sum;
        }
}

void under_an_if(int n, const float *restrict a, const float *restrict x, float *restrict y)
{
    if (n > 1)
#ifdef _OPENMP
#pragma omp parallel for
#endif
        for (int i = 1; i < n; i++) {
            float sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int j = 0; j < n; j++)
                sum += a[i * n + j] * x[j];
            y[i] = sum;
        }
}

void overlapping(int n, int pitch, float scale, float *a, float *b, float *c)
{
    int i, j, k;
    #pragma omp parallel for private(j, k)
    for (i = 0; i < n; ++i) {
        for (k = 0; k < n; ++k) {
            for (j = 0; j < n; ++j) {
                c[i * pitch + j] += scale * a[i * pitch + k] * b[k * pitch + j];
            }
        }
    }
}

int triangle(int n, const double *restrict l, double *restrict x)
{
    int i, j;
    double rest;
    for (i = 0; i < n; i++) {
        rest = x[i];
        for (j = 0; j < i; j++)
            rest -= l[i * n + j] * x[j];
        x[i] = rest / l[i * n + i];
    }
    return i;
}

void two_transposes(int n, const float *restrict a, float *restrict b, float *restrict c)
{
    int i, j;
#pragma omp parallel for collapse(2)
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++)
            b[j * n + i] = a[i * n + j];
    for (int y = 1; y < n; y++) {
        const float *row = b + y * n;
        for (int x = 0; x < n; x++)
            c[x * n + y] = row[x];
    }
}
