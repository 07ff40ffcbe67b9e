#include <assert.h>
#include <omp.h>
#include <stdlib.h>
void work(int);

static void meet(void) {
#pragma omp barrier // want: error divergent-barrier "omp single"
}

void teams(int n, int verbose) {
#pragma omp parallel
    if (omp_get_thread_num() > 0) {
#pragma omp barrier // want: error divergent-barrier "thread 1 reaches it"
    }
#pragma omp parallel
    for (int i = omp_get_thread_num(); i < n; i += omp_get_num_threads()) {
#pragma omp single // want: error divergent-barrier
        work(i);
    }
#pragma omp parallel
#pragma omp single
    meet();
#pragma omp parallel
    {
        if (omp_get_thread_num() >= n)
            exit(1);
        assert(omp_get_thread_num() < 8);
        if (omp_get_thread_num() == 0)
            work(0);
        if (verbose) {
#pragma omp barrier
        }
    }
}

void on_data(const int *left) {
#pragma omp parallel
    if (left[omp_get_thread_num()] > 0) {
#pragma omp barrier // want: warning divergent-barrier "differs"
    }
}
