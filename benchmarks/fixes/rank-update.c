#include "harness.h"

__attribute__((noinline))
void kernel(int n, double *restrict c, const double *a)
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j <= i; j++)
                c[i * n + j] += a[i * n + k] * a[j * n + k];
}

int main(void)
{
    int n = 900;
    double *a = filled(n * n), *c = filled(n * n);
    clock_t start = clock();
    kernel(n, c, a);
    return report(start, c, n * n);
}
