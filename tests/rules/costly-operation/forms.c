#include <math.h>

void cubes(float *restrict a, const float *restrict b, int n) {
    for (int i = 0; i < n; i++)
        a[i] = powf(b[i], 3); // want: warning costly-operation "`b[i] * b[i] * b[i]`" "can vectorize"
}

void cubes_of_integers(double *restrict a, const int *restrict k, int n) {
    for (int i = 0; i < n; i++)
        a[i] = 1 / pow(k[i] + 1, 3); // want: costly-operation "`(double)(k[i] + 1) * (k[i] + 1) * (k[i] + 1)`"
}

void gravity(double *restrict pull, const double *restrict r2, int n) {
    for (int i = 0; i < n; i++)
        pull[i] = pow(r2[i], -1.5); // want: costly-operation "`1 / (r2[i] * sqrt(r2[i]))`"
}

double alternating(const double *term, int n) {
    double sum = 0;
    for (int k = 0; k < n; k++)
        sum += pow(-1, k) * term[k]; // want: costly-operation "`k & 1 ? -1.0 : 1.0`"
    return sum;
}

void octaves(double *restrict a, const double *restrict b, int n) {
    for (int i = 0; i < n; i++)
        a[i] = pow(2, b[i]); // want: costly-operation "`exp2(b[i])`"
}

void phases(float *restrict a, const float *restrict b, int n, float period) {
    for (int i = 0; i < n; i++)
        a[i] = fmodf(b[i], period); // want: costly-operation "truncf"
}

int delay(float *restrict ring, int size, int at, float *restrict signal, int n) {
    for (int i = 0; i < n; i++) {
        signal[i] += ring[at];
        at = (at + 1) % size; // want: warning costly-operation "wait for a division"
    }
    return at;
}

void quantize(int *restrict level, const short *restrict sample, int n, int step) {
    for (int i = 0; i < n; i++)
        level[i] = sample[i] / step; // want: costly-operation "`(int)((double)sample[i] / step)`"
}

// Compilers reduce these.
void reduced(float *restrict a, const float *restrict b, int *restrict k, int n) {
    for (int i = 0; i < n; i++)
        a[i] = powf(b[i], 2) + powf(b[i], -1);
    for (int i = 0; i < n; i++)
        k[i] = k[i] / 7 + k[i] % 10;
}

// The exponent is constant in this call only.
static float raised(float x, float exponent) { return powf(x, exponent); }

void through_a_helper(float *restrict a, const float *restrict b, int n) {
    for (int i = 0; i < n; i++)
        a[i] = raised(b[i], 3);
}

// Other calls rule the time.
void outweighed(double *restrict a, const double *restrict b, int *restrict k, int n, int d) {
    for (int i = 0; i < n; i++)
        a[i] = tanh(b[i]) + atan2(b[i], 2) + sin(b[i]) + hypot(b[i], 1) + k[i] / d;
}
