#include "harness.h"

__attribute__((noinline))
void kernel(int n, double out[restrict n][n][n], double in[n][n][n])
{
    for (int x = 1; x < n - 1; x++)
        for (int y = 1; y < n - 1; y++)
            for (int z = 1; z < n - 1; z++)
                out[z][y][x] = in[z - 1][y][x] + in[z + 1][y][x] + in[z][y - 1][x] + in[z][y + 1][x] +
                               in[z][y][x - 1] + in[z][y][x + 1] - 6 * in[z][y][x];
}

int main(void)
{
    int n = 260;
    void *in = filled(n * n * n), *out = filled(n * n * n);
    clock_t start = clock();
    kernel(n, out, in);
    return report(start, out, n * n * n);
}
