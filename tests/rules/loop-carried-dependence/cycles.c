#include <stdint.h>

struct node { struct node *next; int value; };

void smooths(float *restrict out, const float *restrict in, int n)
{
    float level = 0;
    for (int i = 0; i < n; i++) {
        level = 0.9f * level + in[i]; // want: note loop-carried-dependence "`level` depends on its value in the previous iteration"
        out[i] = level;
    }
}

void can_be_split(float *restrict a, float *restrict b, const float *restrict c, int n)
{
    for (int i = 1; i < n; i++) {
        a[i] = c[i] * 2;
        b[i] = b[i - 1] + c[i]; // want: note loop-carried-dependence "1 iteration earlier" "split the loop: line 17"
    }
}

void own_first_element(float *a, int n)
{
    for (int i = 0; i < n; i++)
        a[i] /= a[0]; // want: loop-carried-dependence "copy `a[0]` to a local"
}

void sometimes(float *restrict a, const float *restrict c, int n)
{
    for (int i = 1; i < n; i++)
        if (c[i] > 0)
            a[i] = a[i - 1]; // want: note loop-carried-dependence "may read"
}

void three_obstacles(float *restrict a, float *restrict b, float *restrict c, int n)
{
    for (int i = 1; i < n; i++) {
        a[i] += a[i - 1];
        b[i] += b[i - 1];
        c[i] += c[i - 1];
    }
}

int serial_by_design(const struct node *p, int *restrict count, const uint8_t *restrict text, int n)
{
    int sum = 0;
    for (; p; p = p->next)
        sum += p->value;
    for (int i = 0; i < n; i++)
        count[text[i]]++;
    return sum;
}

void far_enough(float *a, int n)
{
    for (int i = 16; i < n; i++)
        a[i] += a[i - 16];
    for (int i = 1; i < 4; i++)
        a[i] += a[i - 1];
}

void bytes_of_a_local(uint32_t *restrict out, const uint8_t *restrict in, int n)
{
    uint32_t word;
    uint8_t *bytes = (uint8_t *)&word;
    for (int i = 0; i < n; i++) {
        bytes[0] = in[i], bytes[1] = 0, bytes[2] = 0, bytes[3] = in[i];
        out[i] = word;
    }
}

void two_cycles(double *restrict c, double *restrict d, const double *restrict a, int n)
{
    for (int i = 1; i < n; i++) {
        c[i] -= a[i] * c[i - 1]; // want: note loop-carried-dependence "no order of the statements"
        d[i] -= a[i] * d[i - 1];
    }
}

void no_split_around_a_cell(float *restrict out, const float *restrict in, float *restrict phase, int n)
{
    for (int i = 0; i < n; i++) {
        *phase = *phase * 0.5f + 1; // want: loop-carried-dependence "keep it in a local"
        out[i] = in[i] * *phase;
    }
}

static int predict(const int *left, int above) { return (*left + above) / 2; } // want: loop-carried-dependence

void a_function_predicts(int *restrict row, const int *restrict above, int n)
{
    for (int i = 1; i < n; i++)
        row[i] += predict(&row[i - 1], above[i]);
}

void a_state_chooses(int *restrict out, const int *restrict in, int n)
{
    int state = 1;
    for (int i = 0; i < n; i++) {
        if (state & 1)
            out[i] = in[i];
        state = state * 3 + 1;
    }
}

static void step(float *a, int i) { a[i] += a[i - 1]; } // want: loop-carried-dependence

void all_in_a_function(float *a, int n)
{
    for (int i = 1; i < n; i++)
        step(a, i);
}

static unsigned next(unsigned *seed) { return *seed = *seed * 69069 + 1; }

void a_function_keeps_a_state(unsigned *restrict out, unsigned *restrict seed, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = next(seed);
}

struct writer { uint64_t bits; int used; };

void drains(struct writer *restrict writer, uint16_t *restrict out)
{
    for (; writer->used > 0; writer->used -= 16) {
        out[writer->used / 16] = writer->bits;
        writer->bits >>= 16;
    }
}

void every_statement_takes_part(long *a, int n) {
    for (int j = 0; j < n - 1; j++)
        if (a[j] > a[j + 1]) { // want: loop-carried-dependence "no order"
            long larger = a[j];
            a[j] = a[j + 1];
            a[j + 1] = larger;
        }
}

void needs_the_old_and_the_new(float *restrict a, float *restrict b, int n) {
    for (int i = 1; i < n - 1; i++) {
        a[i] = a[i - 1] * 2; // want: loop-carried-dependence "no order"
        b[i] = a[i + 1] - a[i];
    }
}

double fmax(double, double);

int under_a_reduction_clause(const int *a, int n) {
    int most = 0;
#pragma omp parallel for reduction(max : most)
    for (int i = 0; i < n; i++)
        most = fmax(a[i], most);
    return most;
}

// Neither splitting nor a scan would cure these.
float sinf(float);

void fed_back(float *x, int n) {
    for (int i = 1; i < n; i++)
        x[i] += sinf(x[i - 1]);
}

void substituted(double *restrict x, const double *a, const double *b, const double *d, int n) {
    for (int i = 1; i < n; i++)
        x[i] = (b[i] - a[i] * x[i - 1]) / d[i];
}
