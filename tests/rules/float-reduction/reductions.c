#include <math.h>

float sum(const float *x, int n) {
    float total = 0;
    for (int i = 0; i < n; i++)
        total += x[i]; // want: note float-reduction "`total`" "#pragma omp simd reduction(+ : total)"
    return total;
}

double two_totals(const double *x, int n) {
    double first = 0, second = 0;
    for (int i = 0; i < n; i++) {
        first += x[i]; // want: float-reduction "reduction(+ : first, second)"
        second += x[i] * x[i];
    }
    return second - first * first;
}

void in_memory(float *restrict out, const float *x, int n) {
    for (int i = 0; i < n; i++)
        out[0] += x[i]; // want: float-reduction "sum in locals"
}

float with_permission(const float *x, int n) {
    float total = 0;
    #pragma omp simd reduction(+ : total)
    for (int i = 0; i < n; i++)
        total += x[i];
    return total;
}

int integers(const int *x, int n) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += x[i];
    return total;
}

float three_terms(const float *x) {
    float total = 0;
    for (int i = 0; i < 3; i++)
        total += x[i];
    return total;
}

float the_total_is_read(float *restrict out, const float *x, int n) {
    float total = 0;
    for (int i = 0; i < n; i++)
        out[i] = total += x[i];
    return total;
}

float measure(float);

float a_call_blocks_it_too(const float *x, int n) {
    float total = 0;
    for (int i = 0; i < n; i++)
        total += measure(x[i]);
    return total;
}

float with_a_maths_function(const float *x, int n) {
    float total = 0;
    for (int i = 0; i < n; i++)
        total += expf(x[i]); // want: float-reduction "need `-fno-math-errno` too"
    return total;
}

int the_place_is_kept_too(const float *x, int n) {
    float best = 0;
    int at = 0;
    for (int i = 0; i < n; i++)
        if (x[i] > best)
            best = x[i], at = i;
    return at;
}

struct phase { int index; float soft; };

void wraps(struct phase *phase, int size) {
    while (phase->index < 0) {
        phase->index += 4;
        phase->soft += size;
    }
}

__int128 wide_integer(const long *v, int n) {
    __int128 sum = 0;
    for (int i = 0; i < n; i++)
        sum += v[i];
    return sum;
}

_BitInt(96) bit_precise_integer(const long *v, int n) {
    _BitInt(96) sum = 0;
    for (int i = 0; i < n; i++)
        sum += v[i];
    return sum;
}
