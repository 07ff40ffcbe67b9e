#include "harness.h"

__attribute__((noinline))
void kernel(int n, double *a)
{
    for (int j = 0; j < n; j++)
        for (int i = 1; i < n; i++)
            a[i * n + j] += a[(i - 1) * n + j];
}

int main(void)
{
    int n = 5000;
    double *a = filled(n * n);
    clock_t start = clock();
    kernel(n, a);
    return report(start, a, n * n);
}
