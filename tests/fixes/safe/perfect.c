#include <stddef.h>

#define IDX(x, y) ((y) * w + (x))
#define N 512
#define SCALE(v) ((v) * 0.5f)
static float u[N][N][N], v[N][N][N], grid[N][N];

struct image { int w, h; float *pixels; };

static inline size_t at(size_t x, size_t y, size_t w) { return y * w + x; }

void counters_outside(int n, double a[n][n])
{
    int i, j;
    for (j = 0; j < n; j++)
        for (i = 0; i < n; i++)
            a[i][j] *= 2;
}

void stencil(void)
{
    for (int x = 1; x < N - 1; x++)
        for (int y = 1; y < N - 1; y++)
            for (int z = 1; z < N - 1; z++)
                v[z][y][x] = u[z - 1][y][x] + u[z][y + 1][x] + u[z][y][x - 1];
}

void four_deep(size_t n, size_t c, size_t h, size_t w, float *restrict out, const float *restrict in)
{
    for (size_t x = 0; x < w; x++)
        for (size_t y = 0; y < h; y++)
            for (size_t k = 0; k < c; k++)
                for (size_t b = 0; b < n; b++)
                    out[((b * c + k) * h + y) * w + x] = 2 * in[((b * c + k) * h + y) * w + x];
}

void flat_stencil(size_t n, double *restrict out, const double *restrict in)
{
    for (size_t k = 1; k < n - 1; k++)
        for (size_t j = 1; j < n - 1; j++)
            for (size_t i = 1; i < n - 1; i++) {
                size_t p = (i * n + j) * n + k;
                out[p] = in[p - 1] + in[p + n] + in[p - n * n];
            }
}

void product(int n, float *restrict c, const float *a, const float *b)
{
    for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
            for (int i = 0; i < n; i++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void countdown(size_t w, size_t h, float *g)
{
    for (size_t x = w; x-- > 0;)
        for (size_t y = h; y > 0; y--)
            g[IDX(x, y - 1)] = SCALE(g[IDX(x, y - 1)]);
}

void steps(void)
{
    for (int x = 0; x < N; x += 2)
        for (int y = N - 1; y >= 3; y -= 3)
            grid[y][x] += grid[y - 3][x];
}

void bounds_in_a_struct(struct image *im)
{
    for (int x = 0; x < im->w; x++)
        for (int y = 0; y < im->h; y++)
            im->pixels[y * im->w + x] = 0;
}

void through_a_helper(size_t w, size_t h, float *g)
{
    for (size_t x = 0; x != w; ++x)
        for (size_t y = 0; y != h; ++y) {
            if (g[at(x, y, w)] > 0)
                continue;
            g[at(x, y, w)] = 0;
        }
}

void channels(int w, int h, unsigned char *rgb)
{
    for (int x = 0; x < w; x++)
        for (int y = 0; y < h; y++)
            for (int c = 0; c < 3; c++)
                rgb[(y * w + x) * 3 + c] >>= 1;
}

long whole_totals(int n, const int a[n][n])
{
    long sum = 0, count = 0;
    int most = 0;
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) {
            sum += a[i][j];
            count++;
            if (a[i][j] > most)
                most = a[i][j];
        }
    return sum / count + most;
}

void rows_only_read(int n, double *restrict sum, double *const *rows)
{
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            sum[j] += rows[i][j];
}

void under_a_time_loop(int rounds)
{
    for (int t = 0; t < rounds; t++)
        for (int x = 1; x < N; x++)
            for (int y = 1; y < N; y++)
                grid[y][x] += grid[y - 1][x];
    for (int t = 0; t < rounds; t++)
        for (int x = 0; x < N; x++)
            for (int y = 0; y < N; y++)
                grid[y][x] *= 2;
}

int counters_read_after_constant_bounds(void)
{
    int x, y;
    for (x = 0; x < N; x++)
        for (y = 0; y < N; y++)
            grid[y][x] = 1;
    return x + y;
}

float read_after_a_guard(int w, int h, float *g)
{
    int x, y;
    float last;
    if (w <= 0 || h <= 0)
        return 0;
    for (x = 0; x < w; x++)
        for (y = 0; y < h; y++) {
            last = g[IDX(x, y)];
            g[IDX(x, y)] = last * last;
        }
    return last + x * y;
}

void row_sums_of_a_large_matrix(double *restrict y, const double a[5000][5000])
{
    for (int j = 0; j < 5000; j++)
        for (int i = 0; i < 5000; i++)
            y[i] += a[i][j];
}

void five_deep(int n, float a[n][n][n][n][n])
{
    for (int p = 0; p < n; p++)
        for (int q = 0; q < n; q++)
            for (int r = 0; r < n; r++)
                for (int s = 0; s < n; s++)
                    for (int t = 0; t < n; t++)
                        a[t][s][r][q][p] *= 2;
}
