#include <omp.h>

void more_than_bins(const unsigned char *pixel, int *bin) {
#pragma omp parallel for
    for (int i = 0; i < 1000; i++)
        bin[pixel[i]]++; // want: error unsafe-parallel-loop 256
}

void shown_to_repeat(const int *key, const float *x, int n, int *count, float *a, float *b, float *c) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        count[key[i]]++;                     // want: warning unsafe-parallel-loop count
        a[(int)(x[i] * 10)] += x[i];         // want: warning unsafe-parallel-loop rounding
        b[key[i] > 9 ? 9 : key[i]] += x[i];  // want: warning unsafe-parallel-loop clamp
        c[key[i]] += x[i];                   // want: note unsafe-parallel-loop never
    }
}

void kept_apart(const int *key, const int *start, int n, int *own, int *rows, int *seen, int *all, float *v, int *to) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        own[omp_get_thread_num() * 64 + key[i]]++;
        rows[i * 64 + key[i]]++;
        seen[key[i] & 63] = 1;
        to[key[i]] = i;
#pragma omp atomic
        all[key[i]]++;
        for (int j = start[i]; j < start[i + 1]; j++)
            v[j] *= 2;
    }
}

void vouched_for(const int *key, int n, float *v) {
#pragma omp simd
    for (int i = 0; i < n; i++)
        v[key[i]] *= 2;
}

void under_tests(const float *x, int n, int *last, int *any, float *y) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        if (x[i] > 0)
            *last = i; // want: warning unsafe-parallel-loop both
        if (x[i] < 0 && !*any)
            *any = 1;
        if (x[i] > 1)
            y[i + 1] = y[i]; // want: warning unsafe-parallel-loop
    }
}

void owners(const int *owner, int n, int m, int *out) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            if (owner[j] == i)
                out[j] = i;
}

void footprints(const float *from, const float *to, int n, int *cover) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int b = (int)from[i]; b <= (int)to[i]; b++)
            cover[b]++; // want: warning unsafe-parallel-loop rounding
}

void into_buckets(const int *bucket, const int *end, const int *rank, int n, int *out) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        out[(bucket[i] ? end[bucket[i] - 1] : 0) + rank[i]] = i;
}

void ragged_rows(const int *length, int n, int *rows) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int k = 0; k < length[i]; k++)
            rows[i * n + k] = i;
}
