void pointers_may_overlap(int n, double *sum, const double *a)
{
    for (int j = 0; j < n; j++) {
        double s = 0;
        for (int i = 0; i < n; i++)
            s += a[i * n + j];
        sum[j] = s;
    }
}

void rows_may_be_one(int n, double **rows)
{
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            rows[i][j] += i;
}

void bound_may_be_overwritten(int n, int *a, const int *height)
{
    for (int j = 0; j < n; j++)
        for (int i = 0; i < *height; i++)
            a[i * n + j] = 0;
}

void bound_may_be_unreadable(int n, double *a, const int *height)
{
    for (int j = 0; j < n; j++)
        for (int i = 0; i < *height; i++)
            a[i * n + j] = 0;
}

void bound_may_divide_by_zero(int n, int size, double *a)
{
    for (int j = 0; j < n; j++)
        for (int i = 0; i < size / n; i++)
            a[i * n + j] = 0;
}

int a_loop_may_be_empty(int n, int m, double *a)
{
    int i = -1, j = -1;
    for (j = 0; j < n; j++)
        for (i = 0; i < m; i++)
            a[i * n + j] = 0;
    return j;
}

void matrix_may_be_small(int n, double *restrict y, const double a[n][n])
{
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            y[i] += a[i][j];
}
