#include "harness.h"

__attribute__((noinline))
void kernel(int n, double *restrict b, const double *a)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * a[j * n + k];
            b[i * n + j] = sum;
        }
}

int main(void)
{
    int n = 700;
    double *a = filled(n * n), *b = filled(n * n);
    clock_t start = clock();
    kernel(n, b, a);
    return report(start, b, n * n);
}
