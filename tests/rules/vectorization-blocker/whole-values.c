#include <complex.h>

typedef struct { float re, im; } Pair;
struct modem { int n; };

void complex_store(struct modem *m, float complex *out) {
    for (int i = 0; i < m->n; i++)
        out[i] = 0;
}

void struct_store(struct modem *m, Pair *out, Pair p) {
    for (int i = 0; i < m->n; i++)
        out[i] = p;
}

void complex_maths(float complex *restrict out, const float complex *in, int n) {
    for (int i = 0; i < n; i++)
        out[i] = cpowf(in[i], 2);
}
