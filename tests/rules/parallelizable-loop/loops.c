#include <math.h>
#include <stdio.h>
#define ARRAYS int n, float *restrict a, const float *restrict b

void temporaries(ARRAYS) {
    int i, j;
    float s;
    for (i = 0; i < n; i++) { // want: note parallelizable-loop "`#pragma omp parallel for private(j, s)`"
        s = 0;
        for (j = 0; j < n; j++) s += b[i * n + j];
        a[i] = s;
    }
}

float sum(ARRAYS) {
    float s = 0;
    for (int i = 0; i < n; i++) // want: parallelizable-loop "reduction(+ : s) if (n > 10000)" "may be reordered"
        s += sinf(b[i]);
    return s;
}

void triangle(int n, float a[n][n]) {
    for (int i = 0; i < n; i++) // want: parallelizable-loop "schedule(dynamic, 16)"
        for (int j = 0; j < i; j++) a[i][j] *= 2;
}

void inside_the_time_loop(ARRAYS, int steps) {
    for (int t = 0; t < steps; t++)
        for (int i = 0; i < n; i++) a[i] += b[i]; // want: parallelizable-loop
}

void may_overlap(int n, float *a, float *b) {
    for (int i = 0; i < n; i++) a[i] = sinf(b[i]); // want: parallelizable-loop "`a` and `b` do not overlap"
}

void too_small(ARRAYS) {
    for (int i = 0; i < 200; i++) a[i] = b[i];
}

void carried(ARRAYS) {
    for (int i = 1; i < n; i++) a[i] = a[i - 1] + b[i];
}

float last_value(ARRAYS) {
    float t = 0;
    for (int i = 0; i < n; i++) a[i] = t = b[i];
    return t;
}

void prints(ARRAYS) {
    for (int i = 0; i < n; i++) printf("%g", b[i]);
}

void has_threads(ARRAYS) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[i * n + j] = b[j];
}
