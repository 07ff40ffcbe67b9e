// Copies that are taken for the variable itself, and sections that are too short.
#include <omp.h>

double last_value(double *a, int n) {
    double x = 0;
#pragma omp parallel for private(x)
    for (int i = 0; i < n; i++) {
        x = 2 * a[i]; // want: warning unsafe-parallel-loop "lost value" lastprivate
        a[i] = x;
    }
    return x;
}

double set_again(double *a, int n, int again) {
    double x = 0;
#pragma omp parallel for private(x)
    for (int i = 0; i < n; i++) {
        x = 2 * a[i];
        a[i] = x;
    }
    if (again)
        x = a[0];
    return x;
}

int search(const int *a, int n, int key) {
    int found = 0;
#pragma omp parallel for firstprivate(found)
    for (int i = 0; i < n; i++)
        if (a[i] == key)
            found = 1; // want: warning unsafe-parallel-loop "lost value"
    return found;
}

void positions(const double *a, double *out, int n) {
    int k = 0;
#pragma omp parallel for firstprivate(k)
    for (int i = 0; i < n; i++)
        out[k++] = a[i]; // want: error unsafe-parallel-loop "the same value"
}

void own_positions(const double *a, double *out, int n, int part) {
    int k = 0, j = 0, at = 0;
#pragma omp parallel for firstprivate(k)
    for (int i = 0; i < n; i++)
        out[omp_get_thread_num() * part + k++] = a[i];
#pragma omp parallel firstprivate(j, at)
    {
        double mine[64];
        j += omp_get_thread_num() * part;
#pragma omp for
        for (int i = 0; i < 64; i++) {
            out[j++] = a[i];
            mine[at++] = a[i];
        }
    }
}

void catches_up(const double *a, const int *rank, double *out, int n) {
    int k = 0;
#pragma omp parallel for firstprivate(k)
    for (int i = 0; i < n; i++) {
        while (rank[k] < i)
            k++;
        out[k] = a[i];
    }
}

int claimed_late(const int *a, int *out, int n) {
    int k = 0;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        if (a[i]) {
            out[k] = i; // want: warning unsafe-parallel-loop "may read"
#pragma omp atomic
            k++;
        }
    return k;
}

void column_sums(double *s, const double *a, int n, int m) {
#pragma omp parallel for reduction(+ : s[0 : m - 1])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            s[j] += a[i * m + j]; // want: error unsafe-parallel-loop "those elements only"
#pragma omp parallel for reduction(+ : s[:m])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            s[j] += a[i * m + j];
}

void shifted(const float *a, const float *b, float *c, int n) {
#pragma acc parallel loop copyin(a[0 : n], b[1 : n]) copyout(c[0 : n])
    for (int i = 0; i < n; i++)
        c[i] = a[i + 1] + b[i + 1]; // want: warning unsafe-parallel-loop "copyin(a["
}

void queues(float *a, float *b, float *c, int n) {
#pragma acc parallel loop async(1) present(a)
    for (int i = 0; i < n; i++)
        a[i] = i;
#pragma acc parallel loop async(2) present(a, b)
    for (int i = 0; i < n; i++)
        b[i] = a[i]; // want: warning unsafe-parallel-loop "nothing waits"
#pragma acc parallel loop async(3) wait(2) present(b, c)
    for (int i = 0; i < n; i++)
        c[i] = b[i];
#pragma acc parallel loop async(3) present(c)
    for (int i = 0; i < n; i++)
        c[i] *= 2;
#pragma acc wait
}

float halves(float *a, float *b, int n) {
#pragma acc parallel loop async(1) present(a) copyout(b[n:n])
    for (int i = 0; i < n; i++)
        b[n + i] = a[i] *= 2;
#pragma acc parallel loop async(2) present(a)
    for (int i = 0; i < n; i++)
        a[n + i] *= 2;
    return b[0];
}

float host_reads(float *a, float *b, int n) {
#pragma acc parallel loop async copyout(a[:n], b[:n])
    for (int i = 0; i < n; i++)
        a[i] = b[i] = i;
    float first = a[0]; // want: warning unsafe-parallel-loop "nothing waits"
#pragma acc wait
    return first + b[0];
}
