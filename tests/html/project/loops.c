#include "helper.h"

void brighten(float *image, int width, int height) {
    for (int x = 0; x < width; x++)
        /* 😀 é */ for (int y = 0; y < height; y++)
            image[y * width + x] += 1;
}

void fade(float *restrict a, const float *restrict b, int n) {
    for (int i = 0; i < n; i++)
        a[i] = fourth(b, i);
}

void echo(float *restrict wet, float *restrict tail, int n) {
#pragma omp parallel for
    for (int i = 2; i < n; i++) {
		/* 😀 */ wet[i] = tail[i - 2];

		wet[i] *= 2;
		tail[i] = wet[i];
    }
}

void relay(float *a, int n) {
    for (int i = 1; i < n; i++)
        a[i] = before(a, i) * 2;
}

void wide(float *a_rather_long_name_for_an_array_of_samples, float *restrict b, int n) {
    for (int i = 1; i < n; i++)
        a_rather_long_name_for_an_array_of_samples[i] = b[i] * b[i] + b[i] * 3 + b[i] * 5 + a_rather_long_name_for_an_array_of_samples[i - 1];
}

void ahead(float *a, int n) {
    for (int i = 0; i < n; i++)
        a[i] = a[i + 1];
}

#define TWICE(a, n) for (int i = 0; i < n; i++) a[i] = 0; for (int j = 0; j < n; j += 2) a[j] = 1;
void twice(float *a, int n) { TWICE(a, n) }

int count(void) {
    int total = 0;
#pragma omp parallel
    total++;
    return total;
}

void broken(float *a) { for (int i = 0; i < 9; i++) for (int j = 0; j < 9; j++) a[i] = 0 +; }
