#include <stdint.h>

struct body { double mass; };

void gathers(float *restrict out, const float *restrict table, const float *restrict x, int n)
{
    for (int i = 0; i < n; i++) {
        int k = (int)x[i];
        out[i] = table[k] + table[k + 1];
    }
}

void scatters(int *restrict count, const int *restrict bin, int n)
{
    for (int i = 0; i < n; i++)
        count[bin[i]]++;
}

void through_pointers(struct body **bodies, int n)
{
    for (int i = 0; i < n; i++)
        bodies[i]->mass = 0;
}

void down_a_column(float **rows, int n, int column)
{
    for (int i = 0; i < n; i++)
        rows[i][column] = 0; // want: irregular-access "another row"
}

void formulas(float *restrict out, const float *restrict in, int n, int hop)
{
    for (int i = 0; i < n; i++)
        out[i] = in[i * hop % n];
    for (int i = 0, k = 0; i < n; k += ++i)
        out[i] = in[k];
}

void small_tables(uint8_t *restrict out, const uint8_t *restrict in, const uint8_t *restrict table, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = table[in[i]];
}

void edges(float *restrict out, const float *restrict in, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[i ? i - 1 : 0] + in[(i + 1) % n] + in[i / 2];
}

void hashes(uint32_t *restrict table, const uint32_t *restrict key, uint32_t n, int shift)
{
    for (uint32_t i = 0; i < n; i++)
        table[key[i] * 2654435761u >> shift] = i;
}

int packs(float *restrict out, const float *restrict in, int n)
{
    int k = 0;
    for (int i = 0; i < n; i++)
        if (in[i] > 0)
            out[k++] = in[i];
    return k;
}

struct run { int start, end; };
void runs(struct run *restrict run, const int *restrict in, int n)
{
    for (int i = 1; i < n; i++) {
        if (in[i] != in[i - 1])
            (++run)->start = i;
        run->end = i;
    }
}

void resamples(float *restrict out, const float *restrict in, int n, int from, float ratio)
{
    for (int i = 0; i < n; i++)
        out[i] = in[(int)(i * ratio + 0.5f)];
    for (int i = 0; i < n; i++)
        out[i] = in[i * from / n];
}

struct pixel { uint16_t red, green, blue; };
void lookups(int *restrict out, const int *restrict table, const uint32_t *in, const struct pixel *p, int n, int mask)
{
    for (int i = 0; i < n; i++)
        out[i] = table[in[i] >> 24];
    for (int i = 0; i < n; i++)
        out[i] = table[in[i] & mask];
    for (int i = 0; i < n; i++)
        out[i] = table[p[i].red];
    for (int i = 0; i < n; i++)
        out[i] = table[in[i] >> 4];
}

struct job { int done, tries[4]; };
void objects(struct job **jobs, struct pixel **rows, int n, int x)
{
    for (int i = 0; i < n; i++)
        jobs[i]->done = jobs[i]->tries[x];
    for (int i = 0; i < n; i++)
        rows[i][x].red = 0; // want: irregular-access "another row"
}

struct line { float values[16]; };
void whole_lines(struct line *restrict out, const struct line *restrict in, const int *restrict at, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[at[i]];
}

void packed_subscripts(float *restrict out, const float *restrict in, int row, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[row << 8 | i];
}

float down_two_columns(float **a, float **b, int n, int column)
{
    float sum = 0;
    for (int i = 0; i < n; i++) {
        sum += a[i][column]; // want: irregular-access "another row"
        sum += b[i][column];
    }
    return sum;
}

void one_small_table_after_another(int *restrict out, const int (*restrict cost)[4], const uint8_t *restrict state, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = cost[i][state[i]];
}

struct storage { float *data; };
struct vector { void *content; };

void collects_pointers(float **data, struct vector *const *vectors, int n)
{
    for (int i = 0; i < n; i++)
        data[i] = ((struct storage *)vectors[i]->content)->data;
}

void one_finding_a_loop(float *restrict out, const float *restrict in, const int *restrict at, int n)
{
    for (int i = 0; i < n; i += 2) {
        out[i] = in[at[i]];
        out[i + 1] = in[at[i + 1]];
    }
}

// The gathers above are the nature of their algorithms. These are made again and again, and one copy would serve.
void repeated(float *restrict out, const float *in, const int *at, int takes, int n, int hop)
{
    for (int t = 0; t < takes; t++)
        for (int i = 0; i < n; i++)
            out[t * n + i] = in[at[i]]; // want: note irregular-access "a gather by `at[i]`" "repeats" "estimated gain"
    for (int t = 0; t < takes; t++)
        for (int i = 0; i < n; i++)
            out[t * n + i] = in[i * hop % n]; // want: irregular-access "a different amount"
}

void update(float *);
void not_the_same_loads(float *restrict out, float *in, const int *at, int takes, int n)
{
    for (int t = 0; t < takes; t++)
        for (int i = 0; i < n; i++)
            out[i] += in[at[t * n + i]];
    for (int t = 0; t < takes; t++) {
        for (int i = 0; i < n; i++)
            out[i] += in[at[i]];
        in[t] = out[0];
    }
    for (int t = 0; t < takes; t++) {
        for (int i = 0; i < n; i++)
            out[i] += in[at[i]];
        update(in);
    }
}

void repeated_and_near(int *restrict out, const int *table, const uint32_t *in, int takes, uint32_t n, int mask)
{
    for (int t = 0; t < takes; t++)
        for (uint32_t i = 0; i < n; i++)
            out[i] += table[in[i] >> 24] + table[in[i] & mask] + table[i / 2] + table[in[i] * 2654435761u >> t];
}
