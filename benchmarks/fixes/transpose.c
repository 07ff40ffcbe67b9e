#include "harness.h"

__attribute__((noinline))
void kernel(int n, double *restrict b, const double *a)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            b[j * n + i] = a[i * n + j];
}

int main(void)
{
    int n = 4096;
    double *a = filled(n * n), *b = filled(n * n);
    clock_t start = clock();
    kernel(n, b, a);
    return report(start, b, n * n);
}
