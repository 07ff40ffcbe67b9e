// A slice of scratch memory for each thread, whose length is known only at run time.
#include <omp.h>
struct palette { int count; float level[6]; float many[40]; };
struct open { int count; float level[]; };

static void distances(float *to, const float *level, int count, float x) {
    for (int k = 0; k < count; k++)
        to[k] = x - level[k]; // want: warning false-sharing "at most 24 bytes" "local array"
}

struct few { int count; float level[6]; };
void through_a_callee(float *v, int n, const struct few *p, float *scratch) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float *mine = scratch + p->count * omp_get_thread_num();
        distances(mine, p->level, p->count, v[i]);
        v[i] = mine[0];
    }
}

void by_subscripts(float *v, int n, const struct palette *p, const struct open *q, float *scratch, int count) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int k = 0; k < count; k++)
            scratch[count * omp_get_thread_num() + k] += v[i] - p->level[k]; // want: false-sharing "at most 24 bytes"
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int k = 0; k < count; k++)
            scratch[count * omp_get_thread_num() + k] += v[i] - p->many[k];
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int k = 0; k < count; k++)
            scratch[count * omp_get_thread_num() + k] += v[i] - q->level[k];
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int k = 0; k < count; k++)
            scratch[16 * omp_get_thread_num() + k] += v[i] - p->level[k];
}
