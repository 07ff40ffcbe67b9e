#include <omp.h>
int i, j, calls;
double grid[64][64], work, own, *buffer;
#pragma omp threadprivate(own, buffer)
_Thread_local unsigned state;
static unsigned seed;

static unsigned shared_random(void) {
    return seed = seed * 1664525 + 1013904223; // want: error unsafe-parallel-loop seed
}

static unsigned own_random(void) { return state = state * 1664525 + 1013904223; }

static double counted(double x) {
    calls++; // want: error unsafe-parallel-loop "no clause on the loop reaches `calls`"
    return x * x;
}

static double cached(double x) {
    static double kept[2];
    kept[0] = x; // want: error unsafe-parallel-loop "automatic variable"
    kept[1] = x * x;
    return kept[0] + kept[1];
}

static double through_global(double x) {
    work = x * 3; // want: error unsafe-parallel-loop "no clause on the loop reaches `work`"
    return work + 1;
}

static void add_to(double *total, double x) { *total += x; }

static void carefully(void) {
#pragma omp atomic
    calls++;
}

void helpers(double *y, int n) {
#pragma omp parallel for private(work)
    for (int k = 0; k < n; k++)
        y[k] = shared_random() + counted(k) + cached(k) + through_global(k);
#pragma omp parallel for reduction(+ : work) copyin(own)
    for (int k = 0; k < n; k++) {
        own += own_random();
        buffer[0] = k;
        y[k] = buffer[0];
        add_to(&work, k);
        carefully();
    }
}

void global_counters(void) {
#pragma omp parallel for
    for (i = 0; i < 64; i++)
        for (j = 0; j < 64; j++) // want: error unsafe-parallel-loop "lastprivate(j)"
            grid[i][j] = 0;
#pragma omp parallel for private(j)
    for (i = 0; i < 64; i++)
        for (j = 0; j < 64; j++)
            grid[i][j] = 1;
#pragma omp parallel for collapse(2)
    for (i = 0; i < 64; i++)
        for (j = 0; j < 64; j++)
            grid[i][j] = 2;
#pragma omp simd
    for (i = 0; i < 64; i++)
        grid[0][i] = 3;
}

void static_in_the_body(double *y, int n) {
#pragma omp parallel for
    for (int k = 0; k < n; k++) {
        static double t;
        t = y[k]; // want: error unsafe-parallel-loop "automatic variable"
        y[k] = t * t;
    }
}
