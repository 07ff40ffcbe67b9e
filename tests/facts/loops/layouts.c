// Addresses are ranges of bytes: fields, unions, casts, variable lengths and flattened indices.
#include <stdint.h>
#include <string.h>

struct point { float x, y; };
struct flags { unsigned low : 4, high : 4; int count; };
union word { uint32_t whole; uint8_t bytes[4]; };

void fields(struct point *p, int n)
{
    for (int i = 0; i < n; i++) // want: no dependence
        p[i].x = p[i + 1].y; // want: access stride=2 stride_bytes=8
    for (int i = 0; i < n; i++) // want: dependence kind=RAW certainty=proven distance=1
        p[i + 1] = (struct point){p[i].y, 0};
}

void bit_fields(struct flags *f, int n)
{
    for (int i = 0; i < n; i++) // want: dependence kind=WAW
        f[i].low = 1, f[i + 1].high = 2;
}

void mixed_sizes(union word *w, uint8_t *bytes, int n)
{
    for (int i = 0; i < n; i++) // want: dependence kind=RAW certainty=proven distance=1
        w[i + 1].whole = w[i].bytes[3];
    for (int i = 0; i < n; i++) // want: dependence kind=WAW certainty=proven distance=1
        *(uint32_t *)(bytes + 3 * i) = i; // want: access pattern=constant stride=null stride_bytes=3
    for (int i = 0; i < n; i++) // want: no dependence
        *(uint32_t *)(bytes + 4 * i) = i; // want: access pattern=unit
}

void length_is_captured(int n, int m, float a[n][m])
{
    int columns = m;
    m = 1;
    for (int i = 0; i < n; i++) // want: no dependence
        for (int j = 0; j < columns; j++)
            a[i][j] += m;
}

void flattened(float *a, int n, int pitch)
{
    for (int i = 0; i < n; i++) // want: no dependence
        for (int j = 0; j < n; j++)
            a[i * n + j] += 1;
    for (int i = 0; i < n; i++) // want: dependence kind=RAW certainty=proven distance=1
        for (int j = 0; j <= n; j++)
            a[i * n + j] += 1;
    for (int i = 0; i < n; i++) // want: dependence kind=RAW certainty=possible ; no dependence certainty=proven
        for (int j = 0; j < n; j++)
            a[i * pitch + j] += 1;
    for (int i = 0; i < n; i++) // want: no dependence
        for (int j = 0; j < n + 2; j++)
            a[i * (n + 2) + j] += 1;
}

void three_deep(float *a, int depth, int height, int width)
{
    for (int z = 0; z < depth; z++) // want: no dependence
        for (int y = 0; y < height; y++) // want: no dependence
            for (int x = 0; x < width; x++)
                for (int c = 0; c < 4; c++)
                    a[((z * height + y) * width + x) * 4 + c] *= 2;
}

void triangles(int n, float a[n][n])
{
    for (int i = 0; i < n; i++) // want: no dependence
        for (int j = 0; j < i; j++) // want: loop trip_count=i ; no dependence
            a[i][j] = a[j][i];
    for (int i = 0; i < n; i++) // want: dependence kind=RAW certainty=proven
        for (int j = i + 1; j < n; j++) // want: loop trip_count="n - i - 1"
            a[j][i] = a[i][i - i / 2 - i % 2];
}

void whole_rows(char *restrict to, const char *restrict from, int height, unsigned width)
{
    for (int y = 0; y < height; y++) // want: no dependence
        memcpy(to + y * width, from + y * width, width); // want: access pattern=unit
}

void by_parameter(float *a, int n, int shift)
{
    for (int i = 0; i < n; i++) // want: dependence kind=RAW certainty=possible distance=null ; loop vectorizable=with-checks
        a[i + shift] = a[i];
    for (int i = 0; i < n; i++) // want: no dependence
        a[i + n] = a[i];
    for (int i = 0; i < n; i++) // want: dependence kind=RAW certainty=proven
        a[n - 1 - i] = a[i];
    for (int i = 0; i < n / 2; i++) // want: no dependence
        a[n - 1 - i] = a[i];
}

void counter_in_row_and_column(int n, float (*a)[n])
{
    for (int i = 1; i < n; i += 2) // want: no dependence
        a[i + i][i - 1] = a[n - 1 - i][i];
}

struct history { double past[13]; int order; };

void a_member_beside_an_array(struct history *h)
{
    for (int i = 0; i < h->order; i++) // want: loop trip_count=h->order vectorizable=yes
        h->past[i] = 0;
}
