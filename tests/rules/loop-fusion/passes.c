#include <math.h>
#include <stdio.h>
#define ARRAYS int n, float *restrict a, float *restrict b

void three_passes(ARRAYS) {
    for (int i = 0; i < n; i++) a[i] += b[i];
    for (int j = 0; j <= n - 1; j++) b[j] -= a[j]; // want: warning loop-fusion "3 loops" "`a` and `b`" "gain"
    for (int i = 0; i < n; i++) a[i] -= 1;
}

void may_overlap(int n, float *a, float *b) {
    for (int i = 0; i < n; i++) a[i] += 1;
    for (int i = 0; i < n; i++) a[i] += b[i]; // want: loop-fusion "legal if `a` and `b` do not overlap"
}

void pitched(int w, int h, int pitch, float *a) {
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) a[y * pitch + x] += 1;
    for (int y = 0; y < h; y++) // want: loop-fusion "the rows of `a` do not overlap"
        for (int x = 0; x < w; x++) a[y * pitch + x] /= 2;
}

float two_sums_of_a_small_array(const float *a) {
    float s = 0, q = 0;
    for (int i = 0; i < 500; i++) s += a[i];
    for (int i = 0; i < 500; i++) q += a[i] * a[i]; // want: loop-fusion
    return q - s * s;
}

void reads_ahead(ARRAYS) {
    for (int i = 0; i < n; i++) a[i] += 1;
    for (int i = 0; i < n; i++) b[i] = a[i + 1];
}

void would_wait_for_two_stores(ARRAYS) {
    for (int i = 1; i < n; i++) a[i] += 1;
    for (int i = 1; i < n; i++) b[i] = a[i - 1];
}

void needs_the_sum(ARRAYS) {
    float s = 0;
    for (int i = 0; i < n; i++) s += a[i];
    for (int i = 0; i < n; i++) a[i] /= s;
}

void other_data(ARRAYS) {
    for (int i = 0; i < n; i++) a[i] += 1;
    for (int i = 0; i < n; i++) b[i] += 1;
}

void in_the_cache(ARRAYS) {
    for (int i = 0; i < 500; i++) a[i] += 1;
    for (int i = 0; i < 500; i++) a[i] += b[i];
}

void one_is_scalar(ARRAYS) {
    for (int i = 0; i < n; i++) a[i] /= b[i];
    for (int i = 0; i < n; i++) a[i] = expf(a[i]);
}

void output_between(ARRAYS) {
    for (int i = 0; i < n; i++) a[i] += 1;
    printf("%g", a[0]);
    for (int i = 0; i < n; i++) a[i] += b[i];
}
