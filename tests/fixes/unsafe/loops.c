struct list { int length; };

float sum(const float *x, int n)
{
    float total = 0;
    for (int i = 0; i < n; i++)
        total += x[i];
    return total;
}

float sum_under_a_test(const float *x, int n)
{
    float total = 0;
    if (n > 100) for (int i = 0; i < n; i++) total += x[i];
    return total;
}

void bound(int *restrict out, int *in, const struct list *list)
{
    for (int i = 0; i < list->length; i++)
        in[i] += out[i];
}

void bound_of_an_inner_loop(int rounds, int *shelf, const int *restrict more, const int *lines)
{
    while (rounds--)
        for (int k = 0; k < *lines; k++)
            shelf[k] += more[k];
}

void scale(float *out, const float *in, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[i] * 2;
}

void scale_arrays(int n, float out[n], float twice[], const float in[n])
{
    for (int i = 0; i < n; i++) {
        out[i] = in[i];
        twice[i] = in[i] * 2;
    }
}

void with_a_prototype(float *const out, const float *in, int n);

void with_a_prototype(float *const out, const float *in, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[i] * 2;
}

void two_bounds(int *shelf, const int *restrict more, const int *lines)
{
    for (int k = 0; k < *lines; k++)
        shelf[k] += more[k];
    for (int k = 0; k < *lines; k++)
        shelf[k] *= more[k];
}

float dot_and_copy(float *copy, const float *x, int n)
{
    float total = 0;
    for (int i = 0; i < n; i++) {
        copy[i] = x[i];
        total += x[i] * x[i];
    }
    return total;
}

float with_a_temporary(const float *x, int n)
{
    float total = 0, d;
    for (int i = 0; i < n; i++) {
        d = x[i] - 1;
        total += d * d;
    }
    return total;
}

float where_no_pragma_fits(const float *x, int from, int n)
{
    float total = 0;
    int i;
    for (int k = 0; (k < n); k++)
        total += x[k];
    for (int k = 0; k < n; k++) {
#pragma omp critical
        total += x[k];
    }
    for (i = from; i < n; i++)
        total += x[i];
    return total / i;
}

struct bits { unsigned length : 12; };

void where_no_copy_fits(int *shelf, unsigned char *bytes, const int *lines, const struct bits *bits)
{
    int k;
    for (k = 0; k < bits->length - 1; k++)
        bytes[k] += 1;
    for (++lines, k = 0; k < *lines; k++)
        shelf[k] += 1;
#ifdef WITH_THREADS
#pragma omp parallel for
#endif
    for (k = 0; k < *lines; k++)
        shelf[k] += 1;
}

void accumulates_in_an_element(int n, float *restrict y, const float *a, const float *x)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            y[i] += a[i * n + j] * x[j];
}

void accumulates_in_a_short_loop(int n, const float *at, float (*restrict force)[3])
{
    int i, j, k;
    float d[3], r;
    for (i = 0; i < n; i++) {
        for (j = 0; j < n; j++) {
            r = 1;
            for (k = 0; k < 3; k++) {
                d[k] = at[3 * i + k] - at[3 * j + k];
                r += d[k] * d[k];
            }
            for (k = 0; k < 3; k++) {
                // toward the other body
                force[i][k] += d[k] / r;
            }
        }
    }
}

// One element has two spellings, so no local can stand for it.
void spells_an_element_twice(int n, float *restrict y, const float *a, int i)
{
    for (int j = 0; j < n; j++) {
        y[i + 1] += a[j];
        y[1 + i] += a[n + j];
    }
}
