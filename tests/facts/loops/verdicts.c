// What stands in the way of vectors, and what does not.
#include <math.h>
#include <stdio.h>

float unseen(float);
static float twice(const float *x, int i) { return 2 * x[i]; } // want: access via='["twice"]' pattern=unit
static int deep(int n) { return n ? deep(n - 1) + 1 : 0; }

void directions(float *restrict a, float *restrict b, int n)
{
    for (int i = 0; i < n; i++) // want: loop vectorizable=yes max_safe_length=null assumes=[] ; dependence kind=RAW distance=1
        a[i + 1] = i, b[i] = a[i];
    for (int i = 0; i < n; i++) { // want: loop vectorizable=yes assumes='["the statements run in the order of lines 15, 14"]'
        b[i] = a[i];
        a[i + 1] = i;
    }
    for (int i = 0; i < n; i++) { // want: loop vectorizable=no
        b[i] = a[i];
        a[i + 1] = b[i];
    }
    for (int i = 0; i < n; i++) // want: loop vectorizable=yes max_safe_length=3 cost.vector_length=2
        a[i + 3] = a[i];
}

void indirect(float *restrict a, const float *restrict b, const int *restrict at, int n)
{
    for (int i = 0; i < n; i++) // want: loop vectorizable=yes ; dependence kind=WAW certainty=possible
        a[at[i]] = b[i];
    for (int i = 0; i < n; i++) // want: loop vectorizable=unknown ; no dependence certainty=proven
        a[at[i]] += b[i];
}

void calls(float *restrict a, const float *restrict b, int n)
{
    for (int i = 0; i < n; i++) // want: loop vectorizable=yes ; no loop assumes=[] ; no dependence
        a[i] = sinf(b[i]);
    for (int i = 0; i < n; i++) // want: loop vectorizable=yes assumes=[]
        a[i] = fabsf(twice(b, i));
    for (int i = 0; i < n; i++) // want: loop vectorizable=unknown ; dependence variable=null certainty=possible
        a[i] = unseen(b[i]);
    for (int i = 0; i < n; i++) // want: loop vectorizable=unknown
        a[i] = deep(i);
    for (int i = 0; i < n; i++) // want: loop vectorizable=unknown ; dependence variable=null
        printf("%f", a[i]);
    for (int i = 0; i < n; i++) // want: loop vectorizable=unknown ; dependence variable=null
        __asm__("" : : : "memory");
}

void port(volatile int *data, int *restrict out, int n)
{
    for (int i = 0; i < n; i++) // want: loop vectorizable=no
        out[i] = *data;
}

void scratch_outside(float *restrict out, const float *restrict x, int n)
{
    float pair[2];
    for (int i = 0; i < n; i++) { // want: loop vectorizable=yes ; dependence kind=WAW variable=pair
        pair[0] = x[i], pair[1] = -x[i];
        out[i] = pair[0] * pair[1];
    }
}

void nested(float *a, int n)
{
    for (int i = 0; i < n; i++) // want: loop vectorizable=null cost=null depth=1
        for (int j = 0; j < n; j++) // want: loop depth=2 site=nested.2
            a[j] = i;
}
