#include <stdlib.h>

float table[100];
struct image { int has_alpha; };
void *take(int bytes);

static void fill(float *v, int n)
{
    for (int i = 0; i <= n; i++)
        v[i] = 0; // want: error out-of-bounds "which has 100 elements" "`n = 100`"
}

static void shift(float *v, int n)
{
    for (int i = 0; i < n; i++)
        v[i] = v[i + 1]; // want: error out-of-bounds
}

static void clear(int n)
{
    for (int i = 0; i < n; i++)
        table[i] = 0; // want: error out-of-bounds "`n = 101`"
}

static void square(int n, float m[10][10])
{
    for (int y = 0; y <= n; y++)
        for (int x = 0; x < n; x++)
            m[y][x] = 0; // want: error out-of-bounds
}

static void halo(float *v, int n)
{
    for (int i = 0; i < n; i++)
        v[i] = v[i - 1] + v[i + 1];
}

static void channels(float *pixel, const struct image *image, int mode)
{
    for (int i = 0; i < 4; i++) {
        if (image->has_alpha)
            pixel[i] = 0;
        if (mode == 4)
            pixel[i] = 1;
    }
}

static void leaf(float *v, int n)
{
    for (int i = 0; i < n; i++)
        v[i] = 0; // want: error out-of-bounds "its object, which has 400 bytes" "`n = 100`"
}

static void optional(float *v, int n)
{
    for (int i = 0; i < n; i++)
        v[i] = 0;
}

static void middle(float *v, int n, const struct image *image)
{
    leaf(v + 1, n);
    if (image->has_alpha)
        optional(v, 2 * n);
}

void run(int n, const struct image *image)
{
    float rgb[3], *block = malloc(n * sizeof *block), (*matrix)[10][10] = take(400);
    fill(table, 100);
    shift(block, n);
    clear(101);
    middle(table, 100, image);
    square(10, *matrix);
    halo(table + 1, 98);
    channels(rgb, image, 3);
}
