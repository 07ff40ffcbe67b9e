#include <omp.h>
#define SIZE 100
#define PARALLEL _Pragma("omp parallel for")
#define OMP(words) _Pragma(#words)

void combined(double *x, int n) {
#pragma omp parallel for simd
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1]; // want: error unsafe-parallel-loop
#pragma omp parallel loop
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1]; // want: error unsafe-parallel-loop
#pragma omp taskloop
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1]; // want: error unsafe-parallel-loop
#pragma omp parallel master taskloop simd
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1]; // want: error unsafe-parallel-loop
#pragma omp target parallel for
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1]; // want: error unsafe-parallel-loop
#pragma omp target teams distribute
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1]; // want: error unsafe-parallel-loop
#pragma omp target teams distribute parallel for simd
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1]; // want: error unsafe-parallel-loop
#pragma omp teams loop
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1]; // want: error unsafe-parallel-loop
#pragma omp parallel for if (n > 100)
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1]; // want: error unsafe-parallel-loop
#pragma omp parallel for schedule(static, 16)
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1]; // want: error unsafe-parallel-loop
}

void on_one_thread(double *x, int n) {
    int few = 10, one = 1;
#pragma omp parallel for if (0)
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1];
#pragma omp parallel for if (parallel : SIZE > 1000)
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1];
#pragma omp parallel for if (few > 1000)
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1];
#pragma omp parallel for num_threads(1)
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1];
#pragma omp parallel for num_threads(one)
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1];
#pragma omp taskloop num_tasks(1)
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1];
#pragma omp parallel num_threads(1)
#pragma omp for
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1];
    omp_set_num_threads(1);
#pragma omp parallel for
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1];
}

void chunks(double *x, double (*a)[8], int n, int block) {
#pragma omp parallel for schedule(static, 2 * 2)
    for (int i = 0; i < n; i++)
        x[i / 4] += i;
#pragma omp parallel for schedule(static, 2)
    for (int i = 0; i < n; i++)
        x[i / 4] += i; // want: error unsafe-parallel-loop "`i = 1`" "`i = 2`"
#pragma omp parallel for schedule(dynamic, block)
    for (int i = 0; i < n; i++)
        x[i / block] += i;
#pragma omp parallel for collapse(2) schedule(static, 8)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 8; j++)
            x[i] += a[i][j];
}

double tasks(const double *x, int n) {
    double copied = 0, sum = 0;
#pragma omp taskloop
    for (int i = 0; i < n; i++)
        copied = x[i];
#pragma omp taskloop shared(sum)
    for (int i = 0; i < n; i++)
        sum += x[i]; // want: error unsafe-parallel-loop "reduction(+ : sum)"
#pragma omp parallel
#pragma omp single
    {
#pragma omp taskloop
        for (int i = 0; i < n; i++)
            sum += x[i]; // want: error unsafe-parallel-loop
#pragma omp taskloop reduction(+ : sum)
        for (int i = 0; i < n; i++)
            sum += x[i];
    }
    return sum + copied;
}

double teams(const double *x, int n) {
    double sum = 0;
#pragma omp target teams distribute parallel for map(tofrom : sum)
    for (int i = 0; i < n; i++) {
#pragma omp critical
        sum += x[i]; // want: error unsafe-parallel-loop
    }
#pragma omp target teams distribute reduction(+ : sum)
    for (int i = 0; i < n; i++) {
        double part = 0;
#pragma omp parallel for reduction(+ : part)
        for (int j = 0; j < n; j++)
            part += x[j];
        sum += part;
    }
    return sum;
}

double spellings(const double *x, int n) {
    double sum = 0;
    PARALLEL
    for (int i = 0; i < n; i++)
        sum += x[i]; // want: error unsafe-parallel-loop
    OMP(omp parallel for reduction(+ : sum))
    for (int i = 0; i < n; i++)
        sum += x[i];
#ifdef _OPENMP
#pragma omp parallel for \
    schedule(static)
#endif
    for (int i = 0; i < n; i++)
        sum += x[i]; // want: error unsafe-parallel-loop
#pragma omp parallel for schedule(static) \
    reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += x[i];
#if 0
#pragma omp parallel for
#endif
    for (int i = 0; i < n; i++)
        sum += x[i];
    return sum;
}
