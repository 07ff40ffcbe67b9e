// A region or a task works on a copy.
#include <omp.h>

int work(int);

int two_halves(int n) {
    int left = 0, right = 0;
#pragma omp task
    left = work(n); // want: warning data-race "lost value" shared
#pragma omp task shared(right)
    right = work(-n);
#pragma omp taskwait
    return left + right;
}

int shared_by_team(void) {
    int result = 0, own;
#pragma omp parallel private(own)
#pragma omp single
    {
        own = work(0);
#pragma omp task
        result = work(own);
    }
    return result;
}

int sum(void) {
    int total = 0;
#pragma omp parallel firstprivate(total)
    total += work(omp_get_thread_num()); // want: warning data-race "lost value"
    return total;
}

void unset(int *out) {
    int base = 10, step = 2;
#pragma omp parallel private(base) firstprivate(step)
    out[omp_get_thread_num()] = base + step; // want: error data-race "uninitialized read of `base`"
}
