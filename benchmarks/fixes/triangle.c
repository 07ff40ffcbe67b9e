#include "harness.h"

__attribute__((noinline))
void kernel(size_t n, double *restrict y, const double *l, const double *x)
{
    for (size_t j = 0; j < n; j++) {
        double sum = 0;
        for (size_t i = j; i < n; i++)
            sum += l[i * n + j] * x[i];
        y[j] = sum;
    }
}

int main(void)
{
    size_t n = 7000;
    double *l = filled(n * n), *x = filled(n), *y = filled(n);
    clock_t start = clock();
    kernel(n, y, l, x);
    return report(start, y, n);
}
