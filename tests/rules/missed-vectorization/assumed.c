#include <math.h>

void roots(float *restrict a, const float *restrict b, int w, int h) {
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) // want: warning missed-vectorization "gcc and clang" "with `-fno-math-errno`;" "assumed flags: `-O3`"
            a[y * w + x] = sqrtf(b[y * w + x]);
}

void lengths(float *restrict a, const float *restrict x, const float *restrict y, int n) {
    for (int i = 0; i < n; i++) // want: note missed-vectorization "but gcc leaves"
        a[i] = sqrtf(x[i] * x[i] + y[i] * y[i]);
}

void logistic(float *restrict a, int n) {
    for (int i = 0; i < n; i++) // want: note missed-vectorization "`-ffast-math` under gcc" "`-fno-math-errno -fveclib=libmvec` under clang"
        a[i] = 1 / (1 + expf(-a[i]));
}

void leaky(float *restrict a, int n, float slope) {
    for (int i = 0; i < n; i++) // want: note missed-vectorization "`-fno-trapping-math`"
        a[i] = a[i] > 0 ? a[i] : slope * a[i];
}

void rectified(float *restrict a, int n) {
    for (int i = 0; i < n; i++) // want: note missed-vectorization "`a > b ? a : b`"
        a[i] = fmaxf(a[i], 0);
}

void vectorized(float *restrict a, int n) {
    for (int i = 0; i < n; i++)
        a[i] = a[i] > 0 ? a[i] : 0;
}

// No flag helps these.
void serial(float *restrict a, int *restrict k, int n, int d) {
    for (int i = 1; i < n; i++)
        a[i] = sqrtf(a[i - 1]);
    for (int i = 0; i < n; i++)
        a[i] = sqrtf(a[i]) + fmodf(a[i], 3);
    for (int i = 0; i < n; i++)
        a[i] = sqrtf(a[i]) * powf(2, d);
}
