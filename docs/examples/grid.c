#include <stdio.h>

void halve(float *g, int n)
{
    for (int x = 0; x < n; x++)
        for (int y = 0; y < n; y++)
            g[y * n + x] *= 0.5f;
}

void print_total(const int *votes, int n)
{
    long total = 0;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        total += votes[i];
    printf("%ld\n", total);
}
