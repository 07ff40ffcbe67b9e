// Narrow values wrap unless their range fits, and so may unsigned values in a test. Division truncates.
#include <stddef.h>
#include <stdint.h>

void byte_counter(int *a, int n)
{
    for (uint8_t i = 0; i < 200; i++) // want: loop trip_count=200 ; no dependence
        a[i] = 0; // want: access pattern=unit
    uint8_t at = 0;
    for (int i = 0; i < 100; i++) // want: no dependence
        a[at++] += 1; // want: access pattern=unit
    at = 0;
    for (int i = 0; i < n; i++) // want: dependence kind=RAW certainty=proven distance=256 ; loop max_safe_length=256
        a[at++] += 1; // want: access pattern=irregular usual_stride=1
}

void short_counter(float *a, short n)
{
    for (short i = 0; i < n; i++) // want: loop trip_count=n vectorizable=yes
        a[i] = 0; // want: access pattern=unit
}

void down_past_zero(float *a, size_t n)
{
    for (size_t i = n - 1; i < n; i--) // want: loop trip_count=n ; no dependence
        a[i] += 1; // want: access pattern=unit stride=-1
    for (size_t i = n; i-- > 0;) // want: loop trip_count=n vectorizable=yes
        a[i] += 1;
    for (size_t i = n - 1; i != (size_t)-1; i--) // want: loop trip_count=n
        a[i] += 1;
}

void wraps_in_a_test(float *a, unsigned n)
{
    for (unsigned i = 0; i < n; i++) // want: no dependence
        if (i - 1 >= n)
            a[0] += 1;
    for (unsigned i = 0; i < n; i++) // want: dependence kind=RAW certainty=proven
        if (i - 1 >= n)
            a[1] = 0;
        else
            a[i + 5] = a[1];
}

void truncates(float *a)
{
    for (int i = -1; i < 1; i++) // want: dependence kind=WAW certainty=proven distance=1
        a[i / 2 + 4] = i;
    for (int i = -1; i < 1; i++) // want: no dependence
        a[(i >> 1) + 4] = i;
    for (int i = -2; i < 2; i++) // want: no dependence
        a[i % 3 + 4] = i;
}

void edges(float *restrict a, const float *restrict b, int n, unsigned mask)
{
    for (int i = 0; i < n; i++) {
        a[i] = b[i ? i - 1 : 0]; // want: access variable=b pattern=irregular usual_stride=1
        a[i] += b[(i + 1) % n]; // want: access variable=b pattern=irregular usual_stride=1
        a[i] += b[i & mask]; // want: access variable=b pattern=irregular usual_stride=1
        a[i] += b[i * i]; // want: access variable=b pattern=irregular stride=null
        a[i] += b[i / n * n + i % n]; // want: access variable=b pattern=unit
    }
}

void hashed(unsigned *table, unsigned n)
{
    for (unsigned i = 0; i < n; i++) // want: dependence kind=RAW certainty=possible
        table[i * 2654435761u >> 20]++;
}
