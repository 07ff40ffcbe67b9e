#include <stdlib.h>
#include <string.h>

float table[100], grid[8][16], cube[4][4][4];
struct packet { int head[4]; int length; char tail[4]; };
union view { char first[2]; char all[8]; };
void use(void *);

void ends(int n)
{
    for (int i = 0; i <= 100; i++)
        table[i] = 0; // want: error out-of-bounds "which has 100 elements" "iteration `i = 100` writes `table[100]`"
    for (int i = 0; i < n; i++)
        table[i - 1] += 1; // want: error out-of-bounds "before the start" "`table[-1]`"
    for (int i = 100; i > 0; i--)
        table[i] = 0; // want: error out-of-bounds
    for (float *p = table; p <= table + 100; p++)
        *p = 0; // want: error out-of-bounds
    for (int i = 0; i < 100; i += 8)
        memset(table + i, 0, 32); // want: error out-of-bounds
    for (int i = 0; i <= 100; i++)
        if (i < 100 && i > 0)
            table[i] = table[i - 1];
}

void rows(void)
{
    for (int y = 0; y < 7; y++)
        for (int x = 0; x < 16; x++)
            grid[y][x + 1] = 0; // want: error out-of-bounds "the end of `grid[y]`"
    for (int i = 0; i < 128; i++)
        grid[0][i] = 0;
    for (int i = 0; i <= 128; i++)
        grid[0][i] = 0; // want: error out-of-bounds "128 elements"
    for (int z = 0; z < 4; z++)
        for (int i = 0; i < 16; i++)
            cube[z][0][i] = 0;
}

void members(struct packet *p, union view *v)
{
    for (int i = 0; i < 5; i++) {
        p->head[i] = 0; // want: error out-of-bounds "`p->head`"
        p->tail[i] = 0;
        p[1].tail[i] = 0; // want: error out-of-bounds
        v->first[i] = 0;
    }
    struct packet *longer = malloc(sizeof *longer + 4);
    for (int i = 0; i < 9; i++)
        longer->tail[i] = 0; // want: error out-of-bounds "28 bytes"
    use(longer);
}

void allocations(int n, int m)
{
    double *t = malloc(n * sizeof *t), *wide = calloc(n * m, sizeof *wide), *bytes = malloc(n), stack[n];
    if (!t)
        return;
    for (int i = 0; i < n; i++) {
        t[i + 1] = 0; // want: error out-of-bounds "`n = 4`"
        stack[n - i] = 0; // want: error out-of-bounds
        stack[n - 1 - i] = 0;
        bytes[i] = 0; // want: error out-of-bounds
        for (int j = 0; j <= m; j++)
            wide[i * m + j] = 0; // want: error out-of-bounds
    }
    use(t), use(wide), use(stack), use(bytes);
}

// Some value of the unknowns avoids each of these.
void trusted(int n, int m, int k, const int *data)
{
    double *t = malloc(n * sizeof *t);
    for (int i = 0; i < m; i++)
        t[i] = table[i] + table[i - k] + table[data[i]];
    for (int i = 0; i < n; i += 2)
        t[i + 1] = 0;
    for (int i = 0; i < 200; i++)
        if (i < n)
            table[i] = 0;
    for (int i = 0; i < 200 && data[i]; i++)
        table[i] = 0;
    for (unsigned i = 0; i < 100; i++)
        if (i - 1 < 99)
            table[i - 1] = 0;
    use(t);
}

void rows_of(long total, long width)
{
    long row[total / width];
    for (int i = 0; i < total / width; i++)
        row[total / width] = 0; // want: error out-of-bounds "`total = 1`"
}

void scratch(int room, int a, int b, int c, int d, int e)
{
    char *cache = malloc(room > 1 ? room - 1 : 0);
    for (int k = 0; k < 2; k++)
        memset(cache, 0, 2 * a * b * c * d * e);
}

int count_jobs(void);

void boxed(int x0, int x1, int y0, int y1)
{
    int *jobs = malloc((x1 - x0) * (y1 - y0) * sizeof *jobs), count = count_jobs();
    for (int k = 0; k < count; k++)
        jobs[k] = 0;
}

int omp_get_thread_num(void);
void fail(void);

void beyond_the_loop(int n, int threads, const int *data)
{
    int stack[8], top = 0, *sums = calloc(threads, sizeof *sums), *padded = malloc((n + 16) * sizeof *padded);
    for (int i = 0, state = data[0]; i < n; i++) {
        if (state == 2)
            state = stack[--top];
        else
            stack[top++ & 7] = state = data[i];
    }
    for (int i = 0; i < 1000000; i++)
        padded[i] = sums[omp_get_thread_num()];
    for (int i = 0; i < 200; i++) {
        if (i >= 100)
            fail();
        table[i] = 0;
    }
}

void top_bits(void)
{
    for (unsigned i = 0; i < 256; i++)
        table[(i << 28) >> 28] = 0;
    for (unsigned i = 0; i < 256; i++)
        table[(i << 4) >> 4] = 0; // want: error out-of-bounds
}

struct mixer { int channels; float gain[1][4]; int spare; };

void built_for_one_channel(struct mixer *m)
{
    for (int i = 0; i < 4; i++) {
        if (m->channels == 2)
            m->gain[1][i] = 0; // want: warning out-of-bounds "if the test `m->channels == 2` ever leads here"
        m->gain[1][i] = 1; // want: error out-of-bounds
    }
}
