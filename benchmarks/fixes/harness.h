/* Each program times one call of its kernel, and prints the seconds and a hash of the result. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline double *filled(size_t count)
{
    static unsigned seed = 1;
    double *values = malloc(count * sizeof *values);
    for (size_t at = 0; at < count; at++)
        values[at] = ((seed = seed * 1103515245u + 12345u) >> 16) / 65537.0;
    return values;
}

static inline int report(clock_t start, const double *result, size_t count)
{
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    const unsigned char *bytes = (const unsigned char *)result;
    unsigned long long hash = 0;
    for (size_t at = 0; at < count * sizeof *result; at++)
        hash = hash * 131 + bytes[at];
    printf("%f %llx\n", seconds, hash);
    return 0;
}
