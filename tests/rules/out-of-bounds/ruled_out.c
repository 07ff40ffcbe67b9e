#include <stdlib.h>

float table[8];
void refuse(const char *why);

static void never_wide(int wide)
{
    if (wide)
        for (int i = 0; i < 16; i++)
            table[i] = 0;
}

static void once_wide(int wide)
{
    if (wide)
        for (int i = 0; i < 16; i++)
            table[i] = 0; // want: error out-of-bounds
}

static void checked(float *v, int n)
{
    if (n > 8)
        refuse("too long");
    for (int i = 0; i < n; i++)
        v[i] = 0;
}

static void exact(float *v, int rows, int n)
{
    for (int i = 0; i < rows * n; i++)
        v[i] = 0;
}

static void in_bytes(float *v, int n)
{
    for (int i = 0; i < n; i++)
        v[i] = 0; // want: error out-of-bounds
}

static void grown(float *v, int n)
{
    for (int i = 0; i < n; i++)
        v[i] = 0; // want: error out-of-bounds
}

void run(int rows, int n, int m)
{
    float *grid = calloc(rows, n * sizeof *grid), *bytes = malloc(n), *before = malloc(m * sizeof *before);
    never_wide(0);
    once_wide(0);
    once_wide(1);
    checked(table, 9);
    exact(grid, rows, n);
    in_bytes(bytes, n);
    m++;
    grown(before, m);
}
