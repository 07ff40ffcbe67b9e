#include "harness.h"

__attribute__((noinline))
void kernel(int n, double *restrict mean, double *restrict variance, const double *a)
{
    for (int j = 0; j < n; j++) {
        double sum = 0, squares = 0;
        for (int i = 0; i < n; i++) {
            sum += a[i * n + j];
            squares += a[i * n + j] * a[i * n + j];
        }
        mean[j] = sum / n;
        variance[j] = squares / n - mean[j] * mean[j];
    }
}

int main(void)
{
    int n = 6000;
    double *a = filled(n * n), *both = filled(2 * n);
    clock_t start = clock();
    kernel(n, both, both + n, a);
    return report(start, both, 2 * n);
}
