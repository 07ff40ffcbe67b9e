// Another order of these nests is legal, and no quicker.
#include <math.h>
#include <string.h>

void transpose(int n, double to[restrict n][n], const double from[n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            to[i][j] = from[j][i];
}

void tiles(int n, double a[n][n])
{
    for (int x = 0; x < n; x += 16)
        for (int y = 0; y < n; y += 16)
            for (int j = x; j < x + 16; j++)
                for (int i = y; i < y + 16; i++)
                    a[i][j] *= 2;
}

void fits_the_cache(float a[24][24])
{
    for (int j = 0; j < 24; j++)
        for (int i = 0; i < 24; i++)
            a[i][j] *= 2;
}

void few_columns(int n, double a[n][n])
{
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < n; i++)
            a[i][j] *= 2;
}

void would_become_a_serial_sum(int n, double c[restrict n][n], const double a[n][n])
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j <= i; j++)
                c[i][j] += a[i][k] * a[j][k];
}

void element_would_stride(int n, double out[restrict n][n], const double a[n][n], const double b[n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double s = 0;
            for (int k = 0; k < n; k++)
                s += a[i][k] * b[k][j];
            out[j][i] = s;
        }
}

void temporary_is_dear(int n, double a[n][n])
{
    for (int j = 0; j < n; j++) {
        double wave = sin(j);
        for (int i = 0; i < n; i++)
            a[i][j] *= wave;
    }
}

void whole_lines(int n, int size, char *restrict to, const char *from)
{
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            memcpy(to + (i * n + j) * size, from + i * n + j, size);
}

void row_sums_of_a_small_matrix(double *restrict y, const double a[300][300])
{
    for (int j = 0; j < 300; j++)
        for (int i = 0; i < 300; i++)
            y[i] += a[i][j];
}
