// In a long function, only the loops that do its work get notes.
#include <stdlib.h>
#define FOUR(step) step step step step
#define LONG FOUR(FOUR(FOUR(w = w * w + 1;)))

void is_short(int *mark, const int *at, int n) {
    for (int i = 0; i < n; i++)
        mark[at[i]] = 0; // want: irregular-access
}

void marks_and_computes(int *mark, float *y, const float *x, const int *at, float w, int n) {
    LONG
    for (int i = 0; i < n; i++)
        mark[at[i]] = 0;
    for (int i = 0; i < n; i++)
        y[i] = w * x[at[i]]; // want: irregular-access
}

void filters_in_fixed_point(int *y, const unsigned char *x, const short *k, const int *at, float w, int n) {
    LONG
    for (int i = 0; i < n; i++)
        y[i] = k[i] * x[at[i]]; // want: irregular-access
}

void has_a_deeper_nest(float *y, const float *x, const int *at, float w, int n) {
    LONG
    for (int i = 0; i < n; i++)
        y[i] = w * x[at[i]];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            y[j] += w * x[at[i * n + j]]; // want: irregular-access
}

void sets_up(float **out, const float *x, const int *at, float w, int n) {
    LONG
    FOUR(*++out = malloc(n * sizeof(float));)
    float *y = *out;
    for (int i = 0; i < n; i++)
        y[i] = w * x[at[i]];
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        y[i] += w * x[at[i]]; // want: irregular-access
}

struct storage { float *data; };
struct vector { void *content; };

void collects_pointers(float **data, struct vector *const *vectors, int n) {
    for (int i = 0; i < n; i++)
        data[i] = ((struct storage *)vectors[i]->content)->data;
}
