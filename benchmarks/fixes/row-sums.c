#include "harness.h"

enum { n = 6000 };

__attribute__((noinline))
void kernel(double *restrict y, const double *a, const double *x)
{
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            y[i] += a[i * n + j] * x[j];
}

int main(void)
{
    double *a = filled(n * n), *x = filled(n), *y = filled(n);
    clock_t start = clock();
    kernel(y, a, x);
    return report(start, y, n);
}
