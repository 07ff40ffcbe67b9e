#include <stdlib.h>
#include <string.h>
#include <time.h>

void fields(char **line, int *first, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        first[i] = atoi(strtok(line[i], ",")); // want: error unsafe-parallel-loop "`strtok` keeps" "`strtok_r`"
}

static double uniform(void) { return drand48(); } // want: error unsafe-parallel-loop "`erand48`"

void numbers(double *x, const time_t *when, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        x[i] = rand(); // want: warning unsafe-parallel-loop "locks it" "`rand_r`"
        x[i] += uniform();
        if (x[i] > 1)
            x[i] = localtime(&when[i])->tm_hour; // want: warning unsafe-parallel-loop "`localtime_r`"
    }
}

void one_at_a_time(double *x, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        unsigned seed = i;
        x[i] = rand_r(&seed);
        if (i == 0)
            srand(1);
#pragma omp critical
        x[i] += drand48();
    }
#pragma omp simd
    for (int i = 0; i < n; i++)
        x[i] = rand();
}
