#include <math.h>

void waves(float *restrict a, const float *restrict b, int n) {
    for (int i = 0; i < n; i++)
        a[i] = sin(b[i]) * 0.1; // want: note double-promotion "`0.1f` and `sinf`"
}

void polynomial(float *restrict a, const float *restrict b, int n) {
    for (int i = 0; i < n; i++)
        a[i] = ((0.1 * b[i] + 0.2) * b[i] + 0.3) * b[i] + 0.4; // want: note double-promotion
}

void narrowed(float *restrict a, const float *restrict b, int n) {
    for (int i = 0; i < n; i++)
        a[i] = fabs(b[i]) * 0.5;
    for (int i = 0; i < n; i++)
        a[i] = sqrt(b[i]);
}

double summed(const float *b, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += sin(b[i]) * 0.1;
    return sum;
}

float once(float x) { return sin(x) * 0.1; }
