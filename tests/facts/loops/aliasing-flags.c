// flags: -- -fno-strict-aliasing -ffast-math
float sum(float *a, const int *b, int n)
{
    float total = 0;
    for (int i = 0; i < n; i++) // want: loop vectorizable=with-checks
        a[i] = b[i];
    for (int i = 0; i < n; i++) // want: loop vectorizable=yes ; reduction variable=total
        total += a[i];
    return total;
}
