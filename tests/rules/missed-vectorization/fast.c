// flags: -- -Ofast -fveclib=libmvec
#include <math.h>

void all_of_them(float *restrict a, int n, float slope) {
    for (int i = 0; i < n; i++)
        a[i] = a[i] > 0 ? sqrtf(a[i]) : slope * expf(fmaxf(a[i], -9));
}
