void product(int n, const float *restrict a, const float *restrict b, float *restrict c)
{
    for (int i = 0; i < n; i++) // want: warning unroll-and-jam "4 iterations of the `i` loop and 4 iterations of the `k`"
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void pitched(int n, int pitch, const float *a, const float *b, float *c)
{
    for (int i = 0; i < n; i++) // want: unroll-and-jam "the rows of `c`, `pitch` apart, do not overlap"
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i * pitch + j] += a[i * pitch + k] * b[k * pitch + j];
}

void solve(int n, const double *restrict l, double *restrict x)
{
    for (int i = 0; i < n; i++) { // want: unroll-and-jam "waits for the one before it"
        double rest = x[i];
        for (int j = 0; j < i; j++)
            rest -= l[i * n + j] * x[j];
        x[i] = rest / l[i * n + i];
    }
}

void convolve(int n, int taps, const float *restrict h, const float *restrict x, float *restrict y)
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int k = 0; k < taps; k++) // want: loop-interchange "waits for the one before it"
            sum += h[k] * x[i + k];
        y[i] = sum;
    }
}

float one_sum(int n, const float *a)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            sum += a[i * n + j];
    return sum;
}

void each_row_needs_the_last(int n, const float *restrict a, float *restrict x)
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < n; j++)
            sum += a[i * n + j] * x[j];
        x[i] = sum;
    }
}

void shares_nothing(int n, float *restrict a, const float *restrict b)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i * n + j] += b[i * n + j];
}

void tests_data(int n, const char *restrict mask, const float *restrict a, float *restrict y)
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < n; j++)
            if (mask[i * n + j])
                sum += a[i * n + j];
        y[i] = sum;
    }
}

void declares_a_static(int n, const float *restrict a, const float *restrict x, float *restrict y)
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < n; j++)
            sum += a[i * n + j] * x[j];
        {
            static float total;
            y[i] = total += sum;
        }
    }
}
