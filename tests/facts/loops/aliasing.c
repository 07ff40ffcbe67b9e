// Two pointers are apart by `restrict`, by being different objects, by a fresh allocation or by their types.
#include <stdlib.h>
#include <string.h>

float left[100], right[100];
struct vector { int n; double *values; char *flags; };

void plain(float *a, const float *b, int n)
{
    for (int i = 0; i < n; i++) // want: dependence certainty=if-aliased distance=null ; loop vectorizable=with-checks
        a[i] = b[i];
    for (int i = 0; i < 100; i++) // want: no dependence
        left[i] = right[99 - i];
    for (int i = 0; i < 100; i++) // want: loop vectorizable=with-checks
        a[i] = right[i];
}

void derived(float *restrict a, const float *b, int n)
{
    float *p = a + 1;
    for (int i = 0; i < n; i++) // want: dependence kind=RAW variable=a distance=1 ; no dependence certainty=if-aliased
        p[i] = a[i] + b[i]; // want: access variable=p
}

static void copy_one(float *restrict to, const float *restrict from) { *to = *from; }
void ends_with_its_scope(float *a, const float *b, int n)
{
    for (int i = 0; i < n; i++) // want: loop vectorizable=with-checks
        copy_one(a + i, b + i);
    float *restrict out = a;
    for (int i = 0; i < n; i++) // want: loop vectorizable=yes
        out[i] = b[i];
}

float *fresh(const float *b, int n)
{
    float *a = malloc(n * sizeof *a), local[64];
    for (int i = 0; i < n; i++) // want: no dependence
        a[i] = b[i];
    for (int i = 0; i < 64; i++) // want: no dependence
        local[i] = b[i] + a[i];
    a[0] = local[n];
    return a;
}

void by_type(struct vector *v, float *a, const int *b)
{
    for (int i = 0; i < v->n; i++) // want: loop trip_count="v->n" vectorizable=yes
        v->values[i] = 0; // want: access text="v->values[i]" pattern=unit variable=v
    for (int i = 0; i < v->n; i++) // want: loop vectorizable=with-checks
        v->flags[i] = 0; // want: access text="v->flags[i]" pattern=unit
    for (int i = 0; i < 100; i++) // want: no dependence
        a[i] = b[i];
    for (int i = 0; i < 100; i++) // want: loop vectorizable=with-checks
        memcpy(a + i, b + i, 4); // want: access mode=write variable=a pattern=unit
}

void rows(float **m, int height, int width)
{
    for (int y = 1; y < height; y++) // want: dependence kind=RAW certainty=proven distance=1
        for (int x = 0; x < width; x++) // want: loop vectorizable=with-checks ; no dependence certainty=proven
            m[y][x] = m[y - 1][x]; // want: access text="m[y][x]" pattern=unit ; access text="m[y]" pattern=uniform
    for (int y = 0; y < height; y++) // want: dependence certainty=if-aliased ; no dependence certainty=proven
        m[y][0] += 1; // want: access text="m[y][0]" pattern=gather
}

void swapped(float *a, float *b, int n, int steps)
{
    for (int t = 0; t < steps; t++) { // want: dependence kind=RAW certainty=possible
        for (int i = 1; i < n; i++) // want: loop vectorizable=with-checks
            b[i] = a[i - 1];
        float *held = a;
        a = b;
        b = held;
    }
}

void made_in_the_body(float *restrict out, int n)
{
    for (int i = 0; i < n; i++) { // want: no dependence ; loop vectorizable=yes
        float pair[2] = {i, 1};
        out[i] = pair[0] + pair[1];
    }
    for (int i = 0; i < n; i++) { // want: dependence kind=RAW variable=calls
        static int calls;
        calls = calls * 3 + 1;
        out[i] = calls;
    }
}
