#include "harness.h"

__attribute__((noinline))
void kernel(int n, double *restrict c, const double *a, const double *b)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

int main(void)
{
    int n = 1500;
    double *a = filled(n * n), *b = filled(n * n), *c = filled(n * n);
    clock_t start = clock();
    kernel(n, c, a, b);
    return report(start, c, n * n);
}
