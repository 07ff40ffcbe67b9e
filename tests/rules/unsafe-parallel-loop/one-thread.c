// Iterations that meet, but that one thread runs, or that wait for each other.
#include <pthread.h>

void one_chunk(double *x, int n, int m) {
#pragma omp parallel for schedule(static, n)
    for (int i = 0; i < n; i++)
        x[0] += i;
#pragma omp parallel for schedule(dynamic, n + 1)
    for (int i = 1; i <= n + 1; i++)
        x[0] += i;
#pragma omp parallel for schedule(static, n)
    for (int i = 0; i <= n; i++)
        x[0] += i; // want: error unsafe-parallel-loop
#pragma omp parallel for schedule(static, m)
    for (int i = 0; i < n; i++)
        x[0] += i; // want: error unsafe-parallel-loop
}

void sizes_of_chunks(double *x, int n) {
    int four = 4;
#pragma omp parallel for schedule(static, four)
    for (int i = 0; i < 4; i++)
        x[0] += i;
#pragma omp parallel for schedule(static, four)
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1]; // want: error unsafe-parallel-loop "`i = 4`" "`i = 5`"
#pragma omp parallel for schedule(guided, 16)
    for (int i = 0; i < 16; i++)
        x[0] += i;
#pragma omp parallel for schedule(guided, 16)
    for (int i = 0; i < n; i++)
        x[0] += i; // want: error unsafe-parallel-loop "`i = 15`" "`i = 16`"
#pragma omp taskloop grainsize(16)
    for (int i = 0; i < 16; i++)
        x[0] += i;
#pragma omp taskloop grainsize(strict : 4)
    for (int i = 0; i < n; i++)
        x[i / 4] += i;
#pragma omp taskloop grainsize(4)
    for (int i = 0; i < n; i++)
        x[i / 4] += i; // want: error unsafe-parallel-loop
}

void limits(double *x, int n) {
#pragma omp target teams distribute parallel for num_teams(1) thread_limit(1)
    for (int i = 0; i < n; i++)
        x[0] += i;
#pragma omp target teams distribute parallel for thread_limit(1)
    for (int i = 0; i < n; i++)
        x[0] += i; // want: error unsafe-parallel-loop
#pragma omp target teams num_teams(1) thread_limit(1)
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        x[0] += i;
}

#define THREADED 0

void switched_off(double *x, int n) {
#pragma omp parallel for if (THREADED && (n > 100))
    for (int i = 0; i < n; i++)
        x[0] += i;
#pragma omp parallel for if (THREADED && n > 100 || n > 1000)
    for (int i = 0; i < n; i++)
        x[0] += i; // want: error unsafe-parallel-loop
#pragma omp parallel for if (!(n < 100 && THREADED))
    for (int i = 0; i < n; i++)
        x[0] += i; // want: error unsafe-parallel-loop
}

void dependent_tasks(double *x, int n) {
#pragma omp taskloop
    for (int i = 1; i < n; i++) {
#pragma omp task_iteration depend(inout : x[i]) depend(in : x[i - 1])
        x[i] += x[i - 1];
    }
}

int MPI_Barrier(int group);

void phases(pthread_barrier_t *all, int *mine, int *theirs) {
#pragma omp parallel for num_threads(4) schedule(static, 1)
    for (int i = 0; i < 4; i++) {
        mine[i] = i;
        pthread_barrier_wait(all);
        theirs[i] = mine[i + 1];
    }
#pragma omp parallel for num_threads(4) schedule(static, 1)
    for (int i = 0; i < 4; i++) {
        mine[i] = i;
        MPI_Barrier(0);
        theirs[i] = mine[i - 1]; // want: error unsafe-parallel-loop
    }
}

int calls;

int main(void) {
#pragma omp for
    for (int i = 0; i < 100; i++)
        calls += i;
#pragma omp parallel
#pragma omp for
    for (int i = 0; i < 100; i++)
        calls += i; // want: error unsafe-parallel-loop
#pragma omp for simd
    for (int i = 0; i < 100; i++)
        calls = calls * 3 + i; // want: error unsafe-parallel-loop "at the same time"
}
