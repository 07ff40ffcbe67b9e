#define N 700
static double a[N][N], b[N][N], c[N][N];

void inside_a_parallel_loop(void)
{
    int i, j, k;
    double s;
#pragma omp parallel for private(j, k, s)
    for (i = 0; i < N; i++)
        for (j = 0; j < N; j++) {
            s = 0;
            for (k = 0; k < N; k++)
                s += a[i][k] * b[k][j];
            c[i][j] = s;
        }
}

void on_top(void)
{
#pragma omp parallel for schedule(static)
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            a[i][j] *= 2;
}

void with_a_private_counter(void)
{
    int i, j;
#ifdef _OPENMP
#pragma omp parallel for private(i)
#endif
    for (j = 0; j < N; j++)
        for (i = 0; i < N; i++)
            a[i][j] *= 2;
}

void collapsed(void)
{
    int i, j;
#pragma omp parallel for collapse(2)
    for (j = 0; j < N; j++)
        for (i = 0; i < N; i++)
            a[i][j] *= 2;
}
