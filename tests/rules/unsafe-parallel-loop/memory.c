#include <errno.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#define N 256
double a[N][N], b[N][N], v[N], gain, step;
struct tally { long count; double sum; };

void neighbours(double *x, int n) {
#pragma omp parallel for
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1]; // want: error unsafe-parallel-loop "`i = 1` writes `x[1]`"
#pragma omp parallel for
    for (int i = 1; i < n - 1; i += 2)
        x[i] = x[i - 1] + x[i + 1];
#pragma omp parallel for
    for (int i = 0; i < n / 2; i++) {
        double t = x[i];
        x[i] = x[n - 1 - i];
        x[n - 1 - i] = t;
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        x[i] = x[n - 1 - i]; // want: error unsafe-parallel-loop
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        x[i] /= x[0]; // want: error unsafe-parallel-loop
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        x[i + n] = x[i];
}

void nests(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        for (int j = 1; j < N; j++)
            a[i][j] += a[i][j - 1];
#pragma omp parallel for collapse(2)
    for (int i = 0; i < N; i++)
        for (int j = 1; j < N; j++)
            a[i][j] += a[i][j - 1]; // want: error unsafe-parallel-loop
#pragma omp parallel for collapse(2)
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            v[i] += a[i][j]; // want: error unsafe-parallel-loop
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        for (int j = 0; j < i; j++)
            a[i][j] = a[j][i];
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            a[i][j] = a[j][i]; // want: error unsafe-parallel-loop
}

void elimination(double **m, int n) {
    for (int k = 0; k < n; k++) {
#pragma omp parallel for
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j < n; j++)
                m[i][j] -= m[i][k] * m[k][j];
    }
#pragma omp parallel for
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n; j++)
            m[i][j] += m[i - 1][j]; // want: error unsafe-parallel-loop
}

void rows_of_a_fixed_pitch(double *m, const double *x, int rows, int used) {
#pragma omp parallel for
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < used; j++)
            m[i * 64 + j] = x[i];
#pragma omp parallel for
    for (int i = 0; i < rows; i++)
        for (int j = 0; j <= 64; j++)
            m[i * 64 + j] = x[i]; // want: error unsafe-parallel-loop
#pragma omp parallel for
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < used; j++)
            m[i + j] += x[i]; // want: error unsafe-parallel-loop
}

void column_sums(double *sums, int n) {
    double local[N] = {0};
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 0; j < N; j++) {
            local[j] += a[i][j]; // want: error unsafe-parallel-loop "reduction(+ : local)"
            sums[j] += a[i][j]; // want: error unsafe-parallel-loop "array section"
        }
#pragma omp parallel for reduction(+ : local, sums[0 : N])
    for (int i = 0; i < n; i++) {
        double *alias = sums;
        for (int j = 0; j < N; j++) {
            local[j] += a[i][j];
            alias[j] += a[i][j];
        }
    }
}

void behind_pointers(double *total, struct tally *t, int *bins, const unsigned char *key, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        *total += v[i]; // want: error unsafe-parallel-loop "reduction(+ : total[:1])"
        t->sum += v[i]; // want: error unsafe-parallel-loop "local variable"
        bins[key[i]]++; // want: warning unsafe-parallel-loop narrow
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        bins[i % 8]++; // want: error unsafe-parallel-loop
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        if (key[i])
            t->count++; // want: warning unsafe-parallel-loop "t->count"
}

void scratch(int n) {
    double row[N], *heap = malloc(N * sizeof *heap);
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < N; j++)
            row[j] = a[i][j];
        for (int j = 0; j < N; j++)
            a[i][j] = row[N - 1 - j]; // want: error unsafe-parallel-loop "private(row)"
    }
#pragma omp parallel for firstprivate(heap)
    for (int i = 0; i < n; i++) {
        memcpy(heap, a[i], sizeof a[i]);
        b[i][0] = heap[0] + heap[N - 1]; // want: error unsafe-parallel-loop "give each its own"
    }
#pragma omp parallel private(heap)
    {
        heap = malloc(N * sizeof *heap);
#pragma omp for private(row)
        for (int i = 0; i < n; i++) {
            row[0] = heap[0] = a[i][0];
            b[i][0] = heap[0] + row[0];
        }
        free(heap);
    }
#pragma omp parallel
    {
#pragma omp single
        heap = malloc(N * sizeof *heap);
#pragma omp for
        for (int i = 0; i < n; i++) {
            heap[0] = a[i][0]; // want: error unsafe-parallel-loop
            b[i][0] = heap[0];
        }
    }
}

void buffers_by_thread(double *pool, double **each, int n, int m) {
#pragma omp parallel
    {
        int id = omp_get_thread_num(), used = 0;
        double *mine = pool + id * m, *fixed = pool + id * 1000;
#pragma omp for
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++)
                mine[j] += a[i][j];
#pragma omp for
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++)
                fixed[j] += a[i][j];
#pragma omp for
        for (int i = 0; i < n; i++)
            each[id][0] += v[i];
#pragma omp for
        for (int i = 0; i < n; i++)
            pool[id % 64 * 8] += v[i];
#pragma omp for
        for (int i = 0; i < n; i++)
            fixed[used++] = v[i];
    }
}

void thread_number_taken_too_early(double *sums, int n) {
    int id = omp_get_thread_num();
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        sums[id * 8] += v[i]; // want: error unsafe-parallel-loop
}

void written_in_both_arms(double *x, const int *flag, int n) {
#pragma omp parallel for
    for (int i = 1; i < n; i++) {
        double before = x[i - 1]; // want: error unsafe-parallel-loop
        if (flag[i])
            x[i] = before;
        else
            x[i] = 0;
    }
}

void one_and_the_same_value(double *x, char *sieve, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        gain = step * 2;
        x[i] *= gain;
        sieve[i] = sieve[i + 1] = 0;
    }
}

void own_errno(long *out, char **text, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        errno = i;
        out[i] = errno;
    }
}

void orphaned(double *force, double *x, double *total, int n) {
#pragma omp for
    for (int i = 0; i < n; i++) {
        *total += x[i];
        for (int j = 0; j < i; j++) {
            force[i] += x[j];
            force[j] -= x[j];
        }
    }
#pragma omp for
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1]; // want: error unsafe-parallel-loop
}

void planes_of_a_fixed_size(double *block, const double *x, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        block[i] = x[i];
        block[64 + i] += x[i];
    }
#pragma omp parallel for
    for (int i = 0; i < 100; i++) {
        block[i] = x[i]; // want: error unsafe-parallel-loop
        block[64 + i] = -x[i];
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        block[64 + i] = block[i]; // want: error unsafe-parallel-loop
}

void first_element_is_put_back(double **rows, int n, int width) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        rows[i] = rows[0] + i * width;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        rows[i] = rows[0] + (i + 1) * width; // want: error unsafe-parallel-loop
}

void never_runs(int n) {
    double t;
#pragma omp parallel for collapse(2)
    for (int i = n; i < n; i++)
        for (int j = 0; j < N; j++) {
            t = a[i][j] + 1;
            b[i][j] = t * t;
        }
}

void deep_in_tiles(double *t, long n) {
#pragma omp parallel for
    for (long k = 0; k < n; k++)
        for (long a0 = 0; a0 < n; a0 += 8)
            for (long b0 = 0; b0 < n; b0 += 8)
                for (long i = a0; i < a0 + 8; i++)
                    for (long j = b0; j < b0 + 8; j++)
                        t[i * n + j] += k; // want: error unsafe-parallel-loop
}
